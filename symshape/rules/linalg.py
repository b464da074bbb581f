"""Products of matrices, and determinants."""

import re
from typing import Any

from symshape.dims import Dim, broadcast, product
from symshape.ir import Context, Shape, Tensor, op
from symshape.ir.dtypes import INEXACT, NUMBERS

_TERM = r"[a-zA-Z]*(?:\.\.\.[a-zA-Z]*)?"
_EQUATION = re.compile(rf"(?P<operands>{_TERM}(?:,{_TERM})*)(?:->(?P<result>{_TERM}))?")


@op(keeps_dtype=True)
def bmm(cx: Context, x: Tensor, y: Tensor) -> Tensor:
    """Multiply two batches of matrices. Nothing broadcasts."""
    (batch, rows, inner) = cx.shape(x, 3, "x")
    (y_batch, y_inner, columns) = cx.shape(y, 3, "y")
    dtype = cx.dtype(x, y, among=NUMBERS)
    batch = cx.equal(batch, y_batch, "batch sizes")
    cx.equal(inner, y_inner, "inner sizes")
    return Tensor(dtype, (batch, rows, columns))


@op(keeps_dtype=True)
def matmul(cx: Context, x: Tensor, y: Tensor) -> Tensor:
    """Multiply as `numpy.matmul` does."""
    dtype = cx.dtype(x, y, among=NUMBERS)
    cx.check(x.rank > 0 and y.rank > 0, "a scalar is not a matrix")
    cx.equal(x.shape[-1], y.shape[-2:][0], "inner sizes")
    columns = y.shape[-1:] if y.rank > 1 else ()
    return Tensor(dtype, cx.broadcast(x.shape[:-2], y.shape[:-2]) + x.shape[-2:-1] + columns)


@op(keeps_dtype=True, dtype_peers=[("a", "b", "c")])
def gemm(
    cx: Context,
    a: Tensor,
    b: Tensor,
    c: Tensor | None = None,
    *,
    alpha: float = 1.0,
    beta: float = 1.0,
    transpose_a: bool = False,
    transpose_b: bool = False,
    any_rank: bool = True,
) -> Tensor:
    """`alpha * a @ b + beta * c`, where `b` is a matrix. Without `any_rank`, so is `a`."""
    dtype = cx.dtype(a, b, c, among=NUMBERS)
    if not any_rank:
        a = Tensor(a.dtype, cx.shape(a, 2, "a"))
    cx.check(a.rank > 0, "a scalar is not a matrix")
    *rows, inner = (transpose_matrices(cx, a) if transpose_a else a).shape
    b_inner, columns = cx.shape(b, 2, "b")[:: -1 if transpose_b else 1]
    cx.equal(inner, b_inner, "inner sizes")
    if c is not None and c.dims is not None:
        cx.broadcast_to(c.dims, (*rows, columns))
    return Tensor(dtype, (*rows, columns))


@op(keeps_dtype=True, dtype_peers=[("xs",)])
def einsum(cx: Context, *xs: Tensor, equation: str) -> Tensor:
    """Sum products as `numpy.einsum` does. Between operands, a size of 1 broadcasts."""
    dtype = cx.dtype(*xs, among=NUMBERS)
    if (parts := _EQUATION.fullmatch(equation.replace(" ", ""))) is None:
        cx.fail(f"{equation!r} is not an einsum equation")
    terms = parts["operands"].split(",")
    result = parts["result"]
    cx.check(len(terms) == len(xs), f"the equation has {len(terms)} terms for {len(xs)} operands")
    sizes: dict[str, Dim] = {}
    batch: Shape = ()
    for term, x in zip(terms, xs, strict=True):
        labelled, rest = _label_axes(cx, term, x)
        batch = cx.broadcast(batch, rest)
        for label, size in labelled.items():
            (sizes[label],) = cx.broadcast([sizes.get(label, 1)], [size])
    if result is None:
        result = "..." + "".join(sorted(label for label in sizes if equation.count(label) == 1))
    before, ellipsis, after = result.partition("...")
    for label in before + after:
        cx.check(label in sizes, f"the result's label {label!r} is on no operand")
        cx.check(result.count(label) == 1, f"the result repeats the label {label!r}")
    cx.check(bool(ellipsis) or not batch, "the result must have an ellipsis, as an operand's stands for some axes")
    return Tensor(dtype, (*(sizes[label] for label in before), *batch, *(sizes[label] for label in after)))


def _label_axes(cx: Context, term: str, x: Tensor) -> tuple[dict[str, Dim], Shape]:
    """Return the size of each label in a term, and the sizes that its ellipsis stands for."""
    before, ellipsis, after = term.partition("...")
    shape = x.shape if ellipsis else cx.shape(x, len(term), f"the operand for {term!r}")
    start = len(before)
    end = len(shape) - len(after)
    cx.check(start <= end, f"{term!r} has too many labels for rank {len(shape)}")
    sizes: dict[str, Dim] = {}
    for label, size in zip(before + after, shape[:start] + shape[end:], strict=True):
        sizes[label] = cx.equal(sizes.get(label, size), size, "sizes along a diagonal")
    return sizes, shape[start:end]


@op(keeps_dtype=True)
def det(cx: Context, x: Tensor) -> Tensor:
    """The determinant of each square matrix on the last two axes."""
    dtype = cx.dtype(x, among=INEXACT)
    cx.check(x.rank >= 2, f"the operand must have rank 2 or more, not {x.rank}")
    cx.equal(x.shape[-2], x.shape[-1], "numbers of rows and of columns")
    return Tensor(dtype, x.shape[:-2])


@op(keeps_dtype=True, moves=["x"], moves_all=True, view=True)
def transpose_matrices(cx: Context, x: Tensor) -> Tensor:
    """Swap the last two axes. A vector stays as it is."""
    return Tensor(x.dtype, x.shape[:-2] + x.shape[-2:][::-1])


@bmm.macs
@matmul.macs
def product_macs(result: Tensor, x: Tensor, *_operands: Any, **_attributes: Any) -> Dim:
    return result.count * x.shape[-1]


@gemm.macs
def _gemm_macs(result: Tensor, a: Tensor, *_operands: Any, **_attributes: Any) -> Dim:
    return a.count * result.shape[-1]


@einsum.macs
def _einsum_macs(result: Tensor, *xs: Tensor, equation: str) -> Dim:
    """Contract from left to right, and sum over each label as soon as nothing else has it."""
    operands, arrow, output = equation.replace(" ", "").partition("->")
    terms = [_sizes_by_label(term, x) for term, x in zip(operands.split(","), xs, strict=True)]
    kept = set(output) if arrow else {label for label in operands if operands.count(label) == 1}
    count: Dim = 0
    left = terms[0]
    for position, right in enumerate(terms[1:], 1):
        both = left | {label: broadcast(left.get(label, 1), size) for label, size in right.items()}
        count += product(both.values())
        needed = kept.union(*terms[position + 1 :])
        left = {label: size for label, size in both.items() if label in needed or isinstance(label, int)}
    return count


def _sizes_by_label(term: str, x: Tensor) -> dict[Any, Dim]:
    """The axes of an ellipsis go by their places from its end."""
    before, _, after = term.partition("...")
    labels = [*before, *range(x.rank - len(before) - len(after), 0, -1), *after]
    return dict(zip(labels, x.shape, strict=True))
