"""One-op programs on symbolic inputs, and onnxruntime's view of them at concrete sizes."""

import itertools
import random

import numpy as np
import pytest
from onnx import helper, numpy_helper
from onnxruntime.capi import onnxruntime_pybind11_state as runtime_errors

import symshape
import symshape.rules
from symshape import dims
from symshape.ir.syntax.types import parse_type
from tests.rules.single_op import fixed, program_of, runtime

RUNTIME_ERRORS = (runtime_errors.Fail, runtime_errors.InvalidArgument, runtime_errors.RuntimeException)


def program(op, *operands, **attributes):
    """An operand is an input's type, a constant array, or None."""
    constants = (x if x is None or isinstance(x, str) else fixed(x) for x in operands)
    return program_of(op, *constants, **attributes)


def summary(source, **options):
    """The outputs' types and the constraints, as text."""
    analysis = symshape.infer(source, **options)
    return [str(analysis.type(name)) for name in analysis.outputs], [found.expr for found in analysis.constraints]


def assert_rejected(message, op, *operands, **attributes):
    with pytest.raises(symshape.SymshapeError, match=message):
        symshape.infer(program(op, *operands, **attributes))


def layer(op_type, *operands, outputs=1, opset=23, domain="", **attributes):
    """An ONNX model of one node. `outputs` is their number, or the positions of those that are wanted."""
    names = ["" if operand is None else f"in{index}" for index, operand in enumerate(operands)]
    wanted = range(outputs) if isinstance(outputs, int) else outputs
    results = [f"out{index}" if index in wanted else "" for index in range(max(wanted) + 1)]
    inputs, constants = [], []
    for name, operand in zip(names, operands, strict=True):
        if isinstance(operand, str):
            tensor = parse_type(operand)
            shape = [size if isinstance(size, int) else str(size) for size in tensor.shape]
            inputs.append(
                helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(tensor.dtype)), shape)
            )
        elif operand is not None:
            constants.append(numpy_helper.from_array(np.asarray(operand), name))
    node = helper.make_node(op_type, names, results, domain=domain, **attributes)
    declared = [helper.make_empty_tensor_value_info(name) for name in results if name]
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(
        helper.make_graph([node], op_type, inputs, declared, constants), opset_imports=opsets, ir_version=10
    )


def floats(*values):
    return np.array(values, np.float32)


def _random_array(generator, dtype, shape):
    """Integers are small enough to index an axis of 3. Arrays are read-only, so that a kernel cannot write to them."""
    values = generator.standard_normal(shape) if dtype.startswith("float") else generator.integers(0, 3, shape)
    array = np.asarray(values).astype(dtype)
    array.flags.writeable = False
    return array


def assert_agrees_with_runtime(model, sizes=(0, 1, 2, 3, 5), *, tight=False, tolerance=1e-4, runs=24):
    """Wherever onnxruntime runs, the constraints hold, and shapes, dtypes and values are the same.

    With `tight`, the constraints also rule out every size at which it fails.
    """
    analysis, compiled, session = symshape.infer(model), symshape.compile(model), runtime(model)
    symbols = sorted({symbol for x in analysis.input_types.values() for symbol in dims.symbols_of(x.shape)}, key=str)
    grid = list(itertools.product(sizes, repeat=len(symbols)))
    generator, succeeded = np.random.default_rng(0), 0
    for point in random.Random(0).sample(grid, min(runs, len(grid))):
        bound = dict(zip(symbols, point, strict=True))
        feeds = {
            name: _random_array(generator, x.dtype, [dims.evaluate(size, bound) for size in x.shape])
            for name, x in analysis.input_types.items()
        }
        admitted = all(dims.evaluate(dims.parse(found.expr), bound) for found in analysis.constraints)
        try:
            expected = session.run(None, feeds)
        except RUNTIME_ERRORS:
            assert not (tight and admitted), f"onnxruntime fails at {bound}"
            continue
        assert admitted, f"onnxruntime runs at {bound}"
        for name, ours, theirs in zip(analysis.outputs, compiled(*feeds.values()), expected, strict=True):
            inferred = analysis.type(name)
            assert tuple(dims.evaluate(size, bound) for size in inferred.shape) == ours.shape == theirs.shape, bound
            assert inferred.dtype == ours.dtype == theirs.dtype
            np.testing.assert_allclose(
                ours.astype(float), theirs.astype(float), tolerance, tolerance, err_msg=str(bound)
            )
        succeeded += 1
    assert succeeded
