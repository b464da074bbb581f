"""Ops that join tensors, split them or pad them."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Literal

import numpy as np

from symshape.dims import Dim, ceildiv, eq, ge, lt, total
from symshape.ir import Context, Shape, Tensor, op
from symshape.ir.contents import Columns, Extremes, Progression
from symshape.rules.support import elements
from symshape.rules.support.expectations import expect_list
from symshape.rules.support.no_ops import every_element, keeps_shape
from symshape.rules.support.padding import require_repeatable
from symshape.rules.support.patterns import WHOLE, element_at, emptiness, hull, mixture, progression, value_range
from symshape.rules.support.runtimes import onnxruntime_needs_elements
from symshape.rules.support.tracking import MAX_CHOICES, is_small, moved
from symshape.rules.support.trial import Trial


def replaced(shape: tuple[Dim, ...], axis: int, *sizes: Dim) -> tuple[Dim, ...]:
    """Return the shape with any number of sizes in place of one."""
    return (*shape[:axis], *sizes, *shape[axis + 1 :])


@op(
    keeps_dtype=True,
    moves=["xs"],
    moves_all=True,
    dtype_peers=[("xs",)],
    no_op_if=lambda _result, *xs, axis: int(len(xs) == 1),
)
def concat(cx: Context, *xs: Tensor, axis: int = 0) -> Tensor:
    """Join tensors along an axis that they have."""
    cx.check(bool(xs), "there must be at least one tensor")
    dtype = cx.dtype(*xs)
    rank = next((x for x in xs if x.dims is not None), xs[0]).rank
    axis = cx.axis(axis, rank)
    shapes = [cx.shape(x, rank, "every operand") for x in xs]
    shared = replaced(shapes[0], axis)
    for other in shapes[1:]:
        shared = cx.same_shape(shared, replaced(other, axis), "sizes off the joined axis")
    shape = (*shared[:axis], total(other[axis] for other in shapes), *shared[axis:])
    columns = None
    if axis == rank - 1 and any(x.pattern for x in xs) and all(other[-1] == 1 for other in shapes):
        columns = Columns(tuple(value_range(cx, x) for x in xs))
    if axis == 0 and is_small(shape) and all(x.contents is not None for x in xs):  # how every shape is put together
        return Tensor(dtype, shape, [element for x in xs for element in x.contents or ()], columns)
    if rank == 1 and dtype in WHOLE and is_small(shape) and not all(map(is_small, shapes)):
        return Tensor(dtype, shape, _joined_runs(cx, xs, shape[0]))
    return Tensor(dtype, shape, moved(shape, lambda *arrays: np.concatenate(arrays, axis), *xs), columns)


def _joined_runs(cx: Context, runs: Sequence[Tensor], length: int) -> list[Dim] | None:
    """List vectors whose lengths vary though their sum does not, as the section sizes of `tensor_split` do."""
    progressions = [terms for terms in map(progression, runs) if terms and terms.exact_if == 1]
    if not len(progressions) == len(runs) <= MAX_CHOICES:
        return None
    begins = list(accumulate((run.shape[0] for run in runs[:-1]), initial=0))
    joined = []
    for position in range(length):
        element = element_at(progressions[0], [position])
        for terms, begin in zip(progressions[1:], begins[1:], strict=True):
            element = cx.choose(lt(position, begin), element, element_at(terms, [position - begin]))
        joined.append(element)
    return joined


@op(keeps_dtype=True, moves=["xs"], moves_all=True, dtype_peers=[("xs",)])
def stack(cx: Context, *xs: Tensor, axis: int = 0) -> Tensor:
    """Join tensors of one shape along a new axis."""
    cx.check(bool(xs), "there must be at least one tensor")
    axis = cx.axis(axis, xs[0].rank + 1)
    lifted = []
    for x in xs:
        shape = (*x.shape[:axis], 1, *x.shape[axis:])
        lifted.append(Tensor(x.dtype, shape, x.contents, x.pattern and value_range(cx, x)))
    return concat(cx, *lifted, axis=axis)


@op(
    results=lambda _operands, attributes: int(attributes["parts"]),
    keeps_dtype=True,
    moves=["x"],
    view=True,
    no_op_if=keeps_shape,
)
def split(
    cx: Context, x: Tensor, sizes: Tensor | None = None, *, parts: int, axis: int = 0, uneven: bool = False
) -> list[Tensor]:
    """Cut an axis into the given sizes, or into equal parts. With `uneven` the last part may be smaller."""
    cx.check(parts > 0, "there must be at least one part")
    axis = cx.axis(axis, x.rank)
    whole = x.shape[axis]
    expect_list(cx, sizes, "the sizes")
    if sizes is not None:
        lengths = list(cx.sizes(sizes))
        cx.check(len(lengths) == parts, f"there are {len(lengths)} sizes for {parts} parts")
        cx.equal(total(lengths), whole, "sum of the parts and the size")
    elif uneven:
        lengths = [ceildiv(whole, parts)] * (parts - 1) + [whole - ceildiv(whole, parts) * (parts - 1)]
        cx.require(ge(lengths[-1], 0), "the last part cannot be negative")
    else:
        cx.require(eq(whole % parts, 0), f"the size {whole} must divide into {parts} equal parts")
        lengths = [whole // parts] * parts
    results = []
    for begin, end in pairwise(accumulate(lengths, initial=0)):
        shape = replaced(x.shape, axis, end - begin)
        part = (*[slice(None)] * axis, slice(begin, end))
        contents = moved(shape, lambda array, part=part: array[part], x) if isinstance(begin, int) else None
        pattern = None
        if isinstance(x.pattern, Progression):
            pattern = x.pattern._replace(start=x.pattern.start + x.pattern.steps[axis] * begin)
        results.append(Tensor(x.dtype, shape, contents, pattern))
    return results


def _pads_nothing(_result: Tensor, _x: Tensor, pads: Tensor, *_others: Tensor | None, **_attributes: object) -> Dim:
    return every_element(pads, lambda amount: eq(amount, 0))


@op(keeps_dtype=True, dtype_peers=[("x", "value")], no_op_if=_pads_nothing)
def pad(
    cx: Context,
    x: Tensor,
    pads: Tensor,
    value: Tensor | None = None,
    axes: Tensor | None = None,
    *,
    mode: Literal["constant", "reflect", "edge", "wrap"] = "constant",
    onnxruntime: bool = False,
) -> Tensor:
    """Pad the axes, or crop them by negative amounts. `pads` has every axis's amount before, then those after."""
    dtype = cx.dtype(x, value)
    amounts = cx.integers(pads)
    shape = list(cx.shape(x, len(amounts) // 2) if axes is None and x.dims is None else x.shape)
    padded = range(len(shape)) if axes is None else cx.axes(cx.constants(axes), len(shape))
    cx.check(len(amounts) == 2 * len(padded), f"{len(padded)} axes need {2 * len(padded)} pads, not {len(amounts)}")
    if onnxruntime and mode == "wrap":
        onnxruntime_needs_elements(cx, shape, "wrap padding of an empty input")
    for axis, before, after in zip(padded, amounts, amounts[len(padded) :], strict=False):
        if before is None or after is None:
            shape[axis] = cx.untracked(pads)
            continue
        if mode != "constant":
            require_repeatable(cx, shape[axis], before, after, mode, onnxruntime)
        shape[axis] += before + after
        cx.require(ge(shape[axis], 0), "no more can be cropped than there is")
    if x.contents is None or x.rank != 1 or mode != "constant" or not is_small(shape):
        return Tensor(dtype, shape, None, _range_of_padded(cx, x, value, amounts, tuple(shape), mode))
    padding = elements.convert(cx, 0, dtype or "") if value is None else (value.contents or [None])[0]
    if not isinstance(shift := amounts[0] if amounts else 0, int):
        return Tensor(dtype, shape)
    kept = dict(enumerate(x.contents, shift))
    return Tensor(dtype, shape, [kept.get(position, padding) for position in range(shape[0])])


def _range_of_padded(
    cx: Context, x: Tensor, value: Tensor | None, amounts: Sequence[Dim | None], shape: Shape, mode: str
) -> Extremes | None:
    if (known := value_range(cx, x)) is None:
        return None
    if mode != "constant":
        value = x
    elif value is None:
        value = Tensor("int64", (), [0])
    widths = [amount for amount in amounts if amount is not None and cx.prove(ge(amount, 0))]
    if len(widths) < len(amounts):
        return mixture(cx, x, value)
    if (added := value_range(cx, value)) is None:
        return None
    return hull(Trial(cx, shape), [(known, emptiness(x, shape)), (added, eq(total(widths), 0))])
