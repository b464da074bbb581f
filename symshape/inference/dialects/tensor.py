"""The `tensor` dialect."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Operation, SSAValue

from symshape.dims import Dim, all_of, any_of, eq, ge, lt, product
from symshape.inference.control_flow.regions import scalar
from symshape.inference.dialects.declared import attribute_of
from symshape.inference.dialects.registry import handles, infers
from symshape.inference.walk.context import RuleContext
from symshape.inference.walk.walker import Walker
from symshape.ir import Context, Shape, Tensor, Type, UnresolvedError
from symshape.ir.declared import declared_by
from symshape.rules import joining, reshaping
from symshape.rules.support.tracking import as_array, is_small

T = TypeVar("T")


def _size(walker: Walker, cx: RuleContext, value: SSAValue) -> Dim:
    """Read an index as a size. One that is known only at run time gets a symbol, which its later users share."""
    if (size := scalar(cx, walker.type_of(value), "a size")) is not None:
        cx.require(ge(size, 0), "a size cannot be negative")
        return size
    formulas = cx.elements.formulas(value)
    return cx.size_in(value, formulas[0], name=value.name_hint) if formulas else cx.symbol_for([value], value.name_hint)


def _mixed(static: Sequence[int], dynamic: Iterator[T]) -> list[int | T]:
    """Merge a list of static numbers with the operands that fill its gaps."""
    return [next(dynamic) if number == DYNAMIC_INDEX else number for number in static]


def _sizes(walker: Walker, cx: RuleContext, entries: Sequence[int | SSAValue]) -> list[Dim]:
    return [entry if isinstance(entry, int) else _size(walker, cx, entry) for entry in entries]


def _indices(walker: Walker, cx: RuleContext, entries: Sequence[int | SSAValue]) -> list[Dim | None]:
    return [entry if isinstance(entry, int) else scalar(cx, walker.type_of(entry), "an index") for entry in entries]


def _declared_sizes(op: Operation) -> list[int]:
    declared = declared_by(op.results[0].type)
    if declared is None or declared.sizes is None:
        raise UnresolvedError("its result is unranked")
    return [DYNAMIC_INDEX if size is None else size for size in declared.sizes]


@infers("tensor", "cast")
def _cast(_cx: Context, _op: Operation, x: Tensor) -> Tensor:
    return x


@infers("tensor", "dim")
def _dim(cx: Context, _op: Operation, x: Tensor, index: Tensor) -> Tensor:
    axis = scalar(cx, index, "the axis")
    if x.dims is None or not isinstance(axis, int):
        return Tensor("int64", ())
    cx.check(axis in range(x.rank), f"axis {axis} is out of range for rank {x.rank}")
    return Tensor("int64", (), [x.dims[axis]])


@handles("tensor", "empty splat generate")
def _allocate(walker: Walker, op: Operation, cx: RuleContext, _operands: list[Type]) -> Sequence[Type]:
    static = _declared_sizes(op)
    dynamic = op.operands[1:] if op.name == "tensor.splat" else op.operands[:]
    cx.check(len(dynamic) == static.count(DYNAMIC_INDEX), "it needs one operand for each dynamic size")
    return [Tensor(None, _sizes(walker, cx, _mixed(static, iter(dynamic))))]


@infers("tensor", "from_elements")
def _from_elements(_cx: Context, op: Operation, *items: Tensor) -> Tensor:
    shape = _declared_sizes(op)
    if not items or not is_small(shape):
        return Tensor(None, shape)
    return Tensor(items[0].dtype, shape, [item.contents[0] if item.contents else None for item in items])


def _position(cx: Context, x: Tensor, indices: Sequence[Tensor]) -> tuple[int, ...] | None:
    """Demand that an element is there, and return its position if that is fixed."""
    position = [scalar(cx, index, "an index") for index in indices]
    for index, size in zip(position, cx.shape(x, len(indices), "the tensor"), strict=True):
        inside = ge(size, 1) if index is None else all_of(ge(index, 0), lt(index, size))
        cx.require(inside, "the element must be there")
    fixed = tuple(index for index in position if isinstance(index, int))
    return fixed if len(fixed) == len(position) and is_small(x.shape) else None


@infers("tensor", "extract")
def _extract(cx: Context, _op: Operation, x: Tensor, *indices: Tensor) -> Tensor:
    position = _position(cx, x, indices)
    return Tensor(x.dtype, (), None if position is None else [as_array(x)[position]])


@infers("tensor", "insert")
def _insert(cx: Context, _op: Operation, item: Tensor, x: Tensor, *indices: Tensor) -> Tensor:
    if (position := _position(cx, x, indices)) is None:
        return x.like()
    array = as_array(x)
    array[position] = item.contents[0] if item.contents else None
    return Tensor(x.dtype, x.dims, array.ravel().tolist())


@infers("tensor", "concat")
def _concat(cx: Context, op: Operation, *xs: Tensor) -> Tensor:
    return joining.concat(cx, *xs, axis=attribute_of(op, "dim"))


@infers("tensor", "reshape")
def _reshape(cx: Context, _op: Operation, x: Tensor, shape: Tensor) -> Tensor:
    return _reshaped(cx, x, cx.sizes(shape))


def _reshaped(cx: Context, x: Tensor, sizes: Sequence[Dim]) -> Tensor:
    return reshaping.reshape(cx, x, Tensor("int64", [len(sizes)], sizes))


def _collapsed(op: Operation, shape: Sequence[Dim]) -> Shape:
    return tuple(product(shape[axis] for axis in group) for group in attribute_of(op, "reassociation"))


@infers("tensor", "collapse_shape")
def _collapse_shape(cx: Context, op: Operation, x: Tensor) -> Tensor:
    return _reshaped(cx, x, _collapsed(op, x.shape))


@handles("tensor", "expand_shape")
def _expand_shape(walker: Walker, op: Operation, cx: RuleContext, operands: list[Any]) -> Sequence[Type]:
    x, shape = operands[0], _sizes(walker, cx, _mixed(attribute_of(op, "static_output_shape"), iter(op.operands[1:])))
    cx.same_shape(x.shape, _collapsed(op, shape), "size and the product of its parts")
    return [_reshaped(cx, x, shape)]


@handles("tensor", "pad")
def _pad(walker: Walker, op: Operation, cx: RuleContext, operands: list[Any]) -> Sequence[Type]:
    x, dynamic = operands[0], iter(op.operands[1:])
    low, high = (_indices(walker, cx, _mixed(attribute_of(op, f"static_{side}"), dynamic)) for side in ("low", "high"))
    shape = [
        cx.fresh() if before is None or after is None else size + before + after
        for size, before, after in zip(x.shape, low, high, strict=True)
    ]
    cx.require(all_of(*(ge(size, 0) for size in shape)), "no more can be cropped than there is")
    return [Tensor(x.dtype, shape)]


def _window(walker: Walker, op: Operation, cx: RuleContext, whole: Tensor, dynamic: Iterator[SSAValue]) -> list[Dim]:
    """Demand that a slice lies inside the whole tensor, and return its sizes."""
    offsets, sizes, strides = (
        _mixed(attribute_of(op, f"static_{part}"), dynamic) for part in ("offsets", "sizes", "strides")
    )
    lengths = _sizes(walker, cx, sizes)
    axes = zip(whole.shape, _indices(walker, cx, offsets), lengths, _indices(walker, cx, strides), strict=True)
    for size, first, length, stride in axes:
        if first is not None and stride is not None:
            inside = all_of(*(all_of(ge(end, 0), lt(end, size)) for end in (first, first + (length - 1) * stride)))
            cx.require(any_of(eq(length, 0), inside), f"the slice must lie on an axis of size {size}")
    return lengths


def _kept_axes(op: Operation, part: SSAValue) -> list[int]:
    """Return the axes of a slice that `part` has: its type may leave out some of static size 1."""
    kept: list[int] = []
    declared = declared_by(part.type)
    wanted = list(declared.sizes or ()) if declared else []
    static = attribute_of(op, "static_sizes")
    spare = len(static) - len(wanted)
    for axis, size in enumerate(static):
        if size == 1 and spare > 0 and wanted[len(kept) : len(kept) + 1] != [1]:
            spare -= 1
        else:
            kept.append(axis)
    return kept


@handles("tensor", "extract_slice")
def _extract_slice(walker: Walker, op: Operation, cx: RuleContext, operands: list[Any]) -> Sequence[Type]:
    lengths = _window(walker, op, cx, operands[0], iter(op.operands[1:]))
    return [Tensor(None, [lengths[axis] for axis in _kept_axes(op, op.results[0])])]


@handles("tensor", "insert_slice")
def _insert_slice(walker: Walker, op: Operation, cx: RuleContext, operands: list[Any]) -> Sequence[Type]:
    part, whole = operands[:2]
    lengths = _window(walker, op, cx, whole, iter(op.operands[2:]))
    cx.same_shape(part.shape, [lengths[axis] for axis in _kept_axes(op, op.operands[0])], "source's and slice's sizes")
    return [whole.like()]
