"""Branches, loops and assertions: `scf`, `cf`, `affine`, and TOSA's own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineMap

from symshape.dims import MAX_SIZE
from symshape.importers.mlir.node import Node, Outputs, translates
from symshape.importers.mlir.ops.upstream.elementwise import POINTWISE, as_integer, ceil_div
from symshape.importers.mlir.ops.upstream.indices import evaluated, folded

Values = Sequence[SSAValue]

POINTWISE.update(("cf.assert", "affine.apply", "affine.min", "affine.max"))


@translates("cf.assert")
def _assert(node: Node) -> Outputs:
    return node.add("demand", node.input(0), what=node.string("msg", ""))


@translates("scf.execute_region", "shape.assuming")
def _in_place(node: Node) -> Outputs:
    return node.inline(node.region())


@translates("scf.if", "tosa.cond_if")
def _if(node: Node) -> Outputs:
    def branch(number: int) -> Values:
        body = node.region(number)
        return node.inline(body, *(node.inputs[1:] if body.arguments else ()))

    return node.emitter.branch(node.input(0), partial(branch, 0), partial(branch, 1))


@translates("scf.index_switch")
def _switch(node: Node) -> Outputs:
    """The default is the first region."""
    cases = node.integers("cases")

    def from_case(number: int) -> Values:
        if number == len(cases):
            return node.inline(node.region())
        then = partial(node.inline, node.region(1 + number))
        return node.emitter.branch(
            node.one("equal", node.input(0), cases[number]), then, partial(from_case, number + 1)
        )

    return from_case(0)


def _counted_loop(node: Node, start: SSAValue, stop: SSAValue, step: SSAValue, initial: Values) -> Values:
    node.add("demand", node.one("greater", step, 0), what="the step must be positive")
    trips = node.one("maximum", ceil_div(node, node.one("sub", stop, start), step), 0)
    always = node.constant(True)

    def body(index: SSAValue, *carried: SSAValue) -> Values:
        position = node.one("add", start, node.one("mul", index, step))
        if (dtype := node.region().arguments[0].type.dtype) != "int64":
            position = node.one("cast", position, to=dtype)
        return [always, *node.inline(node.region(), position, *carried)]

    return node.emitter.loop(trips, always, initial, body)


@translates("scf.for")
def _for(node: Node) -> Outputs:
    signed = "unsignedCmp" not in node.attributes
    start, stop, step = (node.one("cast", as_integer(node, at, signed=signed), to="int64") for at in range(3))
    return _counted_loop(node, start, stop, step, node.inputs[3:])


def _while(node: Node, test: Callable[[Values], Values]) -> Values:
    """Run `test; while c: body; test`. The test gives the condition, and then what the loop carries."""

    def body(_index: SSAValue, *carried: SSAValue) -> Values:
        return test(node.inline(node.region(1), *carried))

    condition, *initial = test(node.inputs)
    return node.emitter.loop(node.constant(MAX_SIZE), condition, initial, body)


@translates("scf.while")
def _scf_while(node: Node) -> Outputs:
    return _while(node, lambda values: node.inline_unnamed(node.region(), *values))


@translates("tosa.while_loop")
def _tosa_while(node: Node) -> Outputs:
    return _while(node, lambda values: [*node.inline_unnamed(node.region(), *values), *values])


def _applied(node: Node, key: str, extreme: str, operands: Values) -> tuple[SSAValue, Values]:
    """Return the least or the greatest result of a map, and the operands that it leaves over."""
    affine_map = node.attribute(key, kind=AffineMap)
    dims = operands[: affine_map.num_dims]
    results = [evaluated(node, index, dims, operands[len(dims) :]) for index in affine_map.results]
    return folded(node, extreme, results), operands[len(dims) + affine_map.num_symbols :]


@translates("affine.apply", "affine.min", "affine.max")
def _affine(node: Node) -> Outputs:
    return _applied(node, "map", "minimum" if node.op_type == "affine.min" else "maximum", node.inputs)[0]


@translates("affine.for")
def _affine_for(node: Node) -> Outputs:
    start, rest = _applied(node, "lowerBoundMap", "maximum", node.inputs)
    stop, initial = _applied(node, "upperBoundMap", "minimum", rest)
    return _counted_loop(node, start, stop, node.constant(node.integer("step")), initial)
