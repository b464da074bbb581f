"""Stepping back: on the trail itself, and in the fact store that is built on it."""

import itertools
import random

import pytest

from symshape.constraints import Fact, Facts, SymbolInfo, SymbolTable
from symshape.constraints.trail import Trail
from symshape.dims import Symbol, evaluate, parse

SYMBOLS = list(map(Symbol, "abc"))
LARGEST = 5
POINTS = [dict(zip(SYMBOLS, sizes, strict=True)) for sizes in itertools.product(range(LARGEST + 1), repeat=3)]
CONDITIONS = [
    parse(text)
    for text in (
        "a == b", "a == 3", "c == a + b", "b == 2*c", "a <= 2", "a >= 2", "b >= 4", "c != 0", "a < c", "b <= c",
        "a % 2 == 0", "b % 3 == 1", "a == 1 or b == 1", "a == c or c >= 4", "min(a, b) >= 1", "a + b + c <= 6",
    )
]  # fmt: skip


@pytest.mark.parametrize("seed", range(5))
def test_undoing_restores_the_tables_as_they_were_at_the_mark(seed):
    chance = random.Random(seed)
    trail = Trail()
    tables = [{}, {0: None}]
    saved = []
    for _ in range(500):
        table = chance.choice(tables)
        action = chance.choice(["set", "set", "delete", "mark", "undo"])
        if action == "set":
            trail.set(table, chance.randrange(5), chance.choice([None, 0, 1]))
        elif action == "delete" and table:
            trail.delete(table, chance.choice(list(table)))
        elif action == "mark":
            saved.append((trail.mark(), list(map(dict, tables))))
        elif action == "undo" and saved:
            mark, copies = saved.pop()
            trail.undo(mark)
            assert tables == copies
    trail.undo(0)
    assert tables == [{}, {0: None}]


def small_sizes():
    """Return a store that allows just the POINTS."""
    table = SymbolTable()
    facts = Facts(table)
    for symbol in SYMBOLS:
        table.declare(symbol, SymbolInfo("input"))
        facts.add(Fact(parse(f"{symbol} <= {LARGEST}"), "required", None))
    return facts


def assert_knows(facts, points):
    for claim in CONDITIONS:
        assert facts.holds(claim) == all(evaluate(claim, point) for point in points), (claim, facts.log)
    for symbol in SYMBOLS:
        low, high = facts.bounds(symbol)
        simplified = facts.simplify(symbol)
        assert all(low <= point[symbol] == evaluate(simplified, point) <= high for point in points)


def explore(facts, points, chance, depth):
    """Add facts in nested scopes. Before and after each, the store must know what brute force does."""
    for condition in chance.sample(CONDITIONS, 2 if depth else 0):
        log = list(facts.log)
        with facts.scoped():
            left = [point for point in points if evaluate(condition, point)]
            assert facts.try_add(Fact(condition, "required", None)) == bool(left)
            assert_knows(facts, left or points)
            explore(facts, left or points, chance, depth - 1)
        assert facts.log == log
        assert_knows(facts, points)


@pytest.mark.parametrize("seed", range(8))
def test_a_scope_takes_back_its_facts_and_all_that_followed_from_them(seed):
    explore(small_sizes(), POINTS, random.Random(seed), depth=3)


def test_a_scope_that_ends_in_an_error_takes_its_facts_back():
    facts = small_sizes()

    def fail_inside():
        with facts.scoped():
            facts.add(Fact(parse("a == b"), "required", None))
            raise KeyError

    with pytest.raises(KeyError):
        fail_inside()
    assert_knows(facts, POINTS)


def test_a_fact_that_clashes_halfway_leaves_nothing_behind():
    facts = small_sizes()
    assert not facts.try_add(Fact(parse("a == b + 3 and c == b + 1 and a + c >= 9"), "required", None))
    assert_knows(facts, POINTS)
