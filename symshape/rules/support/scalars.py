"""Reading operands that hold one number, such as a length or a count."""

from symshape.dims import Dim, Expr, ge, le
from symshape.ir import Context, Tensor
from symshape.ir.dtypes import INTEGERS
from symshape.rules.support import elements
from symshape.rules.support.expectations import expect_one_element


def require_single(cx: Context, x: Tensor | None, what: str, among: frozenset[str]) -> None:
    """Demand that the operand, if it is there, has one element of one of these dtypes."""
    cx.dtype(x, among=among)
    expect_one_element(cx, x, what)


def single_integer(cx: Context, x: Tensor, what: str, among: frozenset[str] = INTEGERS) -> Dim | None:
    """Return the operand's one element, if it is known. A float is truncated."""
    require_single(cx, x, what, among)
    element = elements.convert(cx, x.contents[0], "int64") if x.contents else None
    return element if isinstance(element, int | Expr) else None


def known_size(cx: Context, x: Tensor, what: str, *, at_least: int = 0, among: frozenset[str] = INTEGERS) -> Dim | None:
    """Return the size that the operand holds, unless it is read at run time."""
    if (size := single_integer(cx, x, what, among)) is not None:
        cx.require(ge(size, at_least), f"{what} must be at least {at_least}")
    return size


def single_size(
    cx: Context, x: Tensor, what: str, *, at_most: Dim | None = None, among: frozenset[str] = INTEGERS
) -> Dim:
    """Return the size that the operand holds, or a new symbol where it is read at run time."""
    if (size := known_size(cx, x, what, among=among)) is None:
        return cx.held_size(x, at_most=at_most)
    if at_most is not None:
        cx.require(le(size, at_most), f"{what} must be at most {at_most}")
    return size
