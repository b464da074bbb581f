"""The operator tests that ship with `onnx`, as cases with a symbol for each input dim."""

import warnings
from functools import cache

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.case.node import collect_testcases

from tests.importers.harness import Case, Run

LONGEST_SETTING = 12
"""Vectors up to this length are axes, sizes or scales, which real models hold as constants."""
RANDOM = ("test_bernoulli", "test_training_dropout")
BY_DATA = {"Compress", "ImageDecoder", "NonMaxSuppression", "NonZero", "StringNormalizer", "StringSplit", "Unique"}


@cache
def operator_cases():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tests = collect_testcases(None)
    tests = [test for test in tests if not any(node.domain for node in test.model.graph.node)]
    return {test.name: with_symbols(test) for test in tests if "_expanded" not in test.name}


def with_symbols(test):
    model = onnx.ModelProto.FromString(test.model.SerializeToString())
    model.ir_version = 3  # in which an initializer is a constant, even if its input has symbolic dims
    given, expected = test.data_sets[0]
    inputs = []
    for position, (value, array) in enumerate(zip(model.graph.input, as_arrays(given), strict=True)):
        if not value.type.HasField("tensor_type"):
            inputs.append(array)
        elif array.ndim <= 1 and array.size <= LONGEST_SETTING:
            model.graph.initializer.append(numpy_helper.from_array(array, value.name))
        else:
            inputs.append(array)
            for axis, dim in enumerate(value.type.tensor_type.shape.dim):
                if array.shape[axis] != 1:
                    dim.dim_param = f"in{position}_{axis}"
    for value in model.graph.output:
        if value.type.HasField("tensor_type"):
            value.type.tensor_type.ClearField("shape")
    by_data = any(node.op_type in BY_DATA for node in model.graph.node)
    return Case(model, [Run(inputs, as_arrays(expected))], test.name.startswith(RANDOM), by_data, test.rtol)


def as_arrays(value):
    if isinstance(value, list | tuple):
        return list(map(as_arrays, value))
    if isinstance(value, onnx.TensorProto):
        return numpy_helper.to_array(value)
    return None if value is None else np.asarray(value)
