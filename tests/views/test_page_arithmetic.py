"""The page's own arithmetic, held against the engine's."""

import random

import pytest

import symshape
from symshape.dims import Symbol, broadcast, evaluate, parse
from symshape.views.page.formulas import Formulas
from tests.dims.formulas import NAMES, condition, formula

SYMBOLS = list(map(Symbol, NAMES))
EVALUATE = """([table, rows, sizes]) => rows.map(evaluator(table, sizes.map(BigInt))).map(String)"""
OFFER = """([sizes, edited]) => offersFor(readModel(), sizes.map(BigInt), edited).map(offer => offer.map(String))"""


def assuming(conditions):
    return symshape.infer(symshape.trace(lambda x: x, x="float32[a, b, c]"), conditions)


def test_formulas_have_the_engines_values(open_page):
    rng = random.Random(0)
    a, b, c = SYMBOLS
    dims = [parse(make(rng)) for make in (formula, condition) for _ in range(200)]
    dims += [(a - b) // (c - 2), (a - b) % (c - 2), broadcast(a, b, c)]
    formulas = Formulas(SYMBOLS)
    rows = list(map(formulas.row_of, dims))
    page = open_page(assuming([]))
    for _ in range(40):
        sizes = rng.choices([0, 1, 2, 3, 7, 30, 2**53 + 1, 2**63 - 1], k=3)
        found = page.evaluate(EVALUATE, [formulas.table, rows, list(map(str, sizes))])
        assert found == [str(evaluate(dim, dict(zip(SYMBOLS, sizes, strict=True)))) for dim in dims]


@pytest.mark.parametrize(
    "conditions",
    [
        ["a % 32 == 0", "b % 7 == 3", "c >= 400"],
        ["a <= 4 or ((a + 3) // 4) % 8 == 0"],
        ["a == b", "b == c", "a % 4 == 0", "c % 6 == 0"],
        ["a == b + c", "a <= 512"],
        ["a == 3*b + 1", "b == 5*c"],
        ["a + b + c <= 100"],
        ["a == b or a == 1 or b == 1", "c >= a"],
        ["(a // 16)*(b // 16) == 196"],
        ["a*b % 49 == 0", "a*b*c <= 100000"],
    ],
    ids=", ".join,
)
def test_offers_meet_every_constraint_and_are_as_near_as_the_engines(open_page, conditions):
    rng = random.Random(0)
    analysis = assuming(conditions)
    page = open_page(analysis)
    for reach in (10, 300, 300, 5000):
        wanted = [rng.randrange(1, reach) for _ in NAMES]
        found = page.evaluate(OFFER, [list(map(str, wanted)), rng.randrange(3)])
        offers = [list(map(int, offer)) for offer in found]
        for offer in offers:
            assert analysis.shape_at("x", dict(zip(NAMES, offer, strict=True))) == tuple(offer)
        engines = analysis.nearest_sizes(dict(zip(NAMES, wanted, strict=True))).values()
        assert distance(offers[0], wanted) <= distance(engines, wanted)


def distance(sizes, wanted):
    return sum(abs(size - other) for size, other in zip(sizes, wanted, strict=True))


def test_one_offer_keeps_the_size_that_was_just_typed(open_page):
    page = open_page(assuming(["a == b", "b == c"]))
    page.get_by_role("spinbutton", name="a").fill("100000")
    assert page.locator(".offer").all_text_contents() == ["a=64", "b=100000, c=100000"]
