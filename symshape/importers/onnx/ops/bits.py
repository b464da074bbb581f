"""Ops that read a tensor's bits in another way."""

from symshape.errors import InputError
from symshape.importers.onnx.node import Node, Outputs, translates


@translates("BitCast")
def bit_cast(node: Node) -> Outputs:
    return node.one("bit_cast", node.input(0), dtype=node.dtype("to"))


@translates("Pack")
def pack(node: Node) -> Outputs:
    return node.one("pack", node.input(0), dtype=node.dtype("output_type", "uint8"), **_packing(node))


@translates("Unpack")
def unpack(node: Node) -> Outputs:
    return node.one("unpack", node.input(0), node.input(1), **_packing(node))


def _packing(node: Node) -> dict[str, int]:
    axis = node.integer("axis", -1)
    if (bits := node.integer("bits", None)) is None:
        return {"radix": node.integer("radix"), "group_size": node.integer("group_size"), "axis": axis}
    if "radix" in node.attributes or "group_size" in node.attributes:
        raise InputError("the attribute 'bits' excludes 'radix' and 'group_size'")
    if not 1 <= bits <= 8:
        raise InputError(f"a code must have from 1 to 8 bits, not {bits}")
    return {"radix": 2**bits, "axis": axis}
