"""The ONNX models that `kernels.py` and `gpu.py` time."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

HEADS = 12
_RNG = np.random.default_rng(0)


def normal(*shape, scale=1.0):
    return np.float32(scale) * _RNG.standard_normal(shape, np.float32)


class Graph:
    """A graph of one float input. An operand that is no name becomes a constant."""

    def __init__(self, *dims):
        self.input = helper.make_tensor_value_info("x", TensorProto.FLOAT, dims)
        self.nodes, self.constants = [], []

    def __call__(self, kind, *operands, **attributes):
        names = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        self.nodes.append(helper.make_node(kind, names, [result := f"{kind.lower()}{len(self.nodes)}"], **attributes))
        return result

    def _constant(self, value):
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        self.constants.append(numpy_helper.from_array(array, name := f"constant{len(self.constants)}"))
        return name

    def model(self, result):
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "benchmark", [self.input], [output], self.constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=10)


def conv3d(weight):
    add = Graph("batch", weight.shape[1], "depth", "height", "width")
    return add.model(add("Conv", "x", weight, pads=[1] * 6))


def inverted_residual(channels):
    """MobileNetV2's block, with its batch norms folded."""
    add = Graph("batch", channels, "height", "width")
    wide = 6 * channels
    x = add("Clip", add("Conv", "x", normal(wide, channels, 1, 1, scale=0.1), normal(wide)), 0.0, 6.0)
    x = add("Clip", add("Conv", x, normal(wide, 1, 3, 3), normal(wide), group=wide, pads=[1] * 4), 0.0, 6.0)
    return add.model(add("Add", "x", add("Conv", x, normal(channels, wide, 1, 1, scale=0.1), normal(channels))))


def lstm(units):
    add = Graph("steps", "batch", units)
    weights = normal(2, 1, 4 * units, units, scale=units**-0.5)
    return add.model(add("LSTM", "x", *weights, hidden_size=units))


def integer_product(width):
    add = Graph("rows", width)
    weight = _RNG.integers(-32, 32, (width, width), np.int8)  # without VNNI, onnxruntime saturates on larger ones
    zero = np.uint8(128)
    sums = add("MatMulInteger", add("QuantizeLinear", "x", 2.0**-5, zero), weight, zero)
    return add.model(add("Cast", sums, to=TensorProto.FLOAT))


def elementwise():
    add = Graph("count")
    parabola = add("Sub", add("Mul", add("Add", add("Mul", "x", 1.5), 2.0), "x"), 0.25)
    return add.model(add("Neg", add("Max", add("Add", add("Abs", parabola), "x"), 1.0)))


def elementwise_unfused(xp, x):
    """The same eight steps in NumPy or PyTorch, each with a result of its own."""
    parabola = xp.subtract(xp.multiply(xp.add(xp.multiply(x, 1.5), 2.0), x), 0.25)
    return xp.negative(xp.clip(xp.add(xp.abs(parabola), x), 1.0, None))


def bert(layers, width):
    """BERT's encoder on embedded tokens, op for op as PyTorch exports it."""
    add = Graph("batch", "tokens", width)

    def dense(x, inputs, outputs):
        return add("Add", normal(outputs, scale=0.1), add("MatMul", x, normal(inputs, outputs, scale=inputs**-0.5)))

    def heads(x, *order):
        return add("Transpose", add("Reshape", dense(x, width, width), [0, 0, HEADS, width // HEADS]), perm=order)

    def normalised_sum(x, y):
        return add("LayerNormalization", add("Add", x, y), 1 + normal(width, scale=0.1), normal(width, scale=0.1))

    x = "x"
    for _ in range(layers):
        scores = add("Div", add("MatMul", heads(x, 0, 2, 1, 3), heads(x, 0, 2, 3, 1)), (width / HEADS) ** 0.5)
        mixed = add("MatMul", add("Softmax", scores), heads(x, 0, 2, 1, 3))
        joined = add("Reshape", add("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, width])
        x = normalised_sum(dense(joined, width, width), x)
        wide = dense(x, width, 4 * width)
        gate = add("Add", add("Erf", add("Div", wide, 2**0.5)), 1.0)
        x = normalised_sum(dense(add("Mul", add("Mul", wide, gate), 0.5), 4 * width, width), x)
    return add.model(x)
