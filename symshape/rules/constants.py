"""Ops that make tensors from constants and sizes, and the stand-in for ops that are not known."""

from symshape import dims
from symshape.dims import Dim, ceildiv, gt, maximum, ne
from symshape.errors import InputError
from symshape.ir import Context, Payload, Tensor, Type, UnresolvedError, op
from symshape.ir.contents import Progression
from symshape.ir.dtypes import BOOL, INTEGERS, REALS
from symshape.ir.types import UNKNOWN_RANK
from symshape.rules.support import elements, floats
from symshape.rules.support.demands import Test, require_elements
from symshape.rules.support.patterns import fitted, listed
from symshape.rules.support.ratios import as_ratio
from symshape.rules.support.runtimes import onnxruntime_needs
from symshape.rules.support.tracking import is_small, spread


@op(pure=True, literal=True)
def constant(cx: Context, *, value: Payload) -> Tensor:
    """A fixed tensor."""
    return payload_type(value)


def payload_type(payload: Payload) -> Tensor:
    return Tensor(payload.dtype, payload.shape, payload.contents(), payload.pattern)


@op(pure=True, literal=True)
def sizes(cx: Context, *, value: Dim | tuple[Dim, ...], dtype: str = "int64") -> Tensor:
    """A scalar or a vector that holds formulas of the function's symbols."""
    cx.check(dtype in INTEGERS | BOOL, f"sizes cannot be held as {dtype}")
    given = value if isinstance(value, tuple) else (value,)
    contents = [elements.convert(cx, size, dtype) for size in given]
    return Tensor(
        dtype, (len(value),) if isinstance(value, tuple) else (), contents if is_small([len(given)]) else None
    )


@op(
    sparse=True,
    keeps_sites=True,
    pure=True,
    elementwise=True,
    moves=["x"],
    moves_all=True,
    view=True,
    no_op_if=lambda _result, _x: 1,
)
def identity(cx: Context, x: Type) -> Type:
    """Its operand."""
    return x


@op(sparse=True, pure=True, shape_only=["x"])
def shape_of(cx: Context, x: Tensor, *, start: int = 0, end: int | None = None) -> Tensor:
    """The operand's sizes, or a slice of them."""
    if x.dims is None:
        return Tensor("int64", [cx.unknown(UNKNOWN_RANK)])
    return Tensor("int64", [len(x.dims[start:end])], x.dims[start:end])


@op(sparse=True, pure=True, shape_only=["x"])
def element_count(cx: Context, x: Tensor) -> Tensor:
    """The product of the operand's sizes."""
    return Tensor("int64", (), None if x.dims is None else [x.count])


@op(moves=["value"], moves_all=True)
def full(cx: Context, shape: Tensor, value: Tensor) -> Tensor:
    """A tensor of the given shape, filled with a value that has one element."""
    if value.dims is not None:
        cx.equal(value.count, 1, "value's element counts")
    try:
        result = cx.sizes(shape)
    except UnresolvedError as error:
        return cx.give_up(value.dtype, str(error))
    if is_small(result):
        return Tensor(value.dtype, result, spread(value, result))
    return Tensor(value.dtype, result)


@op(keeps_dtype=True, dtype_peers=[("start", "stop", "step")])
def arange(cx: Context, start: Tensor, stop: Tensor, step: Tensor) -> Tensor:
    """The numbers from `start` up to `stop`, which is left out."""
    dtype = cx.dtype(start, stop, step, among=REALS)
    for operand in (start, stop, step):
        if operand.dims is not None:
            cx.equal(operand.count, 1, "element counts")
    first, last, delta = (as_ratio(x.contents[0]) if x.contents else None for x in (start, stop, step))
    if first is None or last is None or delta is None:
        if dtype in INTEGERS and step.contents == (1,):
            return Tensor(dtype, [cx.distance(start, stop)])
        return Tensor(dtype, [cx.untracked(start if first is None else stop if last is None else step)])
    cx.require(ne(delta.numerator, 0), "the step cannot be 0")
    if dtype not in INTEGERS:
        is_whole = all(ratio.denominator == 1 and ratio.rounding is None for ratio in (first, delta))
        terms = Progression(first.numerator, (delta.numerator,), dims.all_of(first.exact_if, delta.exact_if))
        return fitted(cx, Tensor(dtype, [_float_count(cx, start, stop, step)], None, terms if is_whole else None))
    span = last.numerator - first.numerator
    stride = delta.numerator
    count = cx.simplify(maximum(cx.choose(gt(stride, 0), ceildiv(span, stride), ceildiv(-span, -stride)), 0))
    contents = None
    if isinstance(count, int) and is_small([count]):
        contents = [first.numerator + delta.numerator * index for index in range(count)]
    return Tensor(dtype, [count], contents, Progression(first.numerator, (delta.numerator,)))


def _float_count(cx: Context, start: Tensor, stop: Tensor, step: Tensor) -> Dim:
    """Count a range of floats as onnxruntime does, in float64."""
    first, last, delta = (x.contents[0] if x.contents else None for x in (start, stop, step))
    span = floats.apply(cx, "sub", "float64", last, first)
    count = floats.rounded(cx, "ceil", floats.apply(cx, "div", "float64", span, delta))
    return cx.unknown("float rounding decides it") if count is None else cx.simplify(maximum(count, 0))


@op
def demand(cx: Context, condition: Tensor, *, what: str = "") -> None:
    """Fail unless every element of the condition is true."""
    cx.dtype(condition, among=BOOL)
    if condition.contents is None or None in condition.contents:
        words = (what or "the condition must hold").replace("{", "{{").replace("}", "}}")
        require_elements(cx, condition, Test(lambda low, _high: low, words))
    else:
        cx.require(dims.all_of(*(listed(condition) or ())), what)


@op
def runtime_needs(cx: Context, condition: Tensor, *, refused: str) -> None:
    """Assume a condition that onnxruntime demands and ONNX's specification does not. `refused` names the other case."""
    cx.dtype(condition, among=BOOL)
    if (conditions := listed(condition)) is not None:
        onnxruntime_needs(cx, dims.all_of(*conditions), refused)


@op(sparse=True, shape_only=["x"])
def declared_as(cx: Context, x: Tensor, *, dtype: str | None = None, rank: int | None = None) -> None:
    """Check the dtype or the rank that a file declares for a value, where a translation rests on it."""
    inferred_rank = None if x.dims is None else x.rank
    for what, declared, inferred in (("dtype", dtype, x.dtype), ("rank", rank, inferred_rank)):
        if declared is not None and inferred not in (None, declared):
            raise InputError(f"it is translated for an operand of {what} {declared}, as the file says, not {inferred}")


@op(pure=True)
def warn(cx: Context, *, text: str) -> None:
    """Put an importer's warning in the report."""
    cx.warn(text)


@op(results=lambda _operands, attributes: len(attributes["types"]), sparse=True, opaque=True)
def unknown_op(
    cx: Context, *operands: Type, kind: str, types: tuple[Type, ...], digest: str | None = None, sized: bool = False
) -> list[Type]:
    """Stands for an op that has no rule. Its results take their dtypes and ranks from `types`.

    They take its fixed sizes too if `sized`.

    `digest` is a hash of the op's attributes and subgraphs, which tells two ops of one kind apart.
    """
    why = f"there is no rule for {kind}"
    return [
        Tensor(given.dtype, [size if sized and isinstance(size, int) else cx.unknown(why) for size in given.dims])
        if isinstance(given, Tensor) and (given.dims or (sized and given.dims == ()))
        else cx.give_up(given.dtype if isinstance(given, Tensor) else None, why)
        for given in types
    ]
