"""A program's frame and control flow: inputs, weights, outputs, lists, tensor arrays, `if` and `while`."""

from __future__ import annotations

from functools import partial

from xdsl.ir import SSAValue

from symshape.dims import MAX_SIZE
from symshape.errors import InputError
from symshape.importers.paddle.node import Node, Results, translates
from symshape.importers.paddle.translation import as_tensors
from symshape.ir import Payload, Tensor
from symshape.ir.provenance import set_name


def _declared(node: Node) -> tuple[str, str, tuple[int, ...]]:
    """Return the name, dtype and dims of an input or a weight."""
    name, saved = node.attribute("name", str), node.op.results[0].type
    if saved.kind != "dense" or saved.dtype is None:
        raise InputError(f"{name!r} must be a dense tensor of a known dtype")
    return name, saved.dtype, saved.dims


@translates("data", "feed")
def _data(node: Node) -> Results:
    name, dtype, dims = _declared(node)
    shape = [node.translation.new_symbol(name, axis) if size < 0 else size for axis, size in enumerate(dims)]
    return node.builder.input(name, Tensor(dtype, shape))


@translates("parameter")
def _parameter(node: Node) -> Results:
    name, dtype, dims = _declared(node)
    if any(size < 0 for size in dims):
        raise InputError(f"the weight {name!r} cannot have the dims {list(dims)}")
    if node.flag("persistable"):
        weight = node.builder.constant(Payload(dtype, dims, partial(node.translation.weights.load, name)))
    else:  # scratch space that is not saved, such as the state of a recurrent layer's dropout
        weight = node.emit("full", dims, node.constant(0, dtype))
    set_name(weight, name)
    return weight


@translates("fetch")
def _fetch(node: Node) -> Results:
    column, outputs = node.attribute("col", int), node.translation.outputs
    if column in outputs:
        raise InputError(f"there are two outputs in place {column}")
    outputs[column] = node.emit("identity", node[0])
    set_name(outputs[column], node.attribute("name", str))
    return outputs[column]


@translates("builtin.combine")
def _combine(node: Node) -> Results:
    return [[node[position] for position in range(len(node.op.operands))]]


@translates("builtin.split")
def _unpack(node: Node) -> Results:
    if len(items := node.tensors(0)) != len(node.op.results):
        raise InputError(f"it cannot unpack {len(items)} tensors into {len(node.op.results)}")
    return items


@translates("builtin.slice")
def _pick(node: Node) -> Results:
    return node.tensors(0)[node.attribute("index", int)]


def _finish(node: Node, results: list[SSAValue], changed: list[int]) -> Results:
    """Take what follows the op's own results as the new contents of the values that its regions overwrote."""
    count = len(node.op.results)
    if len(results) != count + len(changed):
        raise InputError(f"it has {count} results, but its region yields {len(results) - len(changed)}")
    node.translation.overwrite(changed, results[count:])
    return results[:count]


@translates("if")
def _if(node: Node) -> Results:
    translation = node.translation
    changed = translation.changed_in(*node.op.blocks)
    current = list(map(translation.lookup, changed))
    then, otherwise = (partial(translation.run_block, block, (), changed, current) for block in node.op.blocks)
    return _finish(node, list(node.builder.branch(node[0], then, otherwise)), changed)


@translates("while")
def _while(node: Node) -> Results:
    translation, (block,) = node.translation, node.op.blocks
    changed, count = translation.changed_in(block), len(node.op.operands) - 1
    initial = as_tensors([translation.lookup(value_id) for value_id in (*node.op.operands[1:], *changed)])

    def body(_index: SSAValue, *carried: SSAValue) -> list[SSAValue]:
        return translation.run_block(block, carried[:count], changed, carried[count:])

    return _finish(node, list(node.builder.loop(node.number(MAX_SIZE), node[0], initial, body)), changed)


@translates("assert")
def _assert(node: Node) -> Results:
    return node.emit_all("demand", node[0], what="an assertion must hold")


@translates("create_array")
def _create_array(node: Node) -> Results:
    return node.emit("sequence_of", dtype=node.dtype)


@translates("array_length")
def _array_length(node: Node) -> Results:
    return node.emit("reshape", node.emit("sequence_length", node[0]), [1])


@translates("array_read", "slice_array_dense")
def _array_read(node: Node) -> Results:
    return node.emit("sequence_at", node[0], node.scalar(1, "int64"))


@translates("array_write")
def _array_write(node: Node) -> Results:
    array, item, position = node[0], node[1], node.scalar(2, "int64")

    def replace() -> list[SSAValue]:
        return [node.emit("sequence_insert", node.emit("sequence_erase", array, position), item, position)]

    def append() -> list[SSAValue]:
        return [node.emit("sequence_insert", array, item, position)]

    return node.builder.branch(node.emit("less", position, node.emit("sequence_length", array)), replace, append)


@translates("array_to_tensor")
def _array_to_tensor(node: Node) -> Results:
    axis, stacks = node.attribute("axis", int), node.flag("use_stack")
    return node.emit("concat_from_sequence", node[0], axis=axis, new_axis=stacks)
