"""Division, and JAX's floor division and remainder, which are made of it. XLA divides integers by 0 without failing."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import SSAValue

from symshape.importers.kit.emitter import spelled_elements
from symshape.importers.mlir.jax_division import floored_op
from symshape.importers.mlir.node import IDIOMS, Node, Outputs, translates
from symshape.importers.mlir.records import Block
from symshape.ir import SymOp
from symshape.ir.dtypes import COMPLEX, INTEGERS


@translates("stablehlo.divide")
def _divide(node: Node) -> Outputs:
    x, y = node.alike()
    if node.dtype_of(0) not in INTEGERS or _is_never_zero(y):
        return node.one("div", x, y)
    return _guarded(node, "div", x, y, node.constant_like(-1, x))


@translates("stablehlo.remainder")
def _remainder(node: Node) -> Outputs:
    x, y = node.alike()
    if node.dtype_of(0) in COMPLEX:
        node.unknown("of complex numbers")
    if node.dtype_of(0) not in INTEGERS or _is_never_zero(y):
        return node.one("fmod", x, y)
    return _guarded(node, "fmod", x, y, x)


@IDIOMS.append
def _floored(node: Node, body: Block) -> Sequence[SSAValue] | None:
    """Followed op by op, these would leave a case for each sign in every formula."""
    name = floored_op(body, node.translation.module)
    if name is None or len(node.inputs) != len(body.arguments):
        return None
    x, y = (_as_result(node, position) for position in (-2, -1))
    if _is_never_zero(node.input(-1)) and y is node.input(-1):
        return [node.one(name, x, y)]
    if name == "mod":
        return [_guarded(node, name, x, y, node.constant_like(0, x))]
    by_zero = node.one("where", node.one("equal", x, 0), node.constant_like(-1, x), -2)
    return [_guarded(node, name, x, y, by_zero)]


def _as_result(node: Node, position: int) -> SSAValue:
    if node.dtype_of(position) == node.result_dtype():
        return node.input(position)
    return node.one("cast", node.input(position), to=node.result_dtype())


def _guarded(node: Node, name: str, x: SSAValue, y: SSAValue, by_zero: SSAValue) -> SSAValue:
    is_zero = node.one("equal", y, 0)
    return node.one("where", is_zero, by_zero, node.one(name, x, node.one("where", is_zero, 1, y)))


def _is_never_zero(value: SSAValue) -> bool:
    """Whether it has only the elements of a constant without a 0."""
    while isinstance(op := value.owner, SymOp) and list(op.declaration.traits.moves) == ["x"]:
        value = op.operands[0]
    return 0 not in (spelled_elements(value) or [0])
