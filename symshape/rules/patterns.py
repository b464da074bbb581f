"""Demands on shapes, for an imported op that is stricter than the ops that it is translated to."""

from collections.abc import Sequence

from symshape.dims import Dim, any_of, eq
from symshape.ir import Context, Tensor, op


@op(shape_only=["xs"])
def expect_shapes(cx: Context, *xs: Tensor, patterns: tuple[str, ...]) -> None:
    """Fail unless each operand fits its pattern, such as `bias: 3 width`. Axes of one name have one size.

    `_` is any size, and a first word `*name` stands for any number of axes. After `name|1`, a size may also be 1, and
    the axes of `*name|1` may broadcast.
    """
    cx.check(len(xs) == len(patterns), f"there are {len(patterns)} patterns for {len(xs)} operands")
    bound: dict[str, Sequence[Dim]] = {}
    for x, pattern in zip(xs, patterns, strict=True):
        if x.dims is not None:
            what, _, words = pattern.partition(":")
            _match(cx, x, f"the {what}", words.split(), bound)


@op(shape_only=["xs"])
def same_shapes(cx: Context, *xs: Tensor) -> None:
    """Fail unless all operands have one shape."""
    shapes = [x.dims for x in xs if x.dims is not None]
    for shape in shapes[1:]:
        cx.same_shape(shapes[0], shape, "operands' sizes")


def _is_as_declared(result: Tensor, x: Tensor, **_declared: object) -> Dim:
    return int(result.dims == x.dims)


@op(moves=["x"], moves_all=True, keeps_order=True, view=True, no_op_if=_is_as_declared)
def conform(cx: Context, x: Tensor, *, dtype: str | None = None, sizes: tuple[int | None, ...]) -> Tensor:
    """Its operand, which must have this dtype, this rank, and these sizes where they are not None."""
    cx.check(None in (dtype, x.dtype) or dtype == x.dtype, f"its type says {dtype}, but it gives {x.dtype}")
    if x.dims is None:
        return Tensor(dtype, [cx.unknown("an operand's rank is unknown") if size is None else size for size in sizes])
    pairs = zip(cx.shape(x, len(sizes), "by its type, the value"), sizes, strict=True)
    shape = tuple(dim if size is None else cx.equal(dim, size, "inferred and declared sizes") for dim, size in pairs)
    return x.replace(dims=shape, dtype=x.dtype or dtype)


def _match(cx: Context, x: Tensor, what: str, words: list[str], bound: dict[str, Sequence[Dim]]) -> None:
    leading = 0
    if words and words[0].startswith("*"):
        group, *words = words
        leading = x.rank - len(words)
        cx.check(leading >= 0, f"{what} must have rank {len(words)} or more, not {x.rank}")
        _match_group(cx, x.shape[:leading], what, group, bound)
    shape = cx.shape(x, leading + len(words), what)
    for axis, word in enumerate(words, leading):
        name, may_be_one, _ = word.partition("|")
        size = shape[axis]
        if name == "_" or (may_be_one and name not in bound and not name.isdecimal()):
            continue
        wanted = int(name) if name.isdecimal() else bound.setdefault(name, [size])[0]
        fits = any_of(eq(size, wanted), eq(size, 1)) if may_be_one else eq(size, wanted)
        problem = f"axis {axis} of {what} has size {{}}, but must have {{}}{' or 1' if may_be_one else ''}"
        cx.agree(fits, problem, size, wanted)


def _match_group(cx: Context, sizes: Sequence[Dim], what: str, group: str, bound: dict[str, Sequence[Dim]]) -> None:
    name, may_broadcast, _ = group.partition("|")
    if may_broadcast:
        cx.broadcast_to(sizes, bound.get(name, sizes))
    elif name != "*_":
        cx.same_shape(sizes, bound.setdefault(name, sizes), f"leading sizes, of {what} and of an earlier operand,")
