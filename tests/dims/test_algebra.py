import pickle
import random

import numpy as np
import pytest
import sympy

from symshape.dims import Symbol, as_dim, bounds, evaluate, parse, show, substitute
from symshape.errors import InputError, LimitError
from tests.dims.formulas import NAMES, condition, formula, python_function

SYMBOLS = [Symbol(name) for name in NAMES]


@pytest.mark.parametrize("seed", range(8))
def test_the_normal_form_means_what_python_means(seed):
    rng = random.Random(seed)
    for _ in range(150):
        text = rng.choice((formula, condition))(rng, rng.randint(1, 4))
        dim = parse(text)
        printed = show(dim)
        original, reprinted, (low, high) = python_function(text), python_function(printed), bounds(dim)
        reread = parse(show(dim, mlir=True))
        for _ in range(12):
            point = [rng.choice((0, 1, 2, rng.randint(0, 12), rng.randint(0, 999))) for _ in NAMES]
            sizes, expected = dict(zip(SYMBOLS, point, strict=True)), original(*point)
            assert evaluate(dim, sizes) == reprinted(*point) == evaluate(reread, sizes) == expected, (text, point)
            assert substitute(dim, sizes) == expected, (text, point)
            assert low <= expected <= high, (text, point)


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("((h - 1)//2 + 1 - 1)//2 + 1", "(h + 3) // 4"),
        ("((s - 10)//5 + 1 - 3)//2 + 1", "s // 10 - 1"),
        ("((s - 10)//5 + 1 - 2)//2 + 1", "(s - 5) // 10"),
        ("(n + n%2)//2", "(n + 1) // 2"),
        ("2*b*(h + 1)*(w//8 + 1)", "2*b*(h + 1)*(w // 8 + 1)"),
        ("b*p + b*s", "b*(p + s)"),
        ("h + (7 - h%7)%7", "7*((h + 6) // 7)"),
        ("(h + 3)//4 + (7 - (h + 3)//4%7)%7", "7*((h + 27) // 28)"),
        ("2*(n//2) + n%2", "n"),
        ("4*(d//4) == d", "d % 4 == 0"),
        ("d//2//2 >= 1", "d >= 4"),
        ("(3*(n%4))%8", "3*(n % 4) % 8"),
        ("(b*s*768)//(b*12)", "64*s"),
        ("(a*k + b*k)//(a + b)", "k"),
        ("min(min(n, 64), 32)", "min(n, 32)"),
        ("max(min(max(n - 1, 0), k) - 1, 0)", "max(min(k - 1, n - 2), 0)"),
        ("n if n > 3 else 3", "max(n, 3)"),
        ("broadcast(n, broadcast(1, m), n)", "broadcast(m, n)"),
        ("s == min(s, 512) or s == 1 or min(s, 512) == 1", "s <= 512"),
        ("past + seq - 1 < total", "total >= past + seq"),
        ("b*s > 0", "b >= 1 and s >= 1"),
        ("n*n == 9", "n == 3"),
        ("-(n//2)", "-(n // 2)"),
    ],
)
def test_formulas_are_reduced(text, printed):
    assert show(parse(text)) == printed


def test_dims_work_with_the_rest_of_sympy():
    dim = parse("min((2*n + 1)//3, m) + broadcast(n, m)*(n % 4) + (n if m > 9 else 0)")
    n, m = Symbol("n"), Symbol("m")
    assert isinstance(dim, sympy.Expr) and dim.free_symbols == {n, m}
    assert dim.subs({n: 7, m: 7}) == dim.subs({"n": 7, sympy.Symbol("m"): 7}) == 26
    assert sympy.lambdify([n, m], dim)(7, 7) == sympy.lambdify([n, m], dim, "math")(7, 7) == 26
    assert sympy.lambdify([n, m], dim)(np.array([7, 1]), np.array([7, 10])).tolist() == [26, 12]
    assert pickle.loads(pickle.dumps(dim)) is dim
    assert as_dim(sympy.ceiling(sympy.Symbol("n") / 4) + 1) is parse("(n + 7)//4")


@pytest.mark.parametrize(
    ("text", "message"),
    [("n / 2", "write //"), ("n +", "expected a size"), ("n // 0", "division by zero"), ("f(n)", "column 2")],
)
def test_bad_text_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


@pytest.mark.parametrize("text", ["N**999999999", "(" * 999 + "n" + ")" * 999, "(9**64)**64", "(a+b+c+d+e+f)**64"])
def test_huge_formulas_are_refused(text):
    with pytest.raises(LimitError):
        parse(text)
