"""What meant something else before opset 7, and the experimental ops of that time, which onnxruntime still runs."""

from onnx import TensorProto
from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.onnx.composing import as_standard, demand, expect, shaped_like, sizes
from symshape.importers.onnx.node import Node, Outputs, translates


def _from_axis(node: Node, y: SSAValue, axis: int) -> SSAValue:
    """Append axes of size 1 to a tensor, so that it lines up with the first input from an axis on."""
    shape = node.one("shape_of", y)
    missing = node.one("sub", node.size(node.one("shape_of", node.input(0), start=axis), 0), node.size(shape, 0))
    return node.one("reshape", y, sizes(node, shape, node.one("full", sizes(node, node.one("maximum", missing, 0)), 1)))


@translates("Add", "Sub", "Mul", "Div", "Pow", "Equal", "Less", "Greater", "And", "Or", "Xor")
def binary_from_an_axis(node: Node) -> Outputs:
    x, y = map(node.input, range(2))
    if node.flag("broadcast"):
        if (axis := node.integer("axis", None)) is not None:
            y = _from_axis(node, y, axis)
        expect(node, {"first operand: *all": x, "second operand: *all|1": y})
    return as_standard(node, node.op_type, x, y)


@translates("PRelu")
def prelu_by_channel(node: Node) -> Outputs:
    return node.one("prelu", node.input(0), _from_axis(node, node.input(1), 1))


@translates("BatchNormalization")
def batch_normalization(node: Node) -> Outputs:
    if not node.flag("spatial", True):
        node.unknown("with spatial=0, whose statistics had no agreed shape before opset 7")
    return as_standard(node, node.op_type, *node.tensors(), opset=7)


@translates("Dropout")
def dropout_unless_testing(node: Node) -> Outputs:
    training = [] if node.flag("is_test") else [node.constant(node.number("ratio", 0.5)), node.constant(True)]
    return as_standard(node, "Dropout", node.input(0), *training, opset=7)


@translates("Cast")
def cast_to_a_named_type(node: Node) -> Outputs:
    """Some exporters wrote the type's code even then."""
    to = node.attribute("to")
    return as_standard(node, "Cast", *node.tensors(), to=TensorProto.DataType.Value(to) if isinstance(to, str) else to)


@translates("Tile")
def tile_one_axis(node: Node) -> Outputs:
    """Some exporters wrote a count for each axis even then."""
    if not node.has(2):
        return node.one("tile", *node.inputs)
    x = node.input(0)
    count, axis = (node.one("cast", node.one("reshape", node.input(position), [1]), to="int64") for position in (1, 2))
    rank = node.count_axes(x)
    is_tiled = node.one("equal", node.one("arange", 0, rank, 1), node.one("mod", axis, rank))
    return node.one("tile", x, node.one("where", is_tiled, count, 1))


@translates("Upsample")
def upsample_an_image(node: Node) -> Outputs:
    scales = node.numbers("scales", ()) or (1.0, 1.0, node.number("height_scale"), node.number("width_scale"))
    mode = node.string("mode", "nearest").removeprefix("bi")
    return as_standard(node, "Upsample", node.input(0), opset=7, scales=scales, mode=mode)


@translates("MeanVarianceNormalization")
def standardize_channels(node: Node) -> Outputs:
    """Until opset 9. The statistics are each channel's, over the whole batch, or else the whole tensor's."""
    x = node.input(0)
    planes = node.one("move_axis", x, source=1, destination=0)
    rows = node.one("as_matrix", planes, axis=0 if node.flag("across_channels") else 1)
    if node.flag("normalize_variance", True):
        rows = node.one("standardize", rows, axes=(1,))
    else:
        rows = node.one("sub", rows, node.one("reduce_mean", rows, [1], keepdims=True))
    return node.one("move_axis", shaped_like(node, rows, planes), source=0, destination=1)


@translates("Affine", "Scale")
def affine(node: Node) -> Outputs:
    scaled = node.one("mul", node.input(0), node.number("alpha" if node.op_type == "Affine" else "scale", 1.0))
    return node.one("add", scaled, node.number("beta", 0.0))


@translates("ScaledTanh", "ParametricSoftplus")
def scaled_activation(node: Node) -> Outputs:
    op = "tanh" if node.op_type == "ScaledTanh" else "softplus"
    return node.one("mul", node.one(op, node.one("mul", node.input(0), node.number("beta"))), node.number("alpha"))


@translates("ImageScaler")
def image_scaler(node: Node) -> Outputs:
    x = node.input(0)
    bias = node.numbers("bias", ())
    expect(node, {f"input: _ {len(bias) or '_'} _ _": x})
    scaled = node.one("mul", x, node.number("scale", 1.0))
    return node.one("add", scaled, node.one("unsqueeze", node.constant_like(bias, x), [1, 2])) if bias else scaled


@translates("Crop")
def crop(node: Node) -> Outputs:
    """The borders are left, top, right and bottom. `scale` is a height and a width, which overrule the last two."""
    x = node.input(0)
    left, top, right, bottom = node.integers("border")
    wanted = node.integers("scale", ())
    if min(left, top, right, bottom, *wanted) < 0:
        raise InputError("a border or a size cannot be negative")
    expect(node, {"input: _ _ _ _": x})
    ends: list[SSAValue | int] = []
    for axis, before, after in ((2, top, bottom), (3, left, right)):
        size = node.size(x, axis)
        demand(node, size, "greater_equal", before + max(after, *wanted[axis - 2 : axis - 1], 0), "the crop must fit")
        ends.append(before + wanted[axis - 2] if wanted else node.one("sub", size, after))
    return node.one("slice", x, [top, left], sizes(node, *ends), [2, 3])
