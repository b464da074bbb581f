"""Mixtures of experts whose weights are quantised.

onnxruntime has two CPU kernels. The second takes the layouts that it shares with CUDA, and routes a little otherwise.
"""

from xdsl.ir import SSAValue

from symshape.dims import MAX_SIZE
from symshape.importers.onnx.composing import demand, expect, shaped_like, sizes
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, translates
from symshape.importers.onnx.ops.microsoft import experts
from symshape.importers.onnx.ops.microsoft.quantized_weights import looked_up, unpacked

_FLOAT4 = tuple(sign * magnitude for sign in (1, -1) for magnitude in (0, 0.5, 1, 1.5, 2, 3, 4, 6))
_FLOAT4_BLOCK_SIZES = {"fp4": 32, "nvfp4": 16}


def _bits(node: Node, layer: int) -> int:
    return node.integer(f"fc{layer + 1}_expert_weight_bits", node.integer("expert_weight_bits", 4))


def _is_integer(node: Node) -> bool:
    return node.string("quant_type", "int") == "int"


def _is_prepacked(node: Node) -> bool:
    return node.integer("weights_prepacked", -1) == 1


def _is_shared(node: Node) -> bool:
    return _is_prepacked(node) or _bits(node, 0) == 3


def _has_kernel(node: Node) -> bool:
    if node.has(8) or any(node.inputs[17:]) or not experts.has_kernel(node):
        return False
    if not _is_integer(node):
        return node.string("quant_type") in _FLOAT4_BLOCK_SIZES and _is_prepacked(node)
    return not _is_prepacked(node) or {_bits(node, 0), _bits(node, 1)} <= {2, 4}


def _from_tiles(node: Node, codes: SSAValue, bits: int) -> SSAValue:
    """Undo CUDA's packing, which interleaves a few rows in tiles of 64 codes, and transposes every 16 bytes."""
    rows = 16 // bits
    tile = [rows, 64]
    counts = node.one("shape_of", codes, start=1)
    demand(node, node.one("mod", counts, tile), "equal", 0, f"prepacked weights must fill tiles of {rows} by 64")
    shape = sizes(node, node.size(codes, 0), node.one("floor_div", counts, tile), rows, bits // 2, 8, 16 // bits)
    tiles = node.one("reshape", codes, shape)
    return shaped_like(node, node.one("transpose", tiles, perm=(0, 1, 3, 2, 4, 6, 5)), codes)


def _dequantized(node: Node, layer: int, codes: SSAValue) -> SSAValue:
    """There is a scale and a zero point for each row, or for each block of a row. The last block may be short."""
    bits = _bits(node, layer)
    scales = node.one("cast", node.input(3 + 3 * layer), to="float32")
    block_size = _FLOAT4_BLOCK_SIZES.get(node.string("quant_type", "int"), node.integer("block_size", 0))
    if block_size <= 0:
        block_size = MAX_SIZE
    blocks = node.one("neg", node.one("floor_div", node.size(codes, 2), -block_size))
    demand(node, node.one("shape_of", scales, start=2), "equal", blocks, "there must be a scale for each block")

    def per_block(given: SSAValue) -> SSAValue:
        grid = node.one("reshape", given, sizes(node, node.one("shape_of", given, end=2), -1))
        expect(node, {"weights: experts rows _": codes, "scales or zero points: experts rows _": grid})
        return node.one("expand", grid, sizes(node, blocks))

    if not _is_integer(node):
        steps = looked_up(node, codes, _FLOAT4)
        return node.one("dequantize", steps, per_block(scales), axis=2, block_size=block_size)
    if _is_prepacked(node):
        codes = _from_tiles(node, codes, bits)
    if zeros := node.optional(11 + layer):
        zeros = node.one("unpack", zeros, node.size(scales, -1), radix=2**bits)
        expect(node, {"scales: *all": scales, "zero points: *all": zeros})
        zeros = per_block(zeros)
    else:
        zeros = node.constant(2 ** (bits - 1), "uint8")
    return node.one("dequantize", codes, per_block(scales), zeros, axis=2, block_size=block_size)


def _layer(node: Node, layer: int, codes: SSAValue) -> experts.Layer:
    weights = _dequantized(node, layer, codes)
    if not _is_integer(node) and (per_expert := node.optional(15 + layer)):
        expect(node, {"weights: experts _ _": codes, "global scales: experts": per_expert})
        weights = node.one("mul", weights, node.one("unsqueeze", per_expert, [1, 2]))
    return experts.Layer(node.one("cast_like", weights, node.input(0)), node.optional(4 + 3 * layer))


def _routed(node: Node) -> tuple[SSAValue, SSAValue]:
    normalize = node.flag("normalize_routing_weights")
    shares, chosen = experts.routed(node, normalize=normalize or not _is_shared(node))
    if (given := node.optional(14)) is None:
        return shares, chosen
    expect(node, {"router's scores: *all": node.input(1), "router's weights: *all": given})
    shares = node.one("gather_elements", given, chosen, axis=1)
    if _is_shared(node):
        return shares, chosen
    if normalize:
        shares = node.one("div", shares, node.one("reduce_sum", shares, [1], keepdims=True))
    # An expert is skipped unless its share is above 0.
    return node.one("where", node.one("greater", shares, 0), shares, 0), chosen


@translates("QMoE", domain=MICROSOFT)
def quantized_mixture_of_experts(node: Node) -> Outputs:
    experts.check_routing(node, node.input(2), node.input(5))
    if not _has_kernel(node):
        return experts.shape_only(node)
    demand(
        node, node.count_axes(node.input(3)), "equal", node.count_axes(node.input(6)), "both scales must have one rank"
    )
    first = unpacked(node, node.input(2), _bits(node, 0))
    second = unpacked(node, node.input(5), _bits(node, 1))
    first, second = experts.as_matrices(node, first, second, may_mix=_is_shared(node))
    return experts.mixed(node, _layer(node, 0, first), _layer(node, 1, second), *_routed(node))
