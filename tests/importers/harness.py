"""Holds an importer's translations against the results of the real framework.

A format joins with a table of cases and two tests: `check` for each case, and `assert_all_exercised` for the table.
Where the tests cannot depend on the framework, a recorder stores its results through `recordings.py`.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import symshape
from symshape.dims import Symbol, evaluate, symbols_of
from symshape.importers.sources import read_program
from symshape.ir import Tensor
from symshape.ir.dtypes import COMPLEX, FLOATS

LEAST_TOLERANCES = {"float16": 5e-3, "bfloat16": 4e-2}


class Run(NamedTuple):
    """What the framework was given and what it gave: arrays, lists for sequences, and None for empty optionals."""

    inputs: Sequence[Any]
    outputs: Sequence[Any]


class Case(NamedTuple):
    source: Any
    """A program with dynamic dims, in any form that `symshape.load` takes."""
    runs: Sequence[Run]
    random: bool = False
    """The outputs' elements are random or undefined, so only their shapes and dtypes count."""
    depends_on_data: bool = False
    """The outputs' sizes may be `data` symbols. Otherwise they must be formulas of the inputs' sizes."""
    tolerance: float = 1e-4
    """Relative. A tenth of it is allowed absolutely."""


def recorded_case(recording, folder):
    runs = [Run(*run) for run in recording.runs]
    return Case(recording.unpack(folder), runs, **dict.fromkeys(recording.marks, True))


def check(case):
    """Only an op with a shape rule, which `symshape ops` lists so, spares a case from being run."""
    analysis = check_shapes(case)
    if not any(op.name == "sym.foreign_op" for op in analysis.program.walk()):
        check_results(case, analysis)


def check_shapes(case):
    """Every output must be resolved and right, and the constraints must admit each run. Return the analysis."""
    analysis = symshape.infer(case.source)
    assert [warning for warning in analysis.warnings if "onnxruntime" not in warning] == []
    kinds = {"input", "data"} if case.depends_on_data else {"input"}
    for run in case.runs:
        sizes = {}
        axes = []
        for declared, given in zip(analysis.input_types.values(), run.inputs, strict=True):
            if isinstance(declared, Tensor) and declared.dims is not None:
                _bind(sizes, declared.dims, given.shape)
                axes += zip(declared.dims, given.shape, strict=True)
        _solve(sizes, axes)
        for name, expected in zip(analysis.outputs, run.outputs, strict=True):
            if isinstance(expected, np.ndarray):
                _check_type(analysis, name, expected, sizes, kinds)
        for fact in analysis.reduced_facts:
            if fact.kind == "required" and sizes.keys() >= set(symbols_of([fact.condition])):
                assert evaluate(fact.condition, sizes), f"{fact.condition} rules out {sizes}"
    return analysis


def _bind(sizes, dims, shape):
    for dim, size in zip(dims, shape, strict=True):
        if isinstance(dim, Symbol):
            sizes.setdefault(dim, size)


def _solve(sizes, axes):
    """Bind the symbols that occur only in formulas, such as `2*n`. None is greater than every size."""
    unbound = [symbol for symbol in symbols_of(dim for dim, _ in axes) if symbol not in sizes]
    for values in product(range(max((size for _, size in axes), default=0) + 1), repeat=len(unbound)):
        sizes.update(zip(unbound, values, strict=True))
        if not unbound or all(evaluate(dim, sizes) == size for dim, size in axes):
            return


def _check_type(analysis, name, expected, sizes, kinds):
    found = analysis.type(name)
    message = f"{name} is inferred as {found}, but is {expected.dtype}{list(expected.shape)} at {sizes}"
    assert getattr(found, "dims", None) is not None, message
    assert (found.dtype, len(found.dims)) == (_dtype_of(expected), expected.ndim), message
    assert {analysis.symbols[symbol].kind for symbol in symbols_of(found.dims)} <= kinds, message
    _bind(sizes, found.dims, expected.shape)
    assert tuple(evaluate(dim, sizes) for dim in found.dims) == expected.shape, message


def _dtype_of(array):
    return "object" if array.dtype.kind in "SU" else array.dtype.name


def check_results(case, analysis):
    """The lowered module, which checks every inferred shape on its way, must give the framework's results."""
    lowered = symshape.compile(analysis, check_shapes=True)
    for run in case.runs:
        with np.errstate(all="ignore"):
            results = lowered(*run.inputs)
        for name, result, expected in zip(analysis.outputs, results, run.outputs, strict=True):
            _compare(name, result, expected, case)


def _compare(name, result, expected, case):
    if expected is None:
        assert result is None, name
        return
    if isinstance(expected, list):
        for item, expected_item in zip(result, expected, strict=True):
            _compare(name, item, expected_item, case)
        return
    result = np.asarray(result)
    dtype = _dtype_of(expected)
    assert (_dtype_of(result), result.shape) == (dtype, expected.shape), name
    if case.random:
        return
    if dtype in FLOATS | COMPLEX:
        wide = np.float64 if dtype in FLOATS else np.complex128
        tolerance = max(case.tolerance, LEAST_TOLERANCES.get(dtype, 0))
        assert_allclose(result.astype(wide), expected.astype(wide), tolerance, tolerance / 10, err_msg=name)
    else:
        assert_array_equal(result, expected, err_msg=name)


def exercised(translators, cases):
    """Return the keys of the translators that run to their end, without giving up, as the cases are imported."""
    keys = sorted(translators.built_in())
    find = translators.find
    finished = set()

    def find_and_watch(op_type, domain="", opset=0):
        if (translator := find(op_type, domain, opset)) is None:
            return None
        key = max(key for key in keys if (key.domain, key.op_type) == (domain, op_type) and key.since <= opset)

        def watched(node):
            outputs = translator(node)
            finished.add(key)
            return outputs

        watched.__module__ = translator.__module__  # by which the kit tells our translators from plugins'
        return watched

    with mock.patch.object(translators, "find", find_and_watch):
        for case in cases:
            read_program(case.source, (), symshape.infer)
    return finished


def assert_all_exercised(translators, cases, exceptions):
    """Fail with the name of each built-in translator that has no case. `exceptions` says, by name, why one cannot."""
    missing = {str(key) for key in set(translators.built_in()) - exercised(translators, cases)}
    assert not missing - exceptions.keys(), f"no case exercises: {', '.join(sorted(missing - exceptions.keys()))}"
    assert not exceptions.keys() - missing, f"needless exceptions: {', '.join(sorted(exceptions.keys() - missing))}"
