"""Ops on floats whose weights are quantised."""

from xdsl.ir import SSAValue

from symshape.dims import MAX_SIZE
from symshape.errors import InputError
from symshape.importers.onnx.composing import as_standard, demand, expect, plus, shaped_like, sizes, without_kernel
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, translates

_UNCHECKED = "the weights and their scales must have the sizes that their packing gives"
_regrouped = without_kernel(f"{MICROSOFT}.MatMulNBits with g_idx")
_packed_otherwise = without_kernel(
    f"{MICROSOFT}.MatMulNBits with prepacked weights, or not of 2, 4 or 8 bits", _UNCHECKED
)
_in_small_floats = without_kernel(f"{MICROSOFT}.MatMulBlockQuantized ops", _UNCHECKED)
_by_code_book = without_kernel(f"{MICROSOFT}.MatMulBnb4", _UNCHECKED)
_rounding_states = without_kernel(f"{MICROSOFT}.DynamicQuantizeLSTM")


def _product_shape(node: Node, inner: SSAValue | int, columns: SSAValue | int) -> SSAValue:
    """Return a stand-in for the product of the first input and a matrix."""
    x = node.input(0)
    demand(node, node.size(x, -1), "equal", inner, "the inner sizes must be equal")
    shape = node.one("concat", node.one("shape_of", x, end=-1), node.one("reshape", columns, [1]))
    return node.one("full", shape, node.constant_like(0, x))


def _plus_per_column(node: Node, product: SSAValue, bias: SSAValue | None) -> SSAValue:
    if bias is not None:
        bias = node.one("flatten", bias)
        expect(node, {"product: *_ columns": product, "bias: columns": bias})
    return plus(node, product, bias)


@translates("MatMulNBits", domain=MICROSOFT)
def matmul_n_bits(node: Node) -> Outputs:
    x, weight, scales, zeros, groups, bias = node.padded(6)
    matrix = {"inner": node.integer("K"), "columns": node.integer("N")}
    bits = node.integer("bits", 4)
    if node.flag("weight_prepacked") or bits not in (2, 4, 8):
        return _plus_per_column(node, _packed_otherwise(node, _product_shape(node, **matrix)), bias)
    block_size = node.integer("block_size")
    product = node.one("matmul_packed", x, weight, scales, zeros, bits=bits, block_size=block_size, **matrix)
    return _plus_per_column(node, product if groups is None else _regrouped(node, product), bias)


@translates("MatMulBlockQuantizedFp4Weight", "MatMulBlockQuantizedFp8Weight", domain=MICROSOFT, lowers=False)
def matmul_small_floats(node: Node) -> Outputs:
    is_packed = "Fp4" in node.op_type
    weight = node.input(1)
    expect(node, {"weight: columns _": weight, "scales: columns _": node.input(2)})
    inner = node.one("mul", node.size(weight, 1), 2 if is_packed else 1)
    product = _in_small_floats(node, _product_shape(node, inner, node.size(weight, 0)))
    return _plus_per_column(node, product, node.optional(5 if is_packed else 4))


@translates("MatMulBnb4", domain=MICROSOFT, lowers=False)
def matmul_bnb4(node: Node) -> Outputs:
    inner, columns = map(node.integer, "KN" if node.flag("transB", True) else "NK")
    return _by_code_book(node, _product_shape(node, inner, columns))


def scaled_product(node: Node, sums: SSAValue, x_scale: SSAValue, y_scale: SSAValue) -> SSAValue:
    """A scale of one element adds no axis, not even to a scalar."""
    scale = node.one("mul", node.one("cast", x_scale, to="float32"), node.one("cast", y_scale, to="float32"))
    product = node.one("mul", node.one("cast", sums, to="float32"), scale)
    return shaped_like(node, node.one("cast_like", product, y_scale), sums)


@translates("MatMulIntegerToFloat", domain=MICROSOFT)
def matmul_integer_to_float(node: Node) -> Outputs:
    sums = node.one("matmul_integer", node.input(0), node.input(1), node.optional(4), node.optional(5))
    return _plus_per_column(node, scaled_product(node, sums, node.input(2), node.input(3)), node.optional(6))


@translates("DynamicQuantizeMatMul", domain=MICROSOFT)
def dynamic_quantize_matmul(node: Node) -> Outputs:
    x, scale, zero = node.add("dynamic_quantize", node.input(0))
    sums = node.one("matmul_integer", x, node.input(1), zero, node.optional(3))
    return _plus_per_column(node, scaled_product(node, sums, scale, node.input(2)), node.optional(4))


@translates("MatMulInteger16", domain=MICROSOFT)
def matmul_integer16(node: Node) -> Outputs:
    dtype = "uint32" if node.dtype_of(1) == "uint16" and node.dtype_of(0) == "uint16" else "int32"
    return node.one("matmul", *(node.one("cast", node.input(position), to=dtype) for position in range(2)))


@translates("DynamicQuantizeLSTM", domain=MICROSOFT, lowers=False)
def dynamic_quantize_lstm(node: Node) -> Outputs:
    """It rounds the state to 8 bits at each step, which `sym.lstm` does not."""
    x = _rounding_states(node, node.input(0))
    weights = [node.one("transpose_matrices", node.one("cast_like", node.input(position), x)) for position in (1, 2)]
    return as_standard(node, "LSTM", x, *weights, *map(node.optional, range(3, 8)))


def unpacked(node: Node, packed: SSAValue, bits: int) -> SSAValue:
    """Return the codes in the bytes of the last axis, from the low bits up."""
    if bits not in (2, 4, 8):
        raise InputError(f"a code must have 2, 4 or 8 bits, not {bits}")
    shifts = node.constant(list(range(0, 8, bits)), "uint8")
    shifted = node.one("shift_right", node.one("unsqueeze", packed, [-1]), shifts)
    return node.one("flatten", node.one("bitwise_and", shifted, 2**bits - 1), start=-2)


@translates("GatherBlockQuantized", domain=MICROSOFT)
def gather_block_quantized(node: Node) -> Outputs:
    """Only the slices that are taken are dequantised. An index that is out of range gives zeros."""
    rank = node.rank_of(0)
    # Counted from the end, the later axes keep their numbers whatever the rank of the indices.
    axis = range(-rank, 0)[node.integer("gather_axis", 0)]
    blocked = range(-rank, 0)[node.integer("quantize_axis", 1)]
    data = node.input(0)
    scales = node.input(2)
    zeros = node.optional(3)
    if node.dtype_of(0).startswith("float"):  # whose scales may broadcast
        others = [node.size(data, other) if other != blocked else 1 for other in range(-rank, 0)]
        scales = node.one("expand", scales, sizes(node, *others))
    indices = node.one("cast", node.input(1), to="int64")
    count = node.size(data, axis)
    clipped = node.one("clip", indices, node.one("neg", count), node.one("sub", count, 1))

    def taken(x: SSAValue) -> SSAValue:
        return node.one("gather", x, clipped, axis=axis)

    if blocked > axis:
        y = _from_blocks(node, taken(data), taken(scales), zeros and taken(zeros), blocked)
    else:
        y = taken(_from_blocks(node, data, scales, zeros, blocked))
    is_inside = node.one("equal", indices, clipped)
    if axis < -1:
        is_inside = node.one("unsqueeze", is_inside, list(range(axis + 1, 0)))
    return node.one("where", is_inside, y, 0)


def _from_blocks(node: Node, codes: SSAValue, scales: SSAValue, zeros: SSAValue | None, axis: int) -> SSAValue:
    if node.dtype_of(0) == "uint8":
        bits = node.integer("bits", 4)
        codes = unpacked(node, codes, bits)
        if zeros is None:
            zeros = node.constant(2 ** (bits - 1), "uint8")
        else:
            zeros = node.one("slice", unpacked(node, zeros, bits), [0], node.one("shape_of", scales, start=-1), [-1])
    return node.one(
        "dequantize", codes, scales, zeros, axis=axis, block_size=node.integer("block_size", 128) or MAX_SIZE
    )
