"""If, Loop and Scan, which become `sym.if` and `sym.loop`."""

from collections.abc import Callable, Sequence
from functools import partial

from xdsl.ir import SSAValue

from symshape.dims import MAX_SIZE
from symshape.errors import InputError
from symshape.importers.onnx.graphs import Subgraph
from symshape.importers.onnx.node import Node, translates

Values = Sequence[SSAValue]


def subgraph(node: Node, name: str, *, outputs_at_least: int = 0) -> Subgraph:
    graph: Subgraph = node.attribute(name, kind=Subgraph)
    if len(graph.proto.output) < outputs_at_least:
        raise InputError(f"its {name} has {len(graph.proto.output)} outputs, but needs {outputs_at_least} or more")
    return graph


def repeat(node: Node, count: SSAValue, carried: Values, body: Callable[..., Values]) -> Values:
    """Run `body(index, *carried)` a given number of times. It returns the next carried values, then those to stack."""
    always = node.constant(True)
    return node.emitter.loop(count, always, carried, lambda *values: [always, *body(*values)])


@translates("If")
def branch(node: Node) -> Values:
    then = subgraph(node, "then_branch")
    otherwise = subgraph(node, "else_branch")
    if len(then.proto.output) != len(otherwise.proto.output):
        raise InputError(f"its branches have {len(then.proto.output)} and {len(otherwise.proto.output)} outputs")
    return node.emitter.branch(node.input(0), then, otherwise)


@translates("Loop")
def loop(node: Node) -> Values:
    carried = [node.input(position) for position in range(2, len(node.inputs))]
    body = subgraph(node, "body", outputs_at_least=1 + len(carried))

    def iteration(index: SSAValue, *values: SSAValue) -> Values:
        counters = [index, node.constant(True)]
        for position, declared in enumerate(body.proto.input[:2]):
            if len(declared.type.tensor_type.shape.dim) == 1:
                counters[position] = node.one("unsqueeze", counters[position], [0])
        return body(*counters, *values)

    # Without a first condition the specification ignores the body's, but runtimes stop on it all the same.
    limit = node.optional(0) or node.constant(MAX_SIZE)
    condition = node.optional(1) or node.constant(True)
    return node.emitter.loop(limit, condition, carried, iteration)


def _scan_operands(node: Node, first: int) -> tuple[Subgraph, Values, Values]:
    """Return the body, the initial states and the scanned inputs."""
    operands = [node.input(position) for position in range(first, len(node.inputs))]
    if not 0 < (scanned := node.integer("num_scan_inputs")) <= len(operands):
        raise InputError(f"num_scan_inputs is {scanned}, but there are {len(operands)} inputs")
    states = operands[:-scanned]
    return subgraph(node, "body", outputs_at_least=len(states)), states, operands[-scanned:]


@translates("Scan", since=9)
def scan(node: Node) -> Values:
    body, states, inputs = _scan_operands(node, 0)
    scanned = len(inputs)
    axes = _per_value(node, "scan_input_axes", scanned)
    length = _common_size(node, inputs, axes, "the scanned axes must be equally long")
    node.add("runtime_needs", node.one("greater", length, 0), refused="to scan an empty axis")
    items = partial(_items, node, inputs, axes, _per_value(node, "scan_input_directions", scanned), length)
    results = repeat(node, length, states, lambda index, *values: body(*values, *items(index)))
    stacks = list(results[len(states) :])
    for position, backward in enumerate(_per_value(node, "scan_output_directions", len(stacks))):
        if backward:
            stacks[position] = node.one("flip", stacks[position], axes=(0,))
    for position, axis in enumerate(_per_value(node, "scan_output_axes", len(stacks))):
        if axis:
            stacks[position] = node.one("move_axis", stacks[position], source=0, destination=axis)
    return [*results[: len(states)], *stacks]


@translates("Scan")
def batched_scan(node: Node) -> Values:
    """Opset 8 scans each row of a batch. A short row keeps its last states, and what it stacks after is undefined."""
    body, states, inputs = _scan_operands(node, 1)
    lengths = node.optional(0)
    zeros = (0,) * len(inputs)
    batched = [*states, *inputs, *([lengths] if lengths else [])]
    rows = _common_size(node, batched, [0] * len(batched), "the batch sizes must be equal")
    longest = _common_size(node, inputs, [1] * len(inputs), "the scanned axes must be equally long")
    directions = _per_value(node, "directions", len(inputs))

    def scan_row(row: SSAValue) -> Values:
        initial, sequences = ([node.one("gather", x, row) for x in group] for group in (states, inputs))
        length = node.one("gather", lengths, row) if lengths else longest

        def step(index: SSAValue, *old: SSAValue) -> Values:
            results = body(*old, *_items(node, sequences, zeros, directions, length, index))
            if lengths:
                running = node.one("less", index, length)
                results[: len(old)] = [node.one("where", running, *pair) for pair in zip(results, old, strict=False)]
            return results

        return repeat(node, longest, initial, step)

    return repeat(node, rows, (), scan_row)


def _per_value(node: Node, name: str, count: int) -> tuple[int, ...]:
    if len(given := node.integers(name, (0,) * count)) != count:
        raise InputError(f"{name} must have {count} entries, not {len(given)}")
    return given


def _common_size(node: Node, values: Values, axes: Sequence[int], what: str) -> SSAValue:
    first, *others = map(node.size, values, axes)
    for other in others:
        node.add("demand", node.one("equal", first, other), what=what)
    return first


def _items(
    node: Node, inputs: Values, axes: Sequence[int], directions: Sequence[int], length: SSAValue, index: SSAValue
) -> Values:
    """Return each input's slice for this iteration."""
    from_end = node.one("sub", node.one("sub", length, 1), index) if any(directions) else index
    return [
        node.one("gather", x, from_end if backward else index, axis=axis)
        for x, axis, backward in zip(inputs, axes, directions, strict=True)
    ]
