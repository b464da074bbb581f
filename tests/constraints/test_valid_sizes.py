"""Progressions and nearest sizes, against brute force."""

import random
from itertools import product

import pytest

from symshape.constraints import SymbolInfo, SymbolTable
from symshape.constraints.nearest import nearest_sizes
from symshape.constraints.progressions import Progression, progression_of
from symshape.dims import Symbol, all_of, evaluate, parse

H = Symbol("H")
W = Symbol("W")
TABLE = SymbolTable()
for _symbol in (H, W):
    TABLE.declare(_symbol, SymbolInfo("input"))

ON_ONE = ["H >= {a}", "H <= {big}", "H % {a} == 0", "H % {a} != 1", "H <= {a} or ((H + 3) // 4) % {b} == 0",
          "(H + 1) // 2 == H // 2", "H == 1 or H == {a}", "H != {b}", "min(H, {big}) % {b} == 0"]  # fmt: skip
ON_TWO = ["H + W <= {big}", "H == {b} * W", "W % {a} == 0", "W >= H", "H == 1 or W == 1 or H == W"]


def drawn(rng, templates, most):
    chosen = rng.sample(templates, rng.randint(1, most))
    return [parse(text.format(a=rng.randint(2, 8), b=rng.randint(2, 4), big=rng.randint(12, 40))) for text in chosen]


@pytest.mark.parametrize("seed", range(80))
def test_a_progression_has_only_valid_sizes_and_says_if_it_has_all(seed):
    conditions = drawn(random.Random(seed), ON_ONE, 3)
    valid = {size for size in range(1500) if evaluate(all_of(*conditions), {H: size})}
    found = progression_of(H, conditions)
    if found is None:
        assert not valid
        return
    members = set(range(found.least, 1500 if found.greatest is None else found.greatest + 1, found.step))
    assert members
    assert members <= valid
    assert found.is_complete == (members == valid)
    assert (found.greatest is None) == (max(valid) > 1000)


def test_windows_of_valid_sizes_give_their_multiples():
    windows = parse("H <= 4 or ((H + 3) // 4) % 8 == 0")
    assert progression_of(H, [parse("H >= 1"), windows]) == Progression(32, None, 32, False)
    assert progression_of(H, [parse("H >= 1 and H <= 1000"), windows]) == Progression(32, 992, 32, False)


@pytest.mark.parametrize("seed", range(40))
def test_the_nearest_sizes_are_the_nearest(seed):
    rng = random.Random(seed)
    conditions = drawn(rng, ON_ONE, 2) + drawn(rng, ON_TWO, 2)
    given = {H: rng.randint(1, 30), W: rng.randint(1, 30)}
    points = [(h, w) for h, w in product(range(100), repeat=2) if evaluate(all_of(*conditions), {H: h, W: w})]
    points = [point for point in points if 0 not in point] or points
    best = min(points, key=lambda point: (abs(point[0] - given[H]) + abs(point[1] - given[W]), point), default=None)
    found = nearest_sizes(TABLE, conditions, given)
    assert (found and (found[H], found[W])) == best


@pytest.mark.parametrize(
    ("condition", "given", "nearest"),
    [("H*W % 4 == 0", (3, 7), (3, 8)), ("H*W <= 100 and H >= 8", (4, 50), (8, 12)), ("96 % H == 0", (41, 5), (48, 5))],
)
def test_a_product_is_met_by_moving_one_size(condition, given, nearest):
    conditions = parse(condition).operands if " and " in condition else [parse(condition)]
    assert nearest_sizes(TABLE, conditions, dict(zip((H, W), given, strict=True))) == {H: nearest[0], W: nearest[1]}
