"""Ops on lists of tensors."""

from collections.abc import Iterable, Sequence

from symshape.dims import Dim, Expr, all_of, any_of, ceildiv, eq, ge, le, lt, maximum, minimum, total
from symshape.ir import Context, SequenceType, Tensor, op
from symshape.ir.dtypes import INDICES
from symshape.limits import MAX_CONTENTS
from symshape.rules.joining import concat, replaced, stack
from symshape.rules.support.demands import require_between
from symshape.rules.support.scalars import known_size, single_integer
from symshape.rules.support.tracking import MAX_CHOICES, size_at

_LOST_RANK = "the items' ranks are unknown, or differ"

Sizes = tuple[Dim | None, ...]


def _shared(shapes: Iterable[Sizes | None]) -> Sizes | None:
    """Return what all shapes have in common."""
    first, *others = shapes
    if first is None or any(other is None or len(other) != len(first) for other in others):
        return None
    return tuple(
        size if all(other and other[axis] == size for other in others) else None for axis, size in enumerate(first)
    )


def _listing(dtype: str | None, items: Sequence[Tensor]) -> SequenceType:
    """Return the type of a sequence whose items are known one by one."""
    shared = _shared(item.dims for item in items) if items else None
    totals = shared and [total(item.shape[axis] for item in items) for axis in range(len(shared))]
    return SequenceType(dtype, shared, len(items), items if len(items) <= MAX_CONTENTS else None, totals)


def _items(sequence: SequenceType) -> Sequence[Tensor] | None:
    """Return the items one by one. A type leaves them out where a few of one shape were cut from a tensor."""
    length = sequence.length
    if sequence.items or not isinstance(length, int) or length > MAX_CONTENTS:
        return sequence.items
    if sequence.dims is None or None in sequence.dims:
        return None
    return [Tensor(sequence.dtype, [size for size in sequence.dims if size is not None])] * length


def _shifted(totals: Sizes | None, sizes: Sizes | None, sign: int) -> Sizes | None:
    """Return a sequence's totals after an item of these sizes comes or goes."""
    if totals is None or sizes is None or len(totals) != len(sizes):
        return None
    return tuple(None if a is None or b is None else a + sign * b for a, b in zip(totals, sizes, strict=True))


def _position(cx: Context, sequence: SequenceType, position: Tensor | None, *, inserting: bool = False) -> Dim | None:
    """Check a position, which is by default the last, and count it from the front if that can be done."""
    index = None if position is None else single_integer(cx, position, "the position", INDICES)
    if (length := sequence.length) is None:
        if position is not None or not inserting:
            cx.unchecked("the position must lie in a sequence whose length is not known")
        return index if index is not None and cx.prove(ge(index, 0)) else None
    last = length if inserting else length - 1
    cx.require(ge(last, 0), "the sequence cannot be empty")
    if position is None:
        return last
    if index is None:
        require_between(cx, position, -length, last, "the position")
        return None
    cx.require(all_of(ge(index, -length), le(index, last)), f"position {index} must lie in a sequence of {length}")
    return cx.choose(lt(index, 0), index + length, index)


@op(pure=True, moves=["items"], dtype_peers=[("items",)])
def sequence_of(cx: Context, *items: Tensor, dtype: str | None = None) -> SequenceType:
    """A sequence of these tensors. Without any it is empty, and `dtype` says what it may come to hold."""
    return _listing(cx.dtype(Tensor(dtype), *items), items)


@op(pure=True, shape_only=["sequence"])
def sequence_length(cx: Context, sequence: SequenceType) -> Tensor:
    """The number of items."""
    return Tensor("int64", (), [sequence.length])


@op
def sequence_at(cx: Context, sequence: SequenceType, position: Tensor) -> Tensor:
    """The item at a position. A negative one counts from the end."""
    index = _position(cx, sequence, position)
    if sequence.items and isinstance(index, int):
        return sequence.items[index]
    if sequence.dims is None:
        return cx.give_up(sequence.dtype, _LOST_RANK)
    shape = [_item_size(cx, sequence, axis, index) if size is None else size for axis, size in enumerate(sequence.dims)]
    return Tensor(sequence.dtype, shape)


def _item_size(cx: Context, sequence: SequenceType, axis: int, index: Dim | None) -> Dim:
    """Return one item's size on an axis on which the items may differ."""
    whole = sequence.totals[axis] if sequence.totals else None
    if sequence.chunk is not None and whole is not None:
        if index is None:
            return cx.fresh("item_size", at_most=minimum(sequence.chunk, whole))
        return cx.simplify(minimum(sequence.chunk, whole - index * sequence.chunk))
    if not sequence.items:
        return cx.fresh("item_size", at_most=whole)
    sizes = [item.shape[axis] for item in sequence.items]
    if index is None or len(sizes) > MAX_CHOICES:
        return cx.fresh("item_size", at_least=minimum(*sizes), at_most=maximum(*sizes))
    return size_at(cx, sizes, index)


@op
def mapped_item(cx: Context, x: SequenceType | Tensor, position: Tensor, mapped: SequenceType) -> Tensor:
    """What a map over `mapped` passes for one more argument: the item of a sequence as long, or a tensor as it is."""
    if isinstance(x, Tensor):
        return x
    if x.length is not None and mapped.length is not None:
        cx.equal(x.length, mapped.length, "sequences' lengths")
    else:
        cx.unchecked("the sequences' lengths must be equal, but one is not known")
    return sequence_at(cx, x, position)


@op(moves=["sequence", "item"])
def sequence_insert(cx: Context, sequence: SequenceType, item: Tensor, position: Tensor | None = None) -> SequenceType:
    """The sequence with one more item, by default at its end."""
    dtype = cx.dtype(Tensor(sequence.dtype), item)
    index = _position(cx, sequence, position, inserting=True)
    if sequence.length == 0:
        return _listing(dtype, [item])
    if isinstance(index, int) and (items := _items(sequence)):
        return _listing(dtype, [*items[:index], item, *items[index:]])
    length = None if sequence.length is None else sequence.length + 1
    totals = _shifted(sequence.totals, item.dims, 1)
    return SequenceType(dtype, _shared([sequence.dims, item.dims]), length, totals=totals)


@op(moves=["sequence"])
def sequence_erase(cx: Context, sequence: SequenceType, position: Tensor | None = None) -> SequenceType:
    """The sequence without one item, by default its last."""
    index = _position(cx, sequence, position)
    if sequence.items and isinstance(index, int):
        return _listing(sequence.dtype, sequence.items[:index] + sequence.items[index + 1 :])
    length = None if sequence.length is None else sequence.length - 1
    erased = sequence.dims
    if sequence.chunk is not None and index is not None:
        erased = sequence_at(cx, sequence, Tensor("int64", (), [index])).dims
    return SequenceType(sequence.dtype, sequence.dims, length, totals=_shifted(sequence.totals, erased, -1))


@op(moves=["x"])
def split_to_sequence(
    cx: Context, x: Tensor, sizes: Tensor | None = None, *, axis: int = 0, keep_axis: bool = True
) -> SequenceType:
    """Cut an axis into a vector's sizes, into chunks of a scalar's size and a rest, or else into single slices."""
    cx.dtype(sizes, among=INDICES)
    if x.dims is None or (sizes is not None and sizes.dims is None):
        return SequenceType(x.dtype)
    axis = cx.axis(axis, x.rank)
    whole = x.shape[axis]
    if sizes is None:
        shape = replaced(x.shape, axis, *[1] * keep_axis)
        return SequenceType(x.dtype, shape, whole, totals=[size * whole for size in shape])
    if sizes.rank == 0:
        chunk = known_size(cx, sizes, "the chunk size", at_least=1)
        return _cut(x, axis, cx.untracked(sizes, at_most=whole)) if chunk is None else _in_chunks(cx, x, axis, chunk)
    (length,) = cx.shape(sizes, 1, "a list of sizes")
    if sizes.contents is None or None in sizes.contents:
        cx.unchecked(f"the sizes must add up to {whole}, but not all are known", unless_data=sizes)
        return _cut(x, axis, length)
    lengths = cx.sizes(sizes)
    cx.equal(total(lengths), whole, "sum of the parts and the size")
    return _listing(x.dtype, [Tensor(x.dtype, replaced(x.shape, axis, size)) for size in lengths])


def _cut(x: Tensor, axis: int, length: Dim, size: Dim | None = None) -> SequenceType:
    """Return the type of `length` parts of `x`, which all have this size if it is given."""
    totals = replaced(tuple(other * length for other in x.shape), axis, x.shape[axis])
    return SequenceType(x.dtype, (*x.shape[:axis], size, *x.shape[axis + 1 :]), length, totals=totals)


def _in_chunks(cx: Context, x: Tensor, axis: int, chunk: Dim) -> SequenceType:
    whole = x.shape[axis]
    length = cx.simplify(ceildiv(whole, chunk))
    if cx.prove(eq(whole % chunk, 0)):
        return _cut(x, axis, length, chunk)
    if isinstance(length, Expr) or length > MAX_CONTENTS:
        return _cut(x, axis, length).replace(chunk=chunk)
    sizes = [cx.simplify(minimum(chunk, whole - index * chunk)) for index in range(length)]
    return _listing(x.dtype, [Tensor(x.dtype, replaced(x.shape, axis, size)) for size in sizes])


@op
def concat_from_sequence(cx: Context, sequence: SequenceType, *, axis: int = 0, new_axis: bool = False) -> Tensor:
    """Join the items along an axis that they have, or along a new one."""
    if sequence.length is not None:
        cx.require(ge(sequence.length, 1), "the sequence cannot be empty")
    else:
        cx.unchecked("the sequence cannot be empty, but its length is not known")
    if sequence.items:
        return (stack if new_axis else concat)(cx, *sequence.items, axis=axis)
    if sequence.dims is None:
        return cx.give_up(sequence.dtype, _LOST_RANK)
    axis = cx.axis(axis, len(sequence.dims) + new_axis)
    others = [other for other in range(len(sequence.dims)) if new_axis or other != axis]
    shape = [_agreed_size(cx, sequence, other) for other in others]
    size, whole = (1, None) if new_axis else (sequence.dims[axis], sequence.totals[axis] if sequence.totals else None)
    if size is not None and sequence.length is not None:
        whole = size * sequence.length
    shape.insert(axis, cx.fresh("joined", at_least=size or 0) if whole is None else whole)
    return Tensor(sequence.dtype, shape)


def _agreed_size(cx: Context, sequence: SequenceType, axis: int) -> Dim:
    """Return the size on an axis on which all items must agree."""
    if sequence.dims and (size := sequence.dims[axis]) is not None:
        return size
    what = "the items' sizes off the joined axis must be equal"
    whole = sequence.totals[axis] if sequence.totals else None
    if sequence.chunk is not None and whole is not None:
        cx.require(any_of(le(whole, sequence.chunk), eq(whole % sequence.chunk, 0)), what)
        return cx.simplify(minimum(sequence.chunk, whole))
    cx.unchecked(f"{what}, but not all are known")
    if sequence.length is None or whole is None:
        return cx.fresh("item_size")
    cx.require(eq(whole % sequence.length, 0), what)
    return cx.simplify(whole // sequence.length)
