"""Ops on sequences and on optional values."""

from xdsl.ir import SSAValue

from symshape.importers.onnx.node import Node, Outputs, plain, translates
from symshape.importers.onnx.ops.control_flow import repeat, subgraph

plain("SequenceConstruct", "sequence_of")
plain("SequenceLength", "sequence_length")
plain("SequenceAt", "sequence_at")
plain("SequenceInsert", "sequence_insert")
plain("SequenceErase", "sequence_erase")
plain("SplitToSequence", "split_to_sequence", "axis", keep_axis="keepdims")
plain("Optional", "optional_of", element="type")
plain("OptionalGetElement", "optional_get_element")


@translates("SequenceEmpty")
def sequence_empty(node: Node) -> Outputs:
    return node.one("sequence_of", dtype=node.dtype("dtype", "float32"))


@translates("ConcatFromSequence")
def concat_from_sequence(node: Node) -> Outputs:
    return node.one("concat_from_sequence", node.input(0), axis=node.integer("axis"), new_axis=node.flag("new_axis"))


@translates("SequenceMap")
def sequence_map(node: Node) -> Outputs:
    body = subgraph(node, "body", outputs_at_least=1)
    mapped, *others = (node.input(position) for position in range(len(node.inputs) or 1))

    def append_results(index: SSAValue, *sequences: SSAValue) -> list[SSAValue]:
        items = [node.one("mapped_item", other, index, mapped) for other in others]
        results = body(node.one("sequence_at", mapped, index), *items)
        return [node.one("sequence_insert", *pair) for pair in zip(sequences, results, strict=True)]

    empty = [node.one("sequence_of") for _ in body.proto.output]
    return repeat(node, node.one("sequence_length", mapped), empty, append_results)


@translates("OptionalHasElement")
def optional_has_element(node: Node) -> Outputs:
    if (value := node.optional(0)) is None:
        return node.constant(False)
    return node.one("optional_has_element", value)
