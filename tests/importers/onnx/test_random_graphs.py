"""Seeded random graphs that compute their own shapes, against onnxruntime."""

import random

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

import symshape
from tests.importers.onnx.models import (
    RUNTIME_ERRORS,
    assert_shapes_match,
    facts_hold,
    feeds_for,
    session_with_every_value,
)

RANK = 3
SHAPES = (1, 1, 1), (0, 2, 3), (3, 0, 1), (2, 1, 0), (2, 2, 2), (5, 3, 4), (1, 7, 6), (8, 9, 1), (6, 6, 13)
SIZES = [dict(zip("ABC", shape, strict=True)) for shape in SHAPES]


class RandomGraph:
    """Each `step_` method turns a float tensor of rank 3 into another."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.graph = helper.make_graph([], "g", [helper.make_tensor_value_info("x", TensorProto.FLOAT, [*"ABC"])], [])
        self.tensors = ["x"]
        steps = [getattr(self, name) for name in dir(self) if name.startswith("step_")]
        for step in self.chance.choices(steps, k=4):
            self.tensors.append(step(self.tensors[-1], self.chance.randrange(RANK)))
        self.graph.output.append(helper.make_tensor_value_info(self.tensors[-1], TensorProto.FLOAT, None))
        self.model = helper.make_model(self.graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)

    def node(self, op_type, *inputs, **attributes):
        names = [given if isinstance(given, str) else self.constant(given) for given in inputs]
        self.graph.node.append(helper.make_node(op_type, names, [name := f"v{len(self.graph.node)}"], **attributes))
        return name

    def constant(self, value):
        name = f"c{len(self.graph.initializer)}"
        self.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def size(self, x, axis):
        return self.node("Shape", x, start=axis, end=axis + 1)

    def number(self, depth=2):
        """A vector of one integer, computed from sizes. It may be negative."""
        choose = self.chance.choice
        if depth == 0 or choose([0, 0, 1]):
            return self.size(choose(self.tensors), choose(range(RANK))) if choose([0, 1]) else [choose(range(-3, 6))]
        a = self.number(depth - 1)
        match choose(["Add", "Sub", "Min", "Max", "Div", "Mod", "Where", "Floor", "Ceil"]):
            case "Div":
                return self.node("Div", a, [choose([2, 3, -2])])
            case "Mod":
                return self.node("Mod", a, [choose([2, 3, -4])], fmod=choose([0, 1]))
            case "Where":
                return self.node("Where", self.node("Less", a, self.number(0)), self.number(0), a)
            case "Floor" | "Ceil" as rounding:
                scaled = self.node("Mul", self.node("Cast", a, to=TensorProto.FLOAT), np.float32(choose([0.25, 1.5])))
                return self.node("Cast", self.node(rounding, scaled), to=TensorProto.INT64)
            case op_type:
                return self.node(op_type, a, self.number(depth - 1))

    def step_slice(self, x, axis):
        end = self.chance.choice([self.number(1), [2**62], [-(2**63)]])
        return self.node("Slice", x, self.number(), end, [axis], [self.chance.choice([1, 1, 2, 3, -1, -2])])

    def step_pad(self, x, axis):
        return self.node("Pad", x, self.node("Concat", self.node("Abs", self.number()), [1], axis=0), "", [axis])

    def step_concat(self, x, axis):
        return self.node("Concat", x, self.step_slice(x, axis), axis=axis)

    def step_transpose(self, x, _axis):
        return self.node("Transpose", x, perm=self.chance.sample(range(RANK), RANK))

    def step_broadcast(self, x, _axis):
        return self.node("Add", x, self.chance.choice(self.tensors))

    def step_tile(self, x, axis):
        counts = [self.node("Abs", self.number(1)) if other == axis else [1] for other in range(RANK)]
        return self.node("Tile", x, self.node("Concat", *counts, axis=0))

    def step_reshape(self, x, axis):
        shape = self.node("Concat", self.size(x, axis), [-1], [self.chance.choice([1, 2])], axis=0)
        return self.node("Reshape", x, shape)

    def step_range(self, x, axis):
        start, stop = (self.node("Squeeze", self.number(), [0]) for _ in range(2))
        steps = self.node("Cast", self.node("Range", start, stop, self.chance.choice([1, 2, -3])), to=TensorProto.FLOAT)
        column = self.node("Unsqueeze", steps, [other for other in range(RANK) if other != axis])
        return self.node("Expand", column, self.node("Where", np.arange(RANK) == axis, [1], self.node("Shape", x)))

    def step_matmul(self, x, _axis):
        return self.node("MatMul", x, self.node("Transpose", x, perm=[0, 2, 1]))


def compare(seed):
    """Return at how many sizes the graph ran."""
    model, compared = RandomGraph(seed).model, 0
    try:
        analysis = symshape.infer(model)
    except symshape.ShapeError:
        analysis = None
    try:
        runtime = session_with_every_value(model)
    except RUNTIME_ERRORS:
        return 0
    for sizes in SIZES:
        try:
            results = runtime.run(None, feeds_for(model, sizes))
        except RUNTIME_ERRORS:
            continue
        arrays = {output.name: array for output, array in zip(runtime.get_outputs(), results, strict=True)}
        if analysis is None or not facts_hold(analysis, sizes, "required"):
            # The runtime skips some checks on empty tensors.
            assert any(array.size == 0 for array in arrays.values()), f"seed {seed} runs at {sizes}"
        elif facts_hold(analysis, sizes, "assumed"):
            assert_shapes_match(analysis, arrays, sizes)
            compared += 1
    return compared


@pytest.mark.parametrize("first_seed", range(0, 60, 20))
def test_every_shape_is_the_runtimes(first_seed):
    assert sum(map(compare, range(first_seed, first_seed + 20))) > 60
