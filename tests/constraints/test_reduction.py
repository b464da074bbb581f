"""Constraints on one symbol are reported as ranges and steps."""

import pytest

import symshape
from symshape.constraints import Fact, Facts, SymbolInfo, SymbolTable
from symshape.constraints.reduction import reduce_facts
from symshape.dims import Symbol, evaluate, parse
from tests.importers.onnx import models

N = Symbol("N")


def restated(*demands):
    symbols = SymbolTable()
    symbols.declare(N, SymbolInfo("input"))
    facts = Facts(symbols)
    for demand in demands:
        facts.add(Fact(parse(demand), "required", demand))
    return [str(fact.condition) for fact in reduce_facts(facts)]


def sizes_that_meet(conditions):
    parsed = list(map(parse, conditions))
    return [size for size in range(400) if all(evaluate(condition, {N: size}) for condition in parsed)]


@pytest.mark.parametrize(
    ("demands", "plain"),
    [
        (["((N - 1) // 2 - 1) // 2 <= 20"], ["N <= 86"]),
        (["min(N // 3, 9) == N // 3"], ["N <= 29"]),
        (["max(N - 5, 0) // 4 >= 2", "(N + 7) // 8 <= 6"], ["N >= 13", "N <= 48"]),
        (["(N + 1) // 2 == N // 2", "3*(N // 3) == N"], ["N % 6 == 0"]),
        (["4*((N + 2) // 4) == N + 1"], ["N % 4 == 3"]),
        (["min(N, 64) == N or min(N, 64) == 1"], ["N <= 64"]),
    ],
)
def test_a_demand_on_one_symbol_is_restated(demands, plain):
    assert sizes_that_meet(plain) == sizes_that_meet(demands)
    assert sorted(restated(*demands)) == sorted(plain)


def test_a_table_of_positions_behind_strided_layers_limits_the_samples():
    model = models.parse("""g (float[1, 1, samples] x) => (float[1, 1, ?] y)
        <float[1, 1, 5] wide = {1, 1, 1, 1, 1}, float[1, 1, 3] narrow = {1, 1, 1}, float[4] table = {1, 2, 3, 4},
         int64 zero = {0}, int64 one = {1}> {
        frames = Conv<strides=[3]>(x, wide)  fewer = Conv<strides=[2]>(frames, narrow)
        count = Size(fewer)  positions = Range(zero, count, one)  rows = Gather(table, positions)
        y = Add(fewer, rows) }""")
    runtime = models.session(model)
    working = [size for size in range(60) if models.outputs_at(runtime, model, {"samples": size}) is not None]
    reported = [found.expr for found in symshape.infer(model).constraints]
    assert reported == [f"samples >= {working[0]}", f"samples <= {working[-1]}"]
