"""The formulas that isl gives, against brute force."""

import itertools
import random

import pytest

from symshape.constraints.integer_sets import for_all, plainest
from symshape.dims import Expr, Symbol, evaluate, parse, symbols_of

INDEX, N, M = map(Symbol, "inm")


def random_size(chance, names, depth):
    if depth == 0:
        return chance.choice([*names, *names, str(chance.randrange(8))])
    a = random_size(chance, names, depth - 1)
    b = random_size(chance, names, chance.randrange(depth))
    k = chance.choice([2, 3, 4])
    forms = [f"{a} + {b}", f"{a} - {b}", f"{k}*{a}", f"{a} // {k}", f"{a} % {k}", f"min({a}, {b})", f"max({a}, {b})"]
    return f"({chance.choice([*forms, f'{a} if {b} >= {k} else {k}'])})"


def random_condition(chance, names):
    def comparison():
        relation = chance.choice(["<=", "<", "==", "!="])
        return f"{random_size(chance, names, 2)} {relation} {random_size(chance, names, 1)}"

    if chance.random() < 0.6:
        return parse(comparison())
    return parse(f"{comparison()} {chance.choice(['and', 'or'])} {comparison()}")


@pytest.mark.parametrize("seed", range(3))
def test_for_all_says_that_every_index_meets_the_condition(seed):
    chance = random.Random(seed)
    solved = 0
    for _ in range(30):
        condition = random_condition(chance, "iinm")
        count = chance.choice([N, N + M, N // 2, M - 2, 5])
        if INDEX not in symbols_of([condition]) or (found := for_all(INDEX, count, condition)) is None:
            continue
        solved += 1
        for n, m in itertools.product(range(11), repeat=2):
            sizes = {N: n, M: m}
            expected = all(evaluate(condition, sizes | {INDEX: index}) for index in range(evaluate(count, sizes)))
            assert bool(evaluate(found, sizes)) == expected, (condition, count, found, sizes)
    assert solved >= 15


@pytest.mark.parametrize("seed", range(3))
def test_plainest_admits_the_same_sizes_where_the_given_holds(seed):
    chance = random.Random(seed)
    solved = 0
    for _ in range(40):
        condition = random_condition(chance, "n")
        given = parse(chance.choice(["1", "n >= 3", "n <= 40", "n % 2 == 1"]))
        if not isinstance(condition, Expr) or (found := plainest(N, condition, given)) is None:
            continue
        solved += 1
        for sizes in ({N: size} for size in [*range(100), 10**9, 10**9 + 1]):
            if evaluate(given, sizes):
                assert bool(evaluate(found, sizes)) == bool(evaluate(condition, sizes)), (condition, given, sizes)
    assert solved >= 15


def test_a_product_with_the_subject_has_no_answer():
    assert for_all(INDEX, N, parse("i*m <= 20")) is None
    assert plainest(N, parse("n*n <= 20"), 1) is None


def test_a_product_without_the_subject_is_a_variable_of_its_own():
    found = for_all(INDEX, N, parse("i < n*m - 3"))
    for n, m in itertools.product(range(7), repeat=2):
        assert bool(evaluate(found, {N: n, M: m})) == all(index < n * m - 3 for index in range(n))
