"""The `arith` dialect."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.importers.mlir.node import Node, Outputs, translates
from symshape.importers.mlir.ops.upstream.elementwise import (
    POINTWISE,
    as_integer,
    ceil_div,
    elementwise,
    ignoring_nan,
    own_name,
    same_as,
    truncated,
    uncomputed,
    width,
)
from symshape.importers.mlir.syntax.upstream.arith import PREDICATES
from symshape.ir import Payload

_FLOAT = {
    "addf": "add", "subf": "sub", "mulf": "mul", "divf": "div", "remf": "fmod", "negf": "neg", "minimumf": "minimum",
    "maximumf": "maximum",
}  # fmt: skip
_BITWISE = {"andi": "bitwise_and", "ori": "bitwise_or", "xori": "bitwise_xor"}
_SIGNED = {
    "addi": "add", "subi": "sub", "muli": "mul", "divsi": "div", "floordivsi": "floor_div", "remsi": "fmod",
    "minsi": "minimum", "maxsi": "maximum", "shli": "shift_left", "shrsi": "shift_right",
}  # fmt: skip
_UNSIGNED = {"divui": "floor_div", "remui": "mod", "minui": "minimum", "maxui": "maximum", "shrui": "shift_right"}
_ORDERINGS = {
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
}
_OPPOSITES = {"ueq": "one", "ugt": "ole", "uge": "olt", "ult": "oge", "ule": "ogt", "ord": "uno", "true": "false"}

same_as("arith", _FLOAT | _BITWISE)
POINTWISE.update(("arith.constant", "arith.select"))


@translates("arith.constant", "tosa.const", "tosa.const_shape")
def _constant(node: Node) -> Outputs:
    dtype = node.result_dtype()
    value = node.attribute("values" if "values" in node.attributes else "value")
    if not isinstance(value, Payload | int | float):
        node.unknown("with a value of this form")
    return node.constant(value, dtype)


@elementwise(*(f"arith.{name}" for name in _SIGNED | _UNSIGNED))
def _integer(node: Node, _x: SSAValue, _y: SSAValue) -> Outputs:
    name = own_name(node)
    operands = [as_integer(node, position, signed=name in _SIGNED) for position in (0, 1)]
    result = node.one((_SIGNED | _UNSIGNED)[name], *operands)
    return result if name in _SIGNED and node.result_dtype().startswith("int") else truncated(node, result)


@elementwise("arith.ceildivsi")
def _ceiling(node: Node, _x: SSAValue, _y: SSAValue) -> Outputs:
    return truncated(node, ceil_div(node, as_integer(node, 0, signed=True), as_integer(node, 1, signed=True)))


@elementwise("arith.ceildivui")
def _unsigned_ceiling(node: Node, _x: SSAValue, _y: SSAValue) -> Outputs:
    x = as_integer(node, 0, signed=False)
    y = as_integer(node, 1, signed=False)
    carry = node.one("minimum", node.one("mod", x, y), 1)
    return truncated(node, node.one("add", node.one("floor_div", x, y), carry))


@elementwise("arith.addui_extended")
def _add_with_carry(node: Node, _x: SSAValue, _y: SSAValue) -> Outputs:
    x = as_integer(node, 0, signed=False)
    total = node.one("add", x, as_integer(node, 1, signed=False))
    wrapped = truncated(node, total)
    return wrapped, node.one("less", node.one("cast_like", wrapped, x), x)


@elementwise("arith.mulsi_extended", "arith.mului_extended")
def _long_product(node: Node, x: SSAValue, y: SSAValue) -> Outputs:
    if (bits := width(node.result_dtype())) == 64:
        return uncomputed(node, x, y)
    signed = own_name(node) == "mulsi_extended"
    factors = [node.one("cast", as_integer(node, position, signed=signed), to="int64") for position in (0, 1)]
    product = node.one("mul", *factors)
    return truncated(node, product), truncated(node, node.one("shift_right", product, bits))


@elementwise("arith.minnumf", "arith.maxnumf")
def _extreme_number(node: Node, x: SSAValue, y: SSAValue) -> Outputs:
    return ignoring_nan(node, own_name(node).replace("numf", "imum"), x, y)


@elementwise("arith.cmpi")
def _compare_integers(node: Node, x: SSAValue, y: SSAValue) -> Outputs:
    predicate = PREDICATES[node.op_type][node.integer("predicate")]
    if predicate in _ORDERINGS:
        return node.one(_ORDERINGS[predicate], x, y)
    operands = [as_integer(node, position, signed=predicate[0] == "s") for position in (0, 1)]
    return node.one(_ORDERINGS[predicate[1:]], *operands)


@elementwise("arith.cmpf")
def _compare_floats(node: Node, x: SSAValue, y: SSAValue) -> Outputs:
    """With a NaN, a predicate that starts with `o` is false, and one with `u` is true."""

    def test(predicate: str) -> SSAValue:
        if predicate in _OPPOSITES:
            return node.one("logical_not", test(_OPPOSITES[predicate]))
        if predicate == "one":
            return node.one("logical_or", test("olt"), test("ogt"))
        if predicate == "false":
            return node.one("logical_and", test("olt"), test("ogt"))
        if predicate == "uno":
            return node.one("logical_or", node.one("isnan", x), node.one("isnan", y))
        return node.one(_ORDERINGS[predicate[1:]], x, y)

    return test(PREDICATES[node.op_type][node.integer("predicate")])


@translates("arith.select")
def _select(node: Node) -> Outputs:
    if node.operand_type(0).sizes == () != node.operand_type(1).sizes:  # so the two need not have the same sizes
        return node.emitter.branch(node.input(0), lambda: [node.input(1)], lambda: [node.input(2)])
    return node.one("where", *node.alike())


@elementwise("arith.index_cast", "arith.index_castui", "arith.extsi", "arith.extui", "arith.trunci")
def _resize_integer(node: Node, x: SSAValue) -> Outputs:
    if node.dtype_of(0) == node.result_dtype():
        return x
    return truncated(node, as_integer(node, 0, signed=not node.op_type.endswith("ui")))


@elementwise("arith.sitofp", "arith.uitofp")
def _to_float(node: Node, _x: SSAValue) -> Outputs:
    return node.one("cast", as_integer(node, 0, signed=own_name(node) == "sitofp"), to=node.result_dtype())


@elementwise("arith.fptosi", "arith.extf", "arith.truncf")
def _from_float(node: Node, x: SSAValue) -> Outputs:
    if node.integer("roundingmode", 0):
        return uncomputed(node, x)
    return node.one("cast", x, to=node.result_dtype(), saturate=False)


@elementwise("arith.fptoui")
def _to_unsigned(node: Node, x: SSAValue) -> Outputs:
    return truncated(node, node.one("cast", x, to="uint64"))


@elementwise("arith.bitcast", "tensor.bitcast")
def _bitcast(node: Node, x: SSAValue) -> Outputs:
    return node.one("bit_cast", x, dtype=node.result_dtype())
