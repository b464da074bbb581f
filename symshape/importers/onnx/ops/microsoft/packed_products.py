"""Products of floats and a matrix whose codes are packed into bytes."""

from typing import NamedTuple

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.kit.emitter import payload_of
from symshape.importers.onnx.composing import demand, expect, plus_per_column, sizes, without_kernel
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, translates
from symshape.importers.onnx.ops.microsoft.quantized_weights import looked_up, unpacked

_UNCHECKED = "the weights and their scales must have the sizes that their packing gives"
_packed_otherwise = without_kernel(
    f"{MICROSOFT}.MatMulNBits with prepacked weights, or not of 2, 4 or 8 bits", _UNCHECKED
)
_in_small_floats = without_kernel(f"{MICROSOFT}.MatMulBlockQuantized ops", _UNCHECKED)

_FP4 = tuple(sign * magnitude / 12 for sign in (1, -1) for magnitude in (0, 0.0625, 8, 12, 4, 6, 2, 3))
_NF4 = (
    -1.0, -0.6961928, -0.52507305, -0.3949175, -0.28444138, -0.18477343, -0.091050036, 0.0,
    0.0795803, 0.1609302, 0.2461123, 0.33791524, 0.44070983, 0.562617, 0.72295684, 1.0,
)  # fmt: skip
_CODE_BOOKS = {0: _FP4, 1: _NF4}
"""What each code stands for in bitsandbytes' two formats."""


class PackedMatrix(NamedTuple):
    """A matrix whose columns are quantised in blocks. Only an adapter has sizes that are not attributes."""

    weight: SSAValue
    scales: SSAValue
    inner: SSAValue | int
    columns: SSAValue | int
    bits: int
    block_size: int
    zeros: SSAValue | None = None
    groups: SSAValue | None = None
    """For each row, the block whose scale and zero point it takes, if that is not its own."""


def _zeros(node: Node, x: SSAValue, inner: SSAValue | int, columns: SSAValue | int) -> SSAValue:
    """Return the product with a matrix of zeros."""
    demand(node, node.size(x, -1), "equal", inner, "the inner sizes must be equal")
    return node.one("full", sizes(node, node.one("shape_of", x, end=-1), columns), node.constant_like(0, x))


def packed_product(node: Node, x: SSAValue, matrix: PackedMatrix) -> SSAValue:
    """A weight with 0 for any of its sizes stands for zeros. That is how an adapter is switched off."""
    weight, _, inner, columns, bits, block_size, *_ = matrix
    if block_size <= 0 or any(isinstance(size, int) and size < 0 for size in (inner, columns)):
        raise InputError("block_size must be above 0, and no size can be negative")
    block_bytes = block_size * bits // 8
    payload = payload_of(weight)
    if payload and all(payload.shape) and isinstance(inner, int) and isinstance(columns, int):
        expect(node, {f"weight: {columns} {-(-inner // block_size)} {block_bytes}": weight})
        return _product(node, x, matrix)
    expect(node, {"weight: _ _ _": weight})
    blocks = node.one("floor_div", node.one("add", inner, block_size - 1), block_size)
    needed = sizes(node, columns, blocks, block_bytes)
    given = node.one("shape_of", weight)
    fits = node.one("logical_or", node.one("equal", given, needed), node.one("equal", given, 0))
    node.add("demand", fits, what="the weight's axes must count the columns, their blocks and a block's bytes")
    zeros = _zeros(node, x, inner, columns)
    is_there = node.one("greater", node.one("element_count", weight), 0)
    return node.emitter.branch(is_there, lambda: [_product(node, x, matrix)], lambda: [zeros])[0]


def _product(node: Node, x: SSAValue, matrix: PackedMatrix) -> SSAValue:
    weight, scales, inner, columns, bits, block_size, zeros, groups = matrix
    for parameter in filter(None, (scales, zeros)):
        leading = node.one("shape_of", parameter, end=-1)
        demand(node, leading, "equal", columns, "scales and zero points must be flat, or have a row for each column")
    if groups is not None or not isinstance(inner, int) or not isinstance(columns, int):
        return node.one("matmul", x, node.one("transpose", _dequantized(node, matrix)))
    packing = {"inner": inner, "columns": columns, "bits": bits, "block_size": block_size}
    return node.one("matmul_packed", x, weight, scales, zeros, **packing)


def _dequantized(node: Node, matrix: PackedMatrix) -> SSAValue:
    """Return the matrix's transpose, in the cases that `sym.matmul_packed` does not cover."""
    weight, scales, inner, columns, bits, block_size, zeros, groups = matrix
    codes = node.one("flatten", unpacked(node, weight, bits), start=1)
    blocks = node.size(weight, 1)
    if groups is None:
        groups = node.one("floor_div", node.one("arange", 0, inner, 1), block_size)
    expect(node, {"groups: _": groups})
    is_listed = node.one("equal", node.size(groups, 0), sizes(node, inner, node.size(codes, 1)))
    node.add("demand", node.one("reduce_any", is_listed), what="each row must have a group, with or without padding")

    def for_each_row(per_block: SSAValue) -> SSAValue:
        table = node.one("cast_like", node.one("reshape", per_block, sizes(node, columns, blocks)), scales)
        node.add("demand_indices", table, groups, axis=1)
        return node.one("gather", table, node.one("slice", groups, [0], sizes(node, inner)), axis=1)

    if zeros is not None and node.dtype_of(3) == "uint8":  # only MatMulNBits has zero points
        zeros = node.one("unpack", node.one("reshape", zeros, sizes(node, columns, -1)), blocks, radix=2**bits)
    codes = node.one("cast_like", node.one("slice", codes, [0], sizes(node, inner), [1]), scales)
    steps = node.one("sub", codes, 2 ** (bits - 1) if zeros is None else for_each_row(zeros))
    return node.one("mul", steps, for_each_row(scales))


@translates("MatMulNBits", domain=MICROSOFT)
def matmul_n_bits(node: Node) -> Outputs:
    x, weight, scales = map(node.input, range(3))
    zeros, groups, bias = node.padded(6)[3:]
    inner, columns = map(node.integer, "KN")
    bits = node.integer("bits", 4)
    if node.flag("weight_prepacked") or bits not in (2, 4, 8):
        return plus_per_column(node, _packed_otherwise(node, _zeros(node, x, inner, columns)), bias)
    matrix = PackedMatrix(weight, scales, inner, columns, bits, node.integer("block_size"), zeros, groups)
    return plus_per_column(node, packed_product(node, x, matrix), bias)


@translates("MatMulBlockQuantizedFp4Weight", "MatMulBlockQuantizedFp8Weight", domain=MICROSOFT, lowers=False)
def matmul_small_floats(node: Node) -> Outputs:
    is_packed = "Fp4" in node.op_type
    weight = node.input(1)
    expect(node, {"weight: columns _": weight, "scales: columns _": node.input(2)})
    inner = node.one("mul", node.size(weight, 1), 2 if is_packed else 1)
    product = _in_small_floats(node, _zeros(node, node.input(0), inner, node.size(weight, 0)))
    bias = node.optional(5 if is_packed else 4)
    return plus_per_column(node, product, bias and node.one("flatten", bias))


@translates("MatMulBnb4", domain=MICROSOFT)
def matmul_bnb4(node: Node) -> Outputs:
    """The blocks run through the whole flat matrix, and the first of two codes is in a byte's high bits."""
    x, weight, scales = map(node.input, range(3))
    inner, columns = map(node.integer, "KN")
    block_size = node.integer("block_size")
    count = inner * columns

    def first(needed: int, operand: SSAValue, what: str) -> SSAValue:
        demand(node, node.one("element_count", operand), "greater_equal", needed, f"there must be {needed} {what}")
        return node.one("slice", node.one("reshape", operand, [-1]), [0], [needed])

    pairs = unpacked(node, node.one("unsqueeze", first(-(-count // 2), weight, "bytes"), [1]), 4)
    codes = first(count, node.one("flip", pairs, axes=(1,)), "codes")
    values = looked_up(node, codes, _CODE_BOOKS[node.integer("quant_type")])
    scales = first(-(-count // block_size), scales, "scales")
    values = node.one("dequantize", values, scales, axis=0, block_size=block_size)
    matrix = node.one("reshape", values, [columns, inner])
    return node.one("matmul", x, node.one("transpose", matrix) if node.flag("transB", True) else matrix)
