"""Several `MatMulNBits` in one node, as the optimiser fuses them for WebGPU."""

from xdsl.ir import SSAValue

from symshape.importers.onnx.composing import expect, plus, plus_per_column
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, translates
from symshape.importers.onnx.ops.microsoft.packed_products import PackedMatrix, packed_product


def _with_skip(node: Node) -> SSAValue:
    x = node.input(0)
    skip = node.optional(1)
    expect(node, {"input: *rows hidden": x, "skip: *rows|1 hidden": skip})
    return plus(node, x, skip)


def _normalized(node: Node, total: SSAValue, epsilon: float) -> SSAValue:
    if (scale := node.optional(2)) is None:
        return total
    expect(node, {"input: *_ hidden": total, "scale: hidden": scale})
    return node.one("rms_norm", total, scale, epsilon=node.number("epsilon", epsilon))


def _projected(node: Node, x: SSAValue, position: int, columns: str) -> SSAValue:
    """Multiply by the weight at a position, which its scales follow. `columns` names an attribute."""
    weight, scales = map(node.input, (position, position + 1))
    bits = node.integer("bits", 4)
    block_size = node.integer("block_size", 32)
    matrix = PackedMatrix(weight, scales, node.integer("K"), node.integer(columns), bits, block_size)
    return packed_product(node, x, matrix)


def _dense(node: Node, x: SSAValue, position: int, columns: str) -> SSAValue:
    return plus_per_column(node, _projected(node, x, position, columns), node.optional(position + 2))


@translates("MatMulNBitsQkv", domain=MICROSOFT)
def query_key_value(node: Node) -> Outputs:
    total = _with_skip(node)
    x = _normalized(node, total, 1e-6)
    return [_dense(node, x, 3, "Nq"), _dense(node, x, 6, "Nkv"), _dense(node, x, 9, "Nkv"), total]


@translates("MatMulNBitsMlp", domain=MICROSOFT)
def gated_layer(node: Node) -> Outputs:
    total = _with_skip(node)
    x = _normalized(node, total, 1e-5)
    if (activation := node.string("activation")) != "silu":
        node.unknown(f"with the activation {activation}")
    return [node.one("swiglu", _dense(node, x, 3, "N"), _dense(node, x, 6, "N")), total]


@translates("MatMulNBitsQLoRA", domain=MICROSOFT)
def with_adapter(node: Node) -> Outputs:
    x = node.input(0)
    down, down_scales, up, up_scales = map(node.input, range(3, 7))
    expect(node, {"scales down: _ _": down_scales, "scales up: _ _": up_scales})
    width = node.size(down_scales, 0)
    bits = node.integer("lora_bits", 8)
    block_size = node.integer("lora_block_size", 32)
    narrow = packed_product(node, x, PackedMatrix(down, down_scales, node.integer("K"), width, bits, block_size))
    change = packed_product(node, narrow, PackedMatrix(up, up_scales, width, node.integer("N"), bits, block_size))
    return node.one("add", _projected(node, x, 1, "N"), change)
