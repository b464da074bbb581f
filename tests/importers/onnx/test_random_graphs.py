"""Reports on seeded random graphs, held against onnxruntime in both directions.

Where a graph runs, its `required` constraints hold and its shapes are right. Where all its constraints hold and nothing
is unchecked, it runs.
"""

import random
from collections import Counter
from itertools import product
from typing import NamedTuple

import numpy as np
import pytest

import symshape
from symshape.dims import Symbol, evaluate, symbols_of
from symshape.ir import Tensor
from tests.importers.onnx.models import RUNTIME_ERRORS, session_with_every_value
from tests.importers.onnx.random_graphs import RandomGraph

EMPTY_SHAPES = (0, 2, 3), (3, 0, 1), (2, 1, 0)
SHAPES = (1, 1, 1), (2, 2, 2), (5, 3, 4), (1, 7, 6), (8, 9, 1), (6, 6, 13), (10, 1, 3), (3, 4, 10), (4, 10, 2)


class Run(NamedTuple):
    sizes: dict[str, int]
    arrays: dict[str, np.ndarray] | None
    """Each tensor of the main graph, or None if the runtime failed."""
    error: str = ""


def run_at(runtime, sizes, gate):
    feeds = {
        "x": np.ones([sizes[name] for name in "ABC"], np.float32),
        "n": np.array([sizes["n"]]),
        "flag": np.array(bool(sizes["flag"])),
        "gate": np.array(gate, np.float32),
    }
    try:
        results = runtime.run(None, feeds)
    except RUNTIME_ERRORS as error:
        return Run(sizes, None, str(error))
    named = zip(runtime.get_outputs(), results, strict=True)
    return Run(sizes, {output.name: result for output, result in named if isinstance(result, np.ndarray)})


def value_of(dim, known):
    """Return a dim's value, or None if it has other symbols."""
    if not known.keys() >= set(symbols_of([dim])):
        return None
    return evaluate(dim, known)


def verdicts(analysis, known, kind):
    """Return whether the constraints of a kind hold, for each way that data may send the branches."""
    conditions = [fact.condition for fact in analysis.reduced_facts if fact.kind == kind]
    branches = [symbol for symbol in symbols_of(conditions) if symbol.name.startswith("branch")]
    found = set()
    for taken in product([0, 1], repeat=len(branches)):
        values = known | dict(zip(branches, taken, strict=True))
        results = [value_of(condition, values) for condition in conditions]
        found.add(False if 0 in results else None if None in results else True)
    return found


def assert_shapes_are_right(analysis, arrays, known):
    """A symbol that is no input's must have one value throughout."""
    for name, array in arrays.items():
        found = analysis.type(name)
        for dim, size in zip(found.dims, array.shape, strict=True) if found.dims is not None else ():
            if isinstance(dim, Symbol):
                known.setdefault(dim, size)
            assert value_of(dim, known) in (size, None), f"{name} is {found}, but has the shape {array.shape}"


def judge(analysis, run, *, is_told_all):
    """Hold a report, which is None after a contradiction, against one run. Return what that showed."""
    known = {Symbol(name): size for name, size in run.sizes.items()}
    required = {False} if analysis is None else verdicts(analysis, known, "required")
    if analysis is not None and verdicts(analysis, known, "assumed") != {True}:
        return "not assumed"
    if run.arrays is None:
        if required == {False}:
            return "rightly refused"
        if required == {True} and is_told_all and not analysis.unchecked:
            is_warned = any("onnxruntime refuses" in warning for warning in analysis.warnings)
            assert is_warned, f"it is admitted, but fails: {run.error}"
        return "open"
    is_sure = required == {True} and not analysis.unchecked
    if not is_sure and any(array.size == 0 for array in run.arrays.values()):
        return "empty"  # the runtime skips some checks on empty tensors
    assert required != {False}, "it is refused, but runs"
    assert_shapes_are_right(analysis, run.arrays, known)
    return "rightly admitted" if is_sure else "open"


def data_symbols(analysis):
    """Return the data symbols in the main graph's shapes."""
    types = [analysis.type(value) for op in analysis.main.body.ops for value in op.results]
    sizes = [dim for found in types if isinstance(found, Tensor) for dim in found.dims or ()]
    return [symbol for symbol in symbols_of(sizes) if analysis.symbols[symbol].kind == "data"]


def infer(model, bind):
    try:
        return symshape.infer(model, bind=bind)
    except symshape.ShapeError:
        return None


def compare(seed, length=3):
    """Judge a graph's report with nothing bound, with its integer inputs bound, and with everything bound."""
    graph = RandomGraph(seed, length)
    try:
        runtime = session_with_every_value(graph.model)
    except RUNTIME_ERRORS:
        return Counter()
    chance = random.Random(seed)
    integers = {"n": chance.randrange(6), "flag": chance.randrange(2)}
    all_sizes = [dict(zip("ABC", shape, strict=True)) | integers for shape in SHAPES + EMPTY_SHAPES]
    runs = [run_at(runtime, sizes, chance.choice([-1, 1])) for sizes in all_sizes]
    reads_integers = not graph.used.isdisjoint(integers)
    trials = [({}, runs), *((run.sizes, [run]) for run in chance.sample(runs, 2))]
    if reads_integers:
        trials.append((integers, runs))
    outcomes = Counter()
    for bind, its_runs in trials:
        analysis = infer(graph.model, bind)
        if analysis is not None and not reads_integers and "gate" not in graph.used:
            assert not data_symbols(analysis), f"seed {seed} reads no data, but has {data_symbols(analysis)} at {bind}"
        for run in its_runs:
            try:
                outcomes[judge(analysis, run, is_told_all=bool(bind) or not reads_integers)] += 1
            except AssertionError as error:
                raise AssertionError(f"seed {seed} at {run.sizes}, with {list(bind)} bound: {error}") from None
    return outcomes


@pytest.mark.parametrize("first_seed", range(0, 240, 60))
def test_a_report_admits_the_sizes_that_run_and_gives_their_shapes(first_seed):
    outcomes = sum(map(compare, range(first_seed, first_seed + 60)), Counter())
    assert outcomes["rightly admitted"] > 100
    assert outcomes["rightly refused"] > 100
