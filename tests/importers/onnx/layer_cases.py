"""Models of one node from other domains and old opsets, which onnxruntime runs, or refuses, on a grid of sizes."""

import itertools
import random
from typing import NamedTuple

import numpy as np
import onnx
from onnx import helper

from symshape import dims
from tests.importers.harness import Case, Run
from tests.importers.onnx.models import RUNTIME_ERRORS, session
from tests.rules.layers import layer

MOST_POINTS = 27


class Layer(NamedTuple):
    model: onnx.ModelProto
    twin: onnx.ModelProto | None = None
    """Other ops with the same meaning, which onnxruntime runs in its place."""
    sizes: tuple[int, ...] = (0, 1, 2, 3)
    depends_on_data: bool = False

    def like(self, nodes):
        """Give it a twin, in ONNX's text syntax."""
        header = '<ir_version: 10, opset_import: ["": 21, "com.microsoft": 1]>'
        twin = onnx.parser.parse_model(f"{header} twin () => () {{ {nodes} }}")
        for field in ("input", "output", "initializer"):
            getattr(twin.graph, field).extend(getattr(self.model.graph, field))
        return self._replace(twin=twin)

    def at(self, *sizes):
        return self._replace(sizes=sizes)


def ms(op_type, *operands, **attributes):
    """An attribute `opset` is the node's, and not the model's."""
    opset = attributes.pop("opset", None)
    model = layer(op_type, *operands, domain="com.microsoft", **attributes)
    if opset:
        model.graph.node[0].attribute.append(helper.make_attribute("opset", opset))
    return Layer(model)


def ml(op_type, *operands, version=1, **attributes):
    model = layer(op_type, *operands, domain="ai.onnx.ml", **attributes)
    model.opset_import.append(helper.make_opsetid("ai.onnx.ml", version))
    return Layer(model)


def old(opset, op_type, *operands, **attributes):
    return Layer(layer(op_type, *operands, opset=opset, **attributes))


def codes(*shape, dtype=np.uint8):
    return np.random.default_rng(len(shape)).integers(0, 256, shape).astype(dtype)


def _draw(value, sizes, rng):
    tensor = value.type.tensor_type
    shape = [dims.evaluate(dims.parse(dim.dim_param or str(dim.dim_value)), sizes) for dim in tensor.shape.dim]
    dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type)
    if dtype.kind == "O":
        return rng.choice(["a", "b", "c"], shape).astype(object)
    if dtype.kind == "f":
        return np.asarray(rng.normal(size=shape), dtype)
    return np.asarray(rng.integers(256 if dtype.itemsize == 1 and dtype.kind != "b" else 3, size=shape)).astype(dtype)


def try_on_grid(given):
    """Return the case of the sizes that run, and the sizes that do not."""
    inputs = given.model.graph.input
    named = [dims.parse(dim.dim_param) for value in inputs for dim in value.type.tensor_type.shape.dim if dim.dim_param]
    symbols = sorted(dims.symbols_of(named), key=str)
    grid = list(itertools.product(given.sizes, repeat=len(symbols)))
    runtime = session(given.twin or given.model)
    rng = np.random.default_rng(0)
    runs = []
    refused = []
    for point in random.Random(0).sample(grid, min(len(grid), MOST_POINTS)):
        sizes = dict(zip(symbols, point, strict=True))
        feeds = {value.name: _draw(value, sizes, rng) for value in inputs}
        try:
            runs.append(Run(list(feeds.values()), runtime.run(None, feeds)))
        except RUNTIME_ERRORS:
            refused.append(sizes)
    return Case(given.model, runs, tolerance=1e-3, depends_on_data=given.depends_on_data), refused
