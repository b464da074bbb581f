"""The higher-order ops, whose arguments have no names."""

from collections.abc import Sequence
from typing import Any

from symshape.dims import MAX_SIZE
from symshape.errors import InputError
from symshape.importers.kit import Outputs
from symshape.importers.torch.graphs import Subgraph
from symshape.importers.torch.node import TRANSLATORS, Node, Value


def _graph(given: Any) -> Subgraph:
    if not isinstance(given, Subgraph):
        raise InputError("one of its arguments must be a graph")
    return given


@TRANSLATORS.translates("higher_order.cond")
def _cond(node: Node) -> Outputs:
    predicate, then, otherwise, operands = node.inputs
    if len(_graph(then).graph.outputs) != len(_graph(otherwise).graph.outputs):
        raise InputError("its branches must have as many outputs")
    return node.emitter.branch(
        node.cast(predicate, "bool"),
        lambda: then.in_region("then", operands),
        lambda: otherwise.in_region("else", operands),
    )


@TRANSLATORS.translates("higher_order.while_loop")
def _while_loop(node: Node) -> Outputs:
    test, body, initial, extra = node.inputs

    def goes_on(carried: Sequence[Any]) -> Value:
        (condition,) = _graph(test).in_region("test", [*carried, *extra])
        return condition

    def iteration(_index: Value, *carried: Value) -> list[Value]:
        following = _graph(body).in_region("body", [*carried, *extra])
        return [goes_on(following), *following]

    first = list(map(node.as_value, initial))
    return node.emitter.loop(node.constant(MAX_SIZE), goes_on(first), first, iteration)


@TRANSLATORS.translates("higher_order.scan", "higher_order.map_impl")
def _scan(node: Node) -> Outputs:
    if node.op_type == "higher_order.scan":
        body, initial, sequences, extra = node.inputs
    else:
        body, sequences, extra = node.inputs
        initial = []
    length, *others = (node.size(x, 0) for x in sequences)
    node.require_filled(length, "a sequence")
    for other in others:
        node.require(other, "equal", length, "the sequences must be equally long")
    always = node.constant(True)

    def iteration(index: Value, *carried: Value) -> list[Value]:
        items = [node.one("gather", x, index) for x in sequences]
        results = _graph(body).in_region("body", [*carried, *items, *extra])
        if len(results) < len(carried):
            raise InputError("its body must give each carried value")
        return [always, *results]

    return node.emitter.loop(length, always, list(map(node.as_value, initial)), iteration)


@TRANSLATORS.translates("higher_order.wrap_with_set_grad_enabled")
def _with_gradients(node: Node) -> Outputs:
    _, body, *operands = node.inputs
    node.forwards = True
    return _graph(body).inline("no_grad", operands)


@TRANSLATORS.translates("higher_order.wrap_with_autocast")
def _with_autocast(node: Node) -> Outputs:
    _, _, enabled, _, body, *operands = node.inputs
    node.forwards = True
    return _graph(body).inline("autocast", operands, autocasts=bool(enabled))
