"""`sort`, and the forms of `top_k`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.kit import Operand
from symshape.importers.mlir.node import Node, Outputs, translates
from symshape.importers.mlir.ops.stablehlo import bodies
from symshape.importers.mlir.ops.stablehlo.bodies import Values
from symshape.importers.mlir.ops.stablehlo.custom_calls import CUSTOM_CALLS, call_config
from symshape.importers.mlir.ops.stablehlo.elementwise import in_total_order
from symshape.importers.mlir.records import Block, Operation, Value
from symshape.ir.dtypes import FLOATS


class _Key(NamedTuple):
    value: Value
    """In the comparator, a function of the elements on one side."""
    descending: bool
    is_total: bool


def _totally_ordered(node: Node, x: SSAValue, dtype: str | None) -> SSAValue:
    return in_total_order(node, x, dtype) if dtype in FLOATS else x


def _operands_of(value: Value, name: str, body: Block) -> list[Value]:
    op = value.maker
    return op.operands if op and op in body.ops and op.name == name and len(op.operands) == 2 else []


def _key_of(test: Value, body: Block, written: Mapping[Value, str]) -> _Key | None:
    """Recognise `f(left) < f(right)`, with either side first and in either direction."""
    function = written[test].partition("(")[0]
    if not (sides := _operands_of(test, "stablehlo.compare", body)) or function.removeprefix("total") not in (
        "LT",
        "GT",
    ):
        return None
    for is_swapped, (left, right) in enumerate((sides, sides[::-1])):
        if "<" in written[left] and ">" not in written[left] and written[left].replace("<", ">") == written[right]:
            return _Key(left, function.endswith("GT") != is_swapped, function.startswith("total"))
    return None


def _keys_of(body: Block) -> list[_Key] | None:
    """Recognise a lexicographic order: `a < b or (a == b and REST)`."""
    written = bodies.formulas(body, [f"{'<>'[at % 2]}{at // 2}" for at in range(len(body.arguments))])
    keys = []
    (test,) = body.yielded
    while either := _operands_of(test, "stablehlo.or", body):
        key = _key_of(either[0], body, written)
        both = _operands_of(either[1], "stablehlo.and", body)
        if key is None or not both:
            return None
        _, _, sides = written[either[0]].partition("(")
        if written[both[0]] != f"{'total' * key.is_total}EQ({sides}":
            return None
        keys.append(key)
        test = both[1]
    last = _key_of(test, body, written)
    return None if last is None else [*keys, last]


def _part_for(body: Block, values: list[Value]) -> Block:
    """Return the body with only the ops that these values need, which it yields."""
    ops = [Operation("stablehlo.return", values)]
    needed = set(values)
    for op in reversed(body.ops):
        if not needed.isdisjoint(op.results):
            ops.append(op)
            needed.update(op.operands)
    return Block(body.arguments, ops[::-1])


def _ranks(node: Node, body: Block, xs: Values, axis: int) -> SSAValue:
    """Count the elements that come before each, by comparing all pairs."""
    lanes = [node.one("move_axis", x, source=axis, destination=-1) for x in xs]
    sides = [node.one("unsqueeze", lane, [side]) for lane in lanes for side in (-2, -1)]
    (is_before,) = bodies.applied(node, body, *node.add("broadcast_tensors", *sides))
    ranks = node.one("reduce_sum", node.one("cast", is_before, to="int64"), [-1])
    return node.one("move_axis", ranks, source=-1, destination=axis)


def _sorting_order(node: Node, body: Block, xs: Values, axis: int) -> SSAValue:
    """Stable sorts by each key, from the last to the first, give the lexicographic order."""
    keys = _keys_of(bodies.checked(body, 2 * len(xs), 1))
    if keys is None or not bodies.is_elementwise(node, body):
        return node.one("argsort", _ranks(node, body, xs, axis), axis=axis)
    part = _part_for(body, [key.value for key in keys])
    columns = node.inline_as_one(part, *(x for x in xs for _side in range(2)))
    order = None
    for key, given in reversed(list(zip(keys, columns, strict=True))):
        column = _totally_ordered(node, given, key.value.type.dtype) if key.is_total else given
        if order is not None:
            column = node.one("gather_elements", column, order, axis=axis)
        step = node.one("argsort", column, axis=axis, descending=key.descending)
        order = step if order is None else node.one("gather_elements", order, step, axis=axis)
    assert order is not None
    return order


@translates("stablehlo.sort")
def _sort(node: Node) -> Outputs:
    if not (xs := node.alike()):
        raise InputError("there must be something to sort")
    axis = node.integer("dimension", -1)
    order = _sorting_order(node, node.region(), xs, axis)
    return [node.one("gather_elements", x, order, axis=axis) for x in xs]


def _top(node: Node, k: Operand) -> Outputs:
    x = node.input(0)
    keys = _totally_ordered(node, x, node.dtype_of(0))
    _, indices = node.add("top_k", keys, node.one("reshape", k, [1]))
    return node.one("gather_elements", x, indices, axis=-1), node.one("cast", indices, to=node.result_dtype(1))


@translates("chlo.top_k")
def _top_k(node: Node) -> Outputs:
    return _top(node, node.integer("k"))


def _dynamic_top_k(node: Node) -> Outputs:
    return _top(node, node.one("cast", node.input(1), to="int64"))


def _approx_top_k(node: Node) -> Outputs:
    """The exact answer has any recall that may be asked for."""
    config = call_config(node)
    (callee,) = node.strings("called_computations")
    xs = node.alike(*range(len(node.op.results)))
    axis = config["reduction_dim"]
    if not config.get("aggregate_to_topk", True):
        k = node.constant(node.result_sizes()[axis] or node.unknown("without aggregation"))
    elif "top_k" in config:
        k = node.constant(config["top_k"])
    else:
        k = node.one("cast", node.input(2 * len(xs)), to="int64")
    order = _sorting_order(node, node.function(callee), xs, axis)
    order = node.one("gather", order, node.one("arange", 0, k, 1), axis=axis)
    return [node.one("gather_elements", x, order, axis=axis) for x in xs]


CUSTOM_CALLS["stablehlo.dynamic_top_k"] = _dynamic_top_k
CUSTOM_CALLS["ApproxTopK"] = _approx_top_k
CUSTOM_CALLS["stablehlo.dynamic_approx_top_k"] = _approx_top_k
