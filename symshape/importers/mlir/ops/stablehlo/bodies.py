"""The functions of scalars that reductions, scatters and sorts take: recognising them, and applying any other."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.digests import digest_of
from symshape.importers.mlir.node import TRANSLATORS, Node, Outputs, shape_rule, translates
from symshape.importers.mlir.records import Block, Operation, Value
from symshape.ir import Context, Tensor
from symshape.ir.dtypes import COMPLEX
from symshape.wording import counted

Values = Sequence[SSAValue]

_LONGEST_FORMULA = 4000
_COMBINATIONS = {"add": "add", "multiply": "mul", "maximum": "max", "minimum": "min"}
_OF_BOOLS = {"add": "max", "or": "max", "maximum": "max", "multiply": "min", "and": "min", "minimum": "min"}
ELEMENTWISE = frozenset({
    "abs", "add", "and", "atan2", "bitcast_convert", "cbrt", "ceil", "clamp", "compare", "complex", "constant",
    "convert", "cosine", "count_leading_zeros", "divide", "exponential", "exponential_minus_one", "floor", "imag",
    "is_finite", "log", "log_plus_one", "logistic", "maximum", "minimum", "multiply", "negate", "not", "or", "popcnt",
    "power", "real", "reduce_precision", "remainder", "return", "round_nearest_afz", "round_nearest_even", "rsqrt",
    "select", "shift_left", "shift_right_arithmetic", "shift_right_logical", "sign", "sine", "sqrt", "subtract", "tan",
    "tanh", "xor",
})  # fmt: skip


def checked(body: Block, arguments: int, results: int) -> Block:
    if (len(body.arguments), len(body.yielded)) != (arguments, results):
        raise InputError(f"its body must take {counted(arguments, 'argument')} and give {counted(results, 'result')}")
    return body


def formulas(body: Block, names: Sequence[str]) -> dict[Value, str]:
    """Write each value in terms of the arguments, which get these names: `select(GT(a,b),a,b)`."""
    written = {value: f"outer{id(value)}" for value in body.captured()}
    written.update(zip(body.arguments, names, strict=True))
    for op in body.ops:
        text = f"{_function_name(op)}({','.join(written[value] for value in op.operands)})"
        for position, value in enumerate(op.results):
            written[value] = text + "'" * position
            if op.regions or len(text) > _LONGEST_FORMULA:
                written[value] = f"opaque{id(value)}({''.join(names)})"
    return written


def _function_name(op: Operation) -> str:
    name = op.name.removeprefix("stablehlo.")
    if name == "compare":
        is_total = op.attributes.get("compare_type") == "TOTALORDER"
        return f"{'total' * is_total}{op.attributes.get('comparison_direction')}"
    if op.attributes or name.endswith("convert"):
        return f"{name}_{digest_of(op.attributes)}_{[value.type for value in op.results]}"
    return name


def combination_of(body: Block) -> str | None:
    """Return "add", "mul", "max" or "min" if that is all that the body does, and "none" if it gives its second."""
    if len(body.arguments) != 2 or len(body.yielded) != 1:
        return None
    (result,) = body.yielded
    formula = formulas(body, "ab")[result]
    if formula == "b":
        return "none"
    name = formula.removesuffix("(a,b)").removesuffix("(b,a)")
    if result.type.dtype in COMPLEX and name in ("maximum", "minimum"):
        return None
    return (_OF_BOOLS if result.type.dtype == "bool" else _COMBINATIONS).get(name)


def promoted(node: Node, body: Block, start: int) -> list[SSAValue]:
    """Return an operand for each of the body's results, in that result's dtype, which may be a wider one."""
    operands = []
    for position, result in enumerate(body.yielded, start):
        dtype = result.type.dtype or node.unknown("on elements of this type")
        operand = node.input(position)
        operands.append(operand if node.dtype_of(position) == dtype else node.one("cast", operand, to=dtype))
    return operands


def is_elementwise(node: Node, body: Block) -> bool:
    """Whether its translation, which is for scalars, serves for whole tensors."""
    blocks = [body]
    for block in blocks:
        for op in block.ops:
            if any(value.type.sizes != () for value in (*op.operands, *op.results)):
                return False
            if op.name in ("func.call", "stablehlo.composite"):
                callee = node.translation.body_of(str(op.attributes.get("callee", op.attributes.get("decomposition"))))
                if callee is None:
                    return False
                if callee not in blocks:
                    blocks.append(callee)
            elif op.name.partition(".")[2] not in ELEMENTWISE and not op.name.startswith("chlo."):
                return False
    return True


@shape_rule("stablehlo.map", translated=False)
def _mapped(cx: Context, first: Tensor, *_others: Tensor, dtypes: tuple[str | None, ...]) -> list[Tensor]:
    return [Tensor(dtype, first.dims) for dtype in dtypes]


def applied(node: Node, body: Block, *arguments: SSAValue) -> Values:
    """Apply a body to each element of tensors of one shape. Of one that is not elementwise, only shapes are given."""
    if not is_elementwise(node, body):
        captured = [node.translation.values[value] for value in body.captured()]
        dtypes = tuple(value.type.dtype for value in body.yielded)
        operands = (*arguments, *captured)
        return TRANSLATORS.by_shape_rule(node, "stablehlo.map", *operands, results=len(dtypes), dtypes=dtypes)
    shape = node.one("shape_of", arguments[0])
    return [node.one("broadcast_to", result, shape) for result in node.inline_as_one(body, *arguments)]


def folded(node: Node, step: Callable[..., Values], initial: Values, lanes: Values) -> Values:
    """Go along the first axis of the lanes with `step(*totals, *slices)`. The initial totals are scalars."""
    shape = node.one("shape_of", lanes[0], start=1)
    always = node.constant(True)

    def body(index: SSAValue, *totals: SSAValue) -> Values:
        return [always, *step(*totals, *(node.one("gather", lane, index) for lane in lanes))]

    totals = [node.one("full", shape, value) for value in initial]
    return node.emitter.loop(node.size(lanes[0], 0), always, totals, body)


def positions_in(node: Node, x: SSAValue) -> SSAValue:
    """Return where each element of a tensor lies when it is flattened."""
    positions = node.one("arange", 0, node.one("element_count", x), 1)
    return node.one("reshape", positions, node.one("shape_of", x))


@translates("stablehlo.map")
def _map(node: Node) -> Outputs:
    return applied(node, checked(node.region(), len(node.inputs), 1), *node.alike())
