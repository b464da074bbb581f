"""Ops on sequences and on optional values."""

from symshape.importers.onnx.node import Node, Outputs, plain, translates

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


@translates("OptionalHasElement")
def optional_has_element(node: Node) -> Outputs:
    if (value := node.optional(0)) is None:
        return node.constant(False)
    return node.one("optional_has_element", value)
