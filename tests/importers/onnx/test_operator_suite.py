"""The operator tests that ship with `onnx`, with a symbol for each input dim."""

import warnings

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.case.node import collect_testcases

import symshape
from symshape.dims import symbols_of
from tests.importers.onnx.models import assert_shapes_match, facts_hold

LONGEST_SETTING = 12
"""Vectors up to this length are axes, sizes or scales, which real models hold as constants."""


def as_array(value):
    return numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else np.asarray(value)


def with_symbols(case):
    """Return the case's model with symbolic inputs, and the symbols' sizes."""
    model, sizes = onnx.ModelProto.FromString(case.model.SerializeToString()), {}
    model.ir_version = 3  # in which an initializer is a constant, even if its input has symbolic dims
    for position, (value, given) in enumerate(zip(model.graph.input, case.data_sets[0][0], strict=True)):
        if not value.type.HasField("tensor_type"):
            continue
        if (array := as_array(given)).ndim <= 1 and array.size <= LONGEST_SETTING:
            model.graph.initializer.append(numpy_helper.from_array(array, value.name))
        for axis, (dim, size) in enumerate(zip(value.type.tensor_type.shape.dim, array.shape, strict=False)):
            if size != 1:
                dim.dim_param = f"in{position}_{axis}"
                sizes[dim.dim_param] = size
    return model, sizes


def is_resolved(analysis, name):
    dims = getattr(analysis.type(name), "dims", None)
    return dims is not None and analysis.symbols.unknown_symbols.isdisjoint(symbols_of(dims))


def check(case):
    """Return whether every tensor output is resolved. Those that are must be right."""
    model, sizes = with_symbols(case)
    analysis = symshape.infer(model)
    assert facts_hold(analysis, sizes, "required")
    pairs = zip(model.graph.output, case.data_sets[0][1], strict=True)
    outputs = {value.name: as_array(array) for value, array in pairs if value.type.HasField("tensor_type")}
    resolved = {name: array for name, array in outputs.items() if is_resolved(analysis, name)}
    assert_shapes_match(analysis, resolved, sizes)
    return len(resolved) == len(outputs)


def test_nearly_every_case_is_resolved_and_none_is_wrong():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cases = [case for case in collect_testcases(None) if not any(node.domain for node in case.model.graph.node)]
    cases = [case for case in cases if "_expanded" not in case.name]
    unresolved, wrong = [], {}
    for case in cases:
        try:
            if not check(case):
                unresolved.append(case.name)
        except (AssertionError, KeyError, ValueError, symshape.SymshapeError) as error:
            wrong[case.name] = repr(error)
    assert wrong == {}
    assert len(unresolved) <= len(cases) // 100, unresolved
