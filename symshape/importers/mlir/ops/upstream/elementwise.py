"""What the elementwise ops share: one shape for all operands, and integers whose sign is the op's to choose."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from xdsl.ir import SSAValue

from symshape.importers.mlir.node import TRANSLATORS, Node, Outputs, shape_rule, translates
from symshape.ir import Context, Tensor
from symshape.ir.dtypes import bits_of
from symshape.rules.binary import broadcast_shape

Formula = Callable[..., Outputs]
"""Takes the node and its operands."""

POINTWISE: set[str] = set()
"""The ops on scalars whose translations serve for whole tensors that broadcast."""

_OTHER_ELEMENTS = "ops on elements that have no dtype, such as quantised ones"
_OTHER_FORMS = "arith's products of 128 bits and its rounding modes"


@shape_rule(_OTHER_ELEMENTS, _OTHER_FORMS, translated=False)
def _uncomputed(cx: Context, *operands: Tensor, dtypes: tuple[str | None, ...]) -> list[Tensor]:
    shape = broadcast_shape(cx, *operands)
    return [Tensor(dtype, shape) for dtype in dtypes]


def uncomputed(node: Node, *operands: SSAValue) -> Sequence[SSAValue]:
    """Give the results the operands' common shape, and no kernel."""
    return with_dtypes(node, [result.type.dtype for result in node.op.results], *operands)


def with_dtypes(node: Node, dtypes: Sequence[str | None], *operands: SSAValue) -> Sequence[SSAValue]:
    kind = _OTHER_FORMS if has_dtypes(node) else _OTHER_ELEMENTS
    return TRANSLATORS.by_shape_rule(node, kind, *operands, results=len(dtypes), dtypes=tuple(dtypes))


def has_dtypes(node: Node) -> bool:
    """An `i48` or a quantised type has none."""
    return all(value.type.dtype for value in (*node.op.operands, *node.op.results))


def elementwise(*names: str) -> Callable[[Formula], Formula]:
    def register(formula: Formula) -> Formula:
        @translates(*names)
        def translate(node: Node) -> Outputs:
            return (formula if has_dtypes(node) else uncomputed)(node, *node.alike())

        POINTWISE.update(names)
        return formula

    return register


def same_as(dialect: str, ops: dict[str, str]) -> None:
    """Translate each of these ops to a `sym` op."""

    @elementwise(*(f"{dialect}.{name}" for name in ops))
    def translate(node: Node, *operands: SSAValue) -> Outputs:
        return node.one(ops[own_name(node)], *operands)


def own_name(node: Node) -> str:
    return node.op_type.partition(".")[2]


def width(dtype: str) -> int:
    return 1 if dtype == "bool" else bits_of(dtype) or 0


def unsigned(dtype: str) -> str:
    return f"uint{bits_of(dtype)}"


def as_integer(node: Node, position: int, *, signed: bool) -> SSAValue:
    """Read an operand's bits with or without a sign. A true `i1` is -1 or 1, in a byte."""
    x = node.input(position)
    dtype = node.dtype_of(position)
    wanted = f"{'int' if signed else 'uint'}{bits_of(dtype)}"
    if dtype == wanted:
        return x
    converted = node.one("cast", x, to=wanted)
    return node.one("neg", converted) if signed and dtype == "bool" else converted


def truncated(node: Node, x: SSAValue) -> SSAValue:
    """Keep as many of an integer's low bits as the result has."""
    if node.result_dtype() == "bool":
        return node.one("not_equal", node.one("bitwise_and", x, 1), 0)
    return node.one("cast", x, to=node.result_dtype())


def ceil_div(node: Node, x: SSAValue, y: SSAValue) -> SSAValue:
    return node.one("neg", node.one("floor_div", node.one("neg", x), y))


def ignoring_nan(node: Node, extreme: str, x: SSAValue, y: SSAValue) -> SSAValue:
    """Take the `minimum` or the `maximum`, which is NaN only if both operands are."""
    unless_y = node.one("where", node.one("isnan", y), x, node.one(extreme, x, y))
    return node.one("where", node.one("isnan", x), y, unless_y)
