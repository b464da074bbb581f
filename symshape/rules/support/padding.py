"""What the modes of padding that repeat elements demand of an axis."""

from symshape.dims import Dim, all_of, any_of, eq, gt, le, minimum
from symshape.ir import Context
from symshape.rules.support.runtimes import onnxruntime_needs


def require_repeatable(cx: Context, size: Dim, before: Dim, after: Dim, mode: str, onnxruntime: bool) -> None:
    """Negative amounts crop first, and what they keep is repeated. onnxruntime reflects it only once."""
    if before == 0 and after == 0:
        return
    kept = size + minimum(before, 0) + minimum(after, 0)
    ends_empty = le(size + before + after, 0)
    cx.require(any_of(gt(kept, 0), ends_empty), f"{mode} padding needs an element to repeat")
    if not onnxruntime:
        return
    stays_empty = all_of(eq(size, 0), ends_empty)
    onnxruntime_needs(cx, any_of(gt(kept, 0), stays_empty), f"{mode} padding that crops a whole axis")
    if mode == "reflect":
        reflects_once = all_of(gt(kept, before), gt(kept, after))
        onnxruntime_needs(cx, any_of(reflects_once, stays_empty), "a reflection as long as its axis")
