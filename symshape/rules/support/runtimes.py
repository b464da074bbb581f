"""Sizes at which onnxruntime departs from ONNX's specification.

An op that came from ONNX has the attribute `onnxruntime`. Its rule then assumes sizes at which the two agree. Where
that cannot be assumed, it warns, and gives onnxruntime's answer, or the specification's where only that has one.
"""

from collections.abc import Sequence

from symshape.dims import Dim, all_of, ge
from symshape.ir import Context

RUNTIMES_DIFFER = "runtimes-differ"


def onnxruntime_needs(cx: Context, condition: Dim, refused: str) -> None:
    """Assume what onnxruntime demands and the specification does not. `refused` names the other case."""
    if not cx.may_assume(condition, RUNTIMES_DIFFER):
        cx.warn(f"onnxruntime refuses {refused}", is_refusal=True)


def onnxruntime_needs_elements(cx: Context, sizes: Sequence[Dim], refused: str) -> None:
    onnxruntime_needs(cx, all_of(*(ge(size, 1) for size in sizes)), refused)
