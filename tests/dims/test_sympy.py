"""Dims among the rest of sympy, and among the integers that users have."""

import itertools
import random

import numpy as np
import pytest
import sympy

import symshape
from symshape import dims
from tests.dims.formulas import NAMES, condition, formula, python_function

S, P = dims.Symbol("S"), dims.Symbol("P")


@pytest.mark.parametrize("seed", range(4))
def test_a_stock_expression_equals_the_dim_and_is_accepted_back(seed):
    rng = random.Random(seed)
    for _ in range(25):
        text = rng.choice((formula, condition))(rng, rng.randint(1, 3))
        stock = dims.to_sympy(dims.parse(text))
        assert not any(isinstance(node, dims.Expr) for node in sympy.preorder_traversal(stock))
        reread = dims.as_dim(stock)
        for _ in range(4):
            point = dict(zip(NAMES, [rng.choice((0, 1, rng.randint(0, 40))) for _ in NAMES], strict=True))
            expected = python_function(text)(*point.values())
            value = stock.xreplace({symbol: sympy.Integer(point[symbol.name]) for symbol in stock.free_symbols})
            assert dims.as_dim(value) == expected, (text, point)
            assert dims.evaluate(reread, {dims.Symbol(name): size for name, size in point.items()}) == expected


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: sympy.solve(2 * S - 12, S), [6]),
        (lambda: sympy.solve(S * P - 12 * P, S), [12]),
        (lambda: sympy.solve(sympy.Eq(2 * S, 12), S), [6]),
        (lambda: sympy.solve([S + P - 5, S - P - 1], [S, P]), {S: 3, P: 2}),
        (lambda: sympy.solveset(2 * S - 12, S), sympy.FiniteSet(6)),
        (lambda: sympy.roots(S * S - 4, S), {-2: 1, 2: 1}),
        (lambda: sympy.Max(S // 2, P + 1).subs({S: 9, P: 1}), 4),
        (lambda: sympy.Min(S, 2 * S).subs(S, 3), 3),
        (lambda: sympy.diff(S * S * P + P // 2, S).subs({S: 3, P: 5}), 30),
        (lambda: sympy.degree(S * (S + P), S), 2),
        (lambda: sympy.cancel((S * S - 1) / (S - 1)).subs(S, 4), 5),
        (lambda: sympy.limit((2 * S + 1) / S, S, sympy.oo), 2),
        (lambda: sympy.summation(2 * S, (S, 0, P)).subs(P, 3), 12),
        (lambda: sympy.floor((S + 1) / 2).subs(S, 4), 2),
        (lambda: (2 * S + 3).coeff(S), 2),
        (lambda: (S + 1).subs(S, 0.5), 1.5),
    ],
)
def test_everyday_calls_work(call, expected):
    assert call() == expected


@pytest.mark.parametrize(
    "call",
    [
        lambda: sympy.solve(S // 2 - 3, S),
        lambda: sympy.solve(2 * S >= 12, S),
        lambda: sympy.diff(S // 2, S),
        lambda: sympy.Poly(S // 2, S),
        lambda: sympy.integrate(S % 2, S),
        lambda: sympy.limit((S // 2) / S, S, sympy.oo),
    ],
)
def test_what_cannot_work_names_the_way_out(call):
    with pytest.raises(TypeError, match="to_sympy"):
        call()


@pytest.mark.parametrize("name", ["add", "sub", "mul", "floordiv", "ceildiv", "mod", "minimum", "maximum", "eq", "lt"])
def test_every_kind_of_integer_gives_the_same_dim(name):
    function = getattr(dims, name)
    for first, second in itertools.product((int, np.int32, np.uint8, sympy.Integer), repeat=2):
        result = function(first(23), second(8))
        assert type(result) is int and result == function(23, 8)
        assert function(S, second(8)) is function(S, 8)
    assert symshape.prove("23 // 8 == 2") is True


@pytest.mark.parametrize("value", [8.0, sympy.Rational(1, 2), None])
def test_what_is_no_integer_is_refused(value):
    with pytest.raises(symshape.InputError, match="is not a size"):
        dims.ceildiv(16, value)


def test_pythons_own_comparison_is_no_claim():
    with pytest.raises(symshape.InputError, match=r"dims\.eq"):
        symshape.prove(S % 4 == 0)


def test_dividing_by_what_is_no_dim_gives_sympys_value():
    divisor = sympy.Rational(8, 3)
    top = 3 * (S % 4)
    for size in range(12):
        assert (top // divisor).subs(S, size) == 3 * (size % 4) // divisor
        assert (top % divisor).subs(S, size) == 3 * (size % 4) % divisor
