"""The `arith` and `math` dialects. Their ops are elementwise and do not broadcast; `sym` rules fold their contents."""

from __future__ import annotations

from math import prod

from xdsl.dialects.builtin import DenseIntOrFPElementsAttr
from xdsl.ir import Operation

from symshape.dims import Dim, Expr, ge
from symshape.inference.control_flow.regions import condition_in
from symshape.inference.dialects.declared import attribute_of
from symshape.inference.dialects.registry import infers
from symshape.ir import BUILT_IN, Context, Shape, Tensor
from symshape.ir.declared import declared_by
from symshape.ir.dtypes import BOOL, FLOATS, INTEGERS, SIGNED
from symshape.ir.provenance import full_name
from symshape.ir.types import UNKNOWN
from symshape.limits import MAX_CONTENTS
from symshape.rules import binary, unary
from symshape.rules.support import elements

_SAME_AS = {
    "addi": "add", "subi": "sub", "muli": "mul", "divsi": "div", "floordivsi": "floor_div", "remsi": "fmod",
    "minsi": "minimum", "maxsi": "maximum", "addf": "add", "subf": "sub", "mulf": "mul", "divf": "div", "negf": "neg",
}  # fmt: skip
_SAME_UNLESS_NEGATIVE = {"divui": "floor_div", "remui": "mod", "minui": "minimum", "maxui": "maximum"}
_BITWISE = {"andi": "bitwise_and", "ori": "bitwise_or", "xori": "bitwise_xor"}
_ORDERINGS = ("less", "less_equal", "greater", "greater_equal")
_PREDICATES = ("equal", "not_equal", *_ORDERINGS, *_ORDERINGS)
_FIRST_UNSIGNED_PREDICATE = 6
_SCALE_BY_SHIFT = {"shli": "mul", "shrsi": "floor_div", "shrui": "floor_div"}


def _common_shape(cx: Context, *operands: Tensor) -> Shape | None:
    shapes = [x.dims for x in operands if x.dims is not None]
    for other in shapes[1:]:
        shapes[0] = cx.same_shape(shapes[0], other, "operands' sizes")
    return shapes[0] if shapes else None


def _like_sym(cx: Context, name: str, applies: bool, *operands: Tensor) -> Tensor:
    """Return the result of an elementwise op. Where `applies`, its elements are those of the `sym` op."""
    shape = _common_shape(cx, *operands)
    if not applies or any(x.contents is None for x in operands):
        return Tensor(None, shape)
    result: Tensor = BUILT_IN[name](cx, *operands)
    return result


def _never_negative(cx: Context, *operands: Tensor) -> bool:
    """Whether the operands are integers that read the same signed and unsigned."""
    return all(
        x.dtype in SIGNED and all(isinstance(n, int | Expr) and cx.prove(ge(n, 0)) for n in x.contents or [None])
        for x in operands
    )


def _own_name(op: Operation) -> str:
    return full_name(op).partition(".")[2]


@infers("arith", "*")
@infers("math", "*")
def _elementwise(cx: Context, op: Operation, *operands: Tensor) -> list[Tensor]:
    return [Tensor(None, _common_shape(cx, *operands))] * len(op.results)


@infers("arith", "constant")
@infers("tosa", "const")
def _constant(cx: Context, op: Operation) -> Tensor:
    declared, value = declared_by(op.results[0].type), attribute_of(op, "value", attribute_of(op, "values"))
    if declared is None or declared.sizes is None or None in declared.sizes:
        return UNKNOWN
    dtype, shape = declared.dtype, [size or 0 for size in declared.sizes]
    if dtype not in INTEGERS | BOOL | FLOATS or dtype is None or prod(shape) > MAX_CONTENTS:
        return Tensor(dtype, shape)
    numbers = value.get_values() if isinstance(value, DenseIntOrFPElementsAttr) else [value]
    if len(numbers) != prod(shape) or not all(isinstance(number, int | float) for number in numbers):
        return Tensor(dtype, shape)
    return Tensor(dtype, shape, [elements.convert(cx, number + 0, dtype) for number in numbers])


@infers("arith", " ".join(_SAME_AS))
def _signed(cx: Context, op: Operation, *operands: Tensor) -> Tensor:
    return _like_sym(cx, _SAME_AS[_own_name(op)], operands[0].dtype in SIGNED | FLOATS, *operands)


@infers("arith", " ".join(_SAME_UNLESS_NEGATIVE))
def _unsigned(cx: Context, op: Operation, x: Tensor, y: Tensor) -> Tensor:
    return _like_sym(cx, _SAME_UNLESS_NEGATIVE[_own_name(op)], _never_negative(cx, x, y), x, y)


@infers("arith", " ".join(_BITWISE))
def _bitwise(cx: Context, op: Operation, x: Tensor, y: Tensor) -> Tensor:
    return _like_sym(cx, _BITWISE[_own_name(op)], x.dtype in SIGNED | BOOL, x, y)


@infers("math", "floor ceil")
def _rounding(cx: Context, op: Operation, x: Tensor) -> Tensor:
    return _like_sym(cx, _own_name(op), x.dtype in FLOATS, x)


@infers("arith", "ceildivsi ceildivui")
def _ceiling_division(cx: Context, op: Operation, x: Tensor, y: Tensor) -> Tensor:
    shape = _common_shape(cx, x, y)
    signed = x.dtype in SIGNED if _own_name(op) == "ceildivsi" else _never_negative(cx, x, y)
    if not signed or x.contents is None or y.contents is None:
        return Tensor(None, shape)

    def divide(a: object, b: object) -> Dim | None:
        floor = elements.floor_divide(cx, -a, b) if isinstance(a, int | Expr) and isinstance(b, int | Expr) else None
        return None if floor is None else -floor

    return Tensor(x.dtype, shape, map(divide, x.contents, y.contents))


@infers("arith", " ".join(_SCALE_BY_SHIFT))
def _shift(cx: Context, op: Operation, x: Tensor, y: Tensor) -> Tensor:
    name = _own_name(op)
    factors = y.contents and [2**bits if isinstance(bits, int) and 0 <= bits < 63 else None for bits in y.contents]
    signed = _never_negative(cx, x) if name == "shrui" else x.dtype in SIGNED
    return _like_sym(cx, _SCALE_BY_SHIFT[name], signed, x, Tensor(y.dtype, y.dims, factors))


@infers("arith", "cmpi")
def _compare(cx: Context, op: Operation, x: Tensor, y: Tensor) -> Tensor:
    predicate = attribute_of(op, "predicate")
    signed = x.dtype in SIGNED if predicate < _FIRST_UNSIGNED_PREDICATE else _never_negative(cx, x, y)
    return _like_sym(cx, _PREDICATES[predicate], signed, x, y)


@infers("arith", "index_cast extsi extui trunci sitofp fptosi extf")
def _convert(cx: Context, op: Operation, x: Tensor) -> Tensor:
    declared = declared_by(op.results[0].type)
    dtype = declared and declared.dtype
    # A signed `i1` is 0 or -1, and truncation to `i1` keeps the last bit: neither is NumPy's cast.
    plain = x.dtype == "bool" or _never_negative(cx, x) if _own_name(op) == "extui" else x.dtype in SIGNED | FLOATS
    return unary.cast(cx, x, to=dtype) if plain and dtype and dtype != "bool" else Tensor(None, x.dims)


@infers("arith", "select")
def _select(cx: Context, _op: Operation, condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    if condition.dims != () or x.dims == y.dims:
        _common_shape(cx, *([x, y] if condition.dims == () else [condition, x, y]))
        return binary.where(cx, condition, x, y)
    # One condition picks a whole tensor, so the two need not have the same sizes.
    test = condition_in(cx, condition)
    pairs = zip(x.shape, y.shape, strict=True)
    return Tensor(None, [a if a == b else cx.fresh() if test is None else cx.choose(test, a, b) for a, b in pairs])
