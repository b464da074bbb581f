"""Ops on floats whose weights are quantised."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from symshape.dims import MAX_SIZE
from symshape.errors import InputError
from symshape.importers.onnx.composing import demand, shaped_like, sizes
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, translates


def scaled_product(node: Node, sums: SSAValue, x_scale: SSAValue, y_scale: SSAValue) -> SSAValue:
    """A scale of one element adds no axis, not even to a scalar."""
    scale = node.one("mul", node.one("cast", x_scale, to="float32"), node.one("cast", y_scale, to="float32"))
    product = node.one("mul", node.one("cast", sums, to="float32"), scale)
    return shaped_like(node, node.one("cast_like", product, y_scale), sums)


def _demand_zero_per_column(node: Node, zero: SSAValue, weight: SSAValue) -> None:
    """It does not broadcast, unless it is a scalar or a vector of one element."""
    count = node.one("element_count", zero)
    is_single = node.one("logical_and", node.one("equal", count, 1), node.one("less", node.count_axes(zero), 2))
    matrices = node.one("reduce_prod", node.one("shape_of", weight, end=-2))
    is_complete = node.one("equal", count, node.one("mul", matrices, node.size(weight, -1)))
    has_the_rank = node.one("equal", node.one("maximum", node.count_axes(zero), 2), node.count_axes(weight))
    fits = node.one("logical_or", is_single, node.one("logical_and", is_complete, has_the_rank))
    node.add("demand", fits, what="the weight must have one zero point, or one for each column of each matrix")


def _float_product(node: Node, x: SSAValue, x_scale: SSAValue, x_zero: SSAValue | None, scale: SSAValue) -> SSAValue:
    """The weight's zero point and the bias are the last two inputs."""
    weight = node.input(1)
    zero, bias = node.padded(7 if node.op_type == "MatMulIntegerToFloat" else 5)[-2:]
    sums = node.one("matmul_integer", x, weight, x_zero, zero)
    if zero is not None:
        _demand_zero_per_column(node, zero, weight)
    # A scale that is shaped like the weight has an axis for the rows, which the product of a vector lacks.
    is_vector = node.one("equal", node.count_axes(x), 1)
    lacks_rows = node.one("logical_and", is_vector, node.one("equal", node.count_axes(scale), node.count_axes(weight)))
    end = sizes(node, node.one("where", lacks_rows, -2, -1))
    leading = node.one("slice", node.one("shape_of", scale), [0], end)
    scale = node.one("reshape", scale, sizes(node, leading, node.one("shape_of", scale, start=-1)))
    product = scaled_product(node, sums, x_scale, scale)
    if bias is None:
        return product
    # A weight that is a vector has one column, and no axis for it.
    columns = node.one("slice", node.one("shape_of", weight, start=1), [-1], [MAX_SIZE])
    needed = node.one("reduce_prod", columns)
    demand(node, node.one("element_count", bias), "equal", needed, "the bias must have an element for each column")
    return node.one("add", product, node.one("reshape", bias, columns))


@translates("MatMulIntegerToFloat", domain=MICROSOFT)
def matmul_integer_to_float(node: Node) -> Outputs:
    if zero := node.optional(4):
        demand(node, node.one("element_count", zero), "equal", 1, "the input must have one zero point")
    return _float_product(node, node.input(0), node.input(2), zero, node.input(3))


@translates("DynamicQuantizeMatMul", domain=MICROSOFT)
def dynamic_quantize_matmul(node: Node) -> Outputs:
    x, scale, zero = node.add("dynamic_quantize", node.input(0))
    return _float_product(node, x, scale, zero, node.input(2))


@translates("MatMulInteger16", domain=MICROSOFT)
def matmul_integer16(node: Node) -> Outputs:
    dtype = "uint32" if node.dtype_of(1) == "uint16" and node.dtype_of(0) == "uint16" else "int32"
    return node.one("matmul", *(node.one("cast", node.input(position), to=dtype) for position in range(2)))


def unpacked(node: Node, packed: SSAValue, bits: int) -> SSAValue:
    """Return the codes in the bytes of the last axis, from the low bits up."""
    if bits == 3:  # whose codes straddle bytes
        count = node.one("floor_div", node.one("mul", node.size(packed, -1), 8), bits)
        return node.one("unpack", packed, count, radix=2**bits)
    if bits not in (2, 4, 8):
        raise InputError(f"a code must have 2, 3, 4 or 8 bits, not {bits}")
    shifts = node.constant(list(range(0, 8, bits)), "uint8")
    shifted = node.one("shift_right", node.one("unsqueeze", packed, [-1]), shifts)
    return node.one("flatten", node.one("bitwise_and", shifted, 2**bits - 1), start=-2)


def looked_up(node: Node, codes: SSAValue, meanings: Sequence[float]) -> SSAValue:
    """Return the float that each code stands for. The remainder shows inference that every code has one."""
    indices = node.one("mod", node.one("cast", codes, to="int32"), len(meanings))
    return node.one("gather", node.constant(meanings, "float32"), indices)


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
