"""Random models as an exporter writes them: with sizes computed from shapes, or with those of one run baked in."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from tests.importers.onnx import models

WIDTH = 8


class Export:
    """Each layer takes and gives [B, S, WIDTH]. With `frozen` sizes, all that depends on them is a constant."""

    def __init__(self, frozen=None):
        self.frozen = frozen or {}
        self.nodes = []
        self.weights = []
        self.random = np.random.default_rng(0)

    def add(self, op_type, *inputs, **attributes):
        name = f"{op_type.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(op_type, inputs, [name], f"/{name}", **attributes))
        return name

    def constant(self, value):
        self.weights.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self.weights)}"))
        return self.weights[-1].name

    def weight(self, *shape):
        return self.constant(self.random.standard_normal(shape).astype(np.float32))

    def size(self, factors):
        """A size is a number, or text such as "B*2"."""
        total = self.constant([1])
        for factor in str(factors).split("*"):
            if factor in ("B", "S"):
                value = self.add("Gather", self.add("Shape", "x"), self.constant(["BS".index(factor)]))
            else:
                value = self.constant([int(factor)])
            total = self.add("Mul", total, value)
        return total

    def sizes(self, *sizes):
        numbers = [np.prod([int(self.frozen.get(f, f)) for f in str(size).split("*")]) for size in sizes if self.frozen]
        return self.constant(numbers) if self.frozen else self.add("Concat", *map(self.size, sizes), axis=0)

    def reshape(self, x, *sizes):
        return self.add("Reshape", x, self.sizes(*sizes))

    def transpose(self, x, *order):
        return self.add("Transpose", x, perm=order)

    def attend(self, x):
        return self.add("MatMul", self.add("Softmax", self.add("MatMul", x, self.transpose(x, 0, 2, 1))), x)

    def flat_product(self, x):
        product = self.add("Gemm", self.reshape(x, "B*S", WIDTH), self.weight(WIDTH, WIDTH))
        return self.reshape(self.add("Tanh", product), "B", "S", WIDTH)

    def heads_in_the_batch(self, x):
        heads = self.reshape(self.transpose(self.reshape(x, "B", "S", 2, 4), 0, 2, 1, 3), "B*2", "S", 4)
        return self.reshape(self.transpose(self.reshape(self.attend(heads), "B", 2, "S", 4), 0, 2, 1, 3), "B", "S", 8)

    def sequence_first(self, x):
        heads = self.transpose(self.reshape(self.transpose(x, 1, 0, 2), "S", "B*2", 4), 1, 0, 2)
        return self.transpose(self.reshape(self.transpose(self.attend(heads), 1, 0, 2), "S", "B", WIDTH), 1, 0, 2)

    def class_token(self, x):
        token = self.weight(1, 1, WIDTH)
        tokens = token if self.frozen else self.add("Expand", token, self.sizes("B", 1, WIDTH))
        attended = self.attend(self.add("Concat", tokens, x, axis=1))
        return self.add("Slice", attended, self.constant([1]), self.constant([2**62]), self.constant([1]))

    def spread_mean(self, x):
        mean = self.add("Expand", self.add("ReduceMean", x, self.constant([1])), self.sizes("B", "S", WIDTH))
        return self.add("MatMul", self.add("Concat", x, mean, axis=2), self.weight(2 * WIDTH, WIDTH))

    def dropped_transpose(self, x):
        """An optimiser leaves out a transpose that moves only an axis of size 1."""
        moved = self.reshape(x, "S", "B", WIDTH) if self.frozen else self.transpose(x, 1, 0, 2)
        return self.transpose(self.add("CumSum", moved, self.constant(0)), 1, 0, 2)

    def model(self, layers):
        y = "x"
        for layer in layers:
            y = self.add("Tanh", layer(self, y))
        shape = [self.frozen.get(name, name) for name in "BS"] + [WIDTH]
        x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in ("x", y))
        graph = helper.make_graph(self.nodes, "g", [x], [y], self.weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=10)


LAYERS = [
    Export.flat_product,
    Export.heads_in_the_batch,
    Export.sequence_first,
    Export.class_token,
    Export.spread_mean,
    Export.dropped_transpose,
]


def assert_same_results(original, edited, points):
    """Wherever the original runs, which it must somewhere."""
    onnx.checker.check_model(edited)
    runs = [(sizes, models.outputs_at(models.session(original), original, sizes)) for sizes in points]
    runs = [(sizes, outputs) for sizes, outputs in runs if outputs is not None]
    assert runs
    for sizes, expected in runs:
        feeds = models.feeds_for(original, sizes)
        for ours, theirs in zip(models.session(edited).run(None, feeds), expected, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-4, strict=True, err_msg=str(sizes))
