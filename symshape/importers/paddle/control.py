"""A program's frame and control flow: inputs, weights, outputs, lists, tensor arrays, `if` and `while`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from xdsl.ir import SSAValue

from symshape.dims import MAX_SIZE
from symshape.errors import InputError
from symshape.importers.kit.emitter import payload_of
from symshape.importers.paddle.node import Outputs, plain, translates
from symshape.importers.paddle.translation import ProgramNode, as_tensors
from symshape.ir import Payload, Tensor
from symshape.ir.provenance import set_name

plain("array_to_tensor", "concat_from_sequence", "axis", new_axis="use_stack")


def _declared(node: ProgramNode) -> tuple[str, str, tuple[int, ...]]:
    """Return the name, dtype and dims of an input or a weight."""
    name = node.string("name")
    saved = node.op.results[0].type
    if saved.kind != "dense" or saved.dtype is None:
        raise InputError(f"{name!r} must be a dense tensor of a known dtype")
    return name, saved.dtype, saved.dims


@translates("data", "feed")
def _data(node: ProgramNode) -> Outputs:
    name, dtype, dims = _declared(node)
    shape = [node.translation.new_symbol(name, axis) if size < 0 else size for axis, size in enumerate(dims)]
    return node.emitter.input(name, Tensor(dtype, shape))


@translates("parameter")
def _parameter(node: ProgramNode) -> Outputs:
    name, dtype, dims = _declared(node)
    if any(size < 0 for size in dims):
        raise InputError(f"the weight {name!r} cannot have the dims {list(dims)}")
    if node.flag("persistable"):
        weight = node.emitter.constant(Payload(dtype, dims, partial(node.translation.weights.load, name)))
    else:  # scratch space that is not saved, such as the state of a recurrent layer's dropout
        weight = node.one("full", dims, node.constant(0, dtype))
    set_name(weight, name)
    return weight


@translates("fetch")
def _fetch(node: ProgramNode) -> Outputs:
    column = node.integer("col")
    outputs = node.translation.outputs
    if column in outputs:
        raise InputError(f"there are two outputs in place {column}")
    outputs[column] = node.one("identity", node.input(0))
    set_name(outputs[column], node.string("name"))
    return outputs[column]


@translates("builtin.combine")
def _combine(node: ProgramNode) -> Outputs:
    return [[node.input(position) for position in range(len(node.inputs))]]


@translates("builtin.split")
def _unpack(node: ProgramNode) -> Outputs:
    if len(items := node.input_list(0)) != len(node.outputs):
        raise InputError(f"it cannot unpack {len(items)} tensors into {len(node.outputs)}")
    return items


@translates("builtin.slice")
def _pick(node: ProgramNode) -> Outputs:
    return node.input_list(0)[node.integer("index")]


def _finish(node: ProgramNode, results: list[SSAValue], changed: list[int]) -> Outputs:
    """Take what follows the op's own results as the new contents of the values that its regions overwrote."""
    count = len(node.outputs)
    if len(results) != count + len(changed):
        raise InputError(f"it has {count} results, but its region yields {len(results) - len(changed)}")
    node.translation.overwrite(changed, results[count:])
    return results[:count]


@translates("if")
def _if(node: ProgramNode) -> Outputs:
    translation = node.translation
    changed = translation.changed_in(*node.op.blocks)
    current = list(map(translation.lookup, changed))
    then, otherwise = (partial(translation.run_block, block, (), changed, current) for block in node.op.blocks)
    return _finish(node, list(node.emitter.branch(node.input(0), then, otherwise)), changed)


@translates("while")
def _while(node: ProgramNode) -> Outputs:
    translation = node.translation
    (block,) = node.op.blocks
    changed = translation.changed_in(block)
    count = len(node.inputs) - 1
    initial = as_tensors([translation.lookup(value_id) for value_id in (*node.op.operands[1:], *changed)])

    def body(_index: SSAValue, *carried: SSAValue) -> list[SSAValue]:
        return translation.run_block(block, carried[:count], changed, carried[count:])

    def loop(carried: list[SSAValue]) -> Sequence[SSAValue]:
        return node.emitter.loop(node.constant(MAX_SIZE), node.input(0), carried, body)

    def loop_from_empty() -> Sequence[SSAValue]:
        empty = {at: node.one("full", [0] * len(block.arguments[at].type.dims), initial[at]) for at in unset}
        return loop([empty.get(at, value) for at, value in enumerate(initial)])

    if unset := [at for at in range(count) if _is_unset(node, at)]:
        return _finish(node, list(node.emitter.branch(node.input(0), loop_from_empty, lambda: initial)), changed)
    return _finish(node, list(loop(initial)), changed)


def _is_unset(node: ProgramNode, position: int) -> bool:
    """A variable that the body sets first starts as a scalar, whatever its rank, and stays one only without a trip."""
    argument = node.op.blocks[0].arguments[position]
    start = payload_of(node.input(1 + position))
    return bool(start and not start.shape and argument.type.dims) and argument.id not in node.translation.readers


@translates("assert")
def _assert(node: ProgramNode) -> Outputs:
    return node.add("demand", node.input(0), what="an assertion must hold")


@translates("create_array")
def _create_array(node: ProgramNode) -> Outputs:
    return node.one("sequence_of", dtype=node.dtype())


@translates("array_length")
def _array_length(node: ProgramNode) -> Outputs:
    return node.one("reshape", node.one("sequence_length", node.input(0)), [1])


@translates("array_read", "slice_array_dense")
def _array_read(node: ProgramNode) -> Outputs:
    return node.one("sequence_at", node.input(0), node.scalar(1, "int64"))


@translates("array_write")
def _array_write(node: ProgramNode) -> Outputs:
    array = node.input(0)
    item = node.input(1)
    position = node.scalar(2, "int64")

    def replace() -> list[SSAValue]:
        return [node.one("sequence_insert", node.one("sequence_erase", array, position), item, position)]

    def append() -> list[SSAValue]:
        return [node.one("sequence_insert", array, item, position)]

    return node.emitter.branch(node.one("less", position, node.one("sequence_length", array)), replace, append)
