"""What every kernel shares: the array library, and the marks that tell the emitter how to call it.

A kernel is the function in this package that has its op's name, with a trailing underscore where that is a Python
builtin or keyword. It has the rule's operands, attributes and defaults, computes with `xp` (NumPy here, and CuPy in a
module emitted for that target), uses `np` for the host, and never modifies an argument. The emitter copies it, with all
that it uses, into one namespace, so top-level names are unique across these modules.

- A tensor arrives as an array of any strides, of rank 0 for a scalar, and must be returned as one, in the rule's dtype.
  Several results are a tuple or a list. A sequence is a list of arrays, and a missing optional value is None.
- An operand annotated `Host` or `Host | None` is a NumPy array on every target. Use it for shapes, axes and scales.
- A result may be an operand or a view of one. Annotate it `Fresh` if it never is: later ops may then overwrite it.
  Annotate it `ReadOnly` if it is a broadcast, which the program then copies before it returns it.
- Tensors have one of `PLAIN_DTYPES`, unless `@also_takes` admits more. `@refuses` turns programs away when compiling.
  Neither decorator reaches the emitted module.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as xp
from numpy.typing import NDArray

__all__ = ["PLAIN_DTYPES", "Array", "Fresh", "Host", "ReadOnly", "Refusal", "also_takes", "refuses", "xp"]

Array: TypeAlias = NDArray[Any]
Host: TypeAlias = NDArray[Any]
Fresh: TypeAlias = NDArray[Any]
ReadOnly: TypeAlias = NDArray[Any]

KernelT = TypeVar("KernelT", bound=Callable[..., Any])

PLAIN_DTYPES = frozenset(
    {"bool", "float16", "bfloat16", "float32", "float64", "complex64", "complex128"}
    | {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
)


class Refusal(NamedTuple):
    what: str
    dtypes: frozenset[str]
    when: Callable[..., bool] | None
    target: str | None


def also_takes(*dtypes: str) -> Callable[[KernelT], KernelT]:
    """Admit more dtypes, by the start of their names: `"float8"`, `"int4"`, `"string"`, or `""` for all."""

    def mark(kernel: KernelT) -> KernelT:
        kernel.__dict__["extra_dtypes"] = dtypes
        return kernel

    return mark


def refuses(
    what: str = "", *, dtypes: Iterable[str] = (), when: Callable[..., bool] | None = None, target: str | None = None
) -> Callable[[KernelT], KernelT]:
    """Refuse, when compiling, the uses that meet every criterion given. The error reads "OP with `what`".

    Args:
        dtypes: some operand or result has one of these.
        when: this is true. Its parameters name attributes, which come with their defaults, or operands, which come as
            their inferred types or None: `when=lambda mode, x: mode == "cubic" and x.dims is None`.
        target: the module is emitted for this target, as in `@refuses(target="cupy")`.
    """

    def mark(kernel: KernelT) -> KernelT:
        kernel.__dict__.setdefault("refusals", []).append(Refusal(what, frozenset(dtypes), when, target))
        return kernel

    return mark
