"""Checks of one op: against onnxruntime with every size a symbol, and of its rule alone."""

from typing import NamedTuple

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

import symshape
import symshape.rules
from symshape.dims import Symbol, evaluate, parse
from symshape.ir import Builder
from symshape.ir.syntax.types import parse_type


class Fixed(NamedTuple):
    """An operand that is a constant of the model. Any other is an input."""

    array: np.ndarray


def fixed(value, dtype=None):
    return Fixed(np.array(value, dtype))


def floats(*shape, seed=0):
    return np.asarray(np.random.default_rng([seed, *shape]).standard_normal(shape), np.float32)


def integers(*shape, low=0, high=3):
    return np.asarray(np.random.default_rng(shape).integers(low, high, shape))


def model_of(op, *operands, outputs=1, opset=22, **attributes):
    """Return a model of one node, in which each size of each input is a symbol of its own, and its feeds."""
    names = ["" if operand is None else f"in{position}" for position, operand in enumerate(operands)]
    named = list(zip(names, operands, strict=True))
    feeds = {name: operand for name, operand in named if isinstance(operand, np.ndarray)}
    inputs = [
        helper.make_tensor_value_info(
            name, helper.np_dtype_to_tensor_dtype(array.dtype), [f"{name}_{axis}" for axis in range(array.ndim)]
        )
        for name, array in feeds.items()
    ]
    constants = [numpy_helper.from_array(operand.array, name) for name, operand in named if isinstance(operand, Fixed)]
    results = [f"out{position}" for position in range(outputs)]
    node = helper.make_node(op, names, results, **attributes)
    graph = helper.make_graph([node], op, inputs, list(map(helper.make_empty_tensor_value_info, results)), constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10), feeds


def runtime(model):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def assert_agrees(op, *operands, reference=False, **keywords):
    """Hold one node against onnxruntime or, where that lacks the op, against ONNX's reference evaluator."""
    model, feeds = model_of(op, *operands, **keywords)
    expected = (ReferenceEvaluator if reference else runtime)(model).run(None, feeds)
    assert_model_agrees(
        model, feeds, [array.astype(object) if array.dtype.kind == "U" else array for array in expected]
    )


def assert_model_agrees(model, feeds, expected):
    """The shapes must be the expected ones, every constraint must hold, and the compiled model must give the values."""
    report = symshape.infer(model).to_dict()
    assert all(symbol["kind"] != "unknown" for symbol in report["symbols"].values())
    outputs = dict(zip(report["outputs"], expected, strict=True))
    sizes, claims = {}, []
    for value in model.graph.input:
        declared = zip(value.type.tensor_type.shape.dim, feeds[value.name].shape, strict=True)
        sizes |= {Symbol(dim.dim_param): size for dim, size in declared if dim.dim_param}
    for name, array in (feeds | outputs).items():
        assert report["values"][name]["dtype"] == array.dtype.name
        claims += zip(map(parse, map(str, report["values"][name]["shape"])), array.shape, strict=True)
    sizes = {dim: size for dim, size in claims if isinstance(dim, Symbol)} | sizes
    assert [evaluate(dim, sizes) for dim, _ in claims] == [size for _, size in claims]
    for constraint in report["constraints"]:
        assert evaluate(parse(constraint["expr"]), sizes), constraint
    for ours, theirs in zip(symshape.compile(model)(*feeds.values()), expected, strict=True):
        assert_same(ours, theirs)


def assert_same(ours, theirs):
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    if ours.dtype.kind == "f":
        np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-4)
    else:
        np.testing.assert_array_equal(ours, theirs)


def program_of(op, *operands, **attributes):
    """A program of one `sym` op. An operand is an input's type, `fixed(...)`, None, or a list of formulas."""
    builder = Builder()

    def operand(position, given):
        if isinstance(given, Fixed):
            return builder.constant(given.array)
        if isinstance(given, list):
            return builder.one("sizes", value=[parse(str(size)) for size in given])
        return given and builder.input(f"in{position}", parse_type(given))

    return builder.finish(builder.add(op, *map(operand, range(len(operands)), operands), **attributes))


class Inferred(NamedTuple):
    type: str
    contents: list[str] | None
    constraints: list[str]


def inferred(op, *operands, **attributes):
    """What inference says of the first result of `program_of`."""
    analysis = symshape.infer(program_of(op, *operands, **attributes))
    result = analysis.type(analysis.outputs[0])
    contents = getattr(result, "contents", None)
    return Inferred(str(result), contents and list(map(str, contents)), sorted(c.expr for c in analysis.constraints))


def computed(op, *arrays, **attributes):
    """The first result of one `sym` op, compiled for these arrays."""
    types = [f"{array.dtype}{list(array.shape)}" for array in arrays]
    return symshape.compile(program_of(op, *types, **attributes))(*arrays)[0]
