import random
from itertools import product

import pytest

import symshape
from symshape import dims, ops

FACTORS = [
    "B",
    "S",
    "P",
    "(S + P)",
    "(S//2 + 1)",
    "(S//4 + 1)",
    "((P + 1)//2)",
    "min(S, 5)",
    "max(S, P)",
    "(S - 2)",
    "3",
]
LIMITS = ["B >= 1", "B <= 4", "S + P <= 9", "S >= 2", "P <= S", "S % 2 == 0"]
POINTS = [dict(zip("BSP", point, strict=True)) for point in product([0, 1, 2, 4, 7], range(13), range(13))]


@pytest.fixture(scope="module")
def analysis():
    return symshape.infer(symshape.trace(lambda x: ops.relu(x), x="float32[B, S, P]"))


def value(text, point):
    return eval(text, {"min": min, "max": max}, point)


@pytest.mark.parametrize("seed", range(60))
def test_no_answer_is_refuted_by_brute_force(analysis, seed):
    rng = random.Random(seed)
    left, right = ("*".join(rng.choices(FACTORS, k=rng.randint(1, 3))) for _ in range(2))
    assume = rng.sample(LIMITS, rng.randint(0, 3))
    points = [point for point in POINTS if all(value(limit, point) for limit in assume)]
    answer = analysis.prove(f"{left} <= {right}", assume)
    assert answer is None or {value(f"{left} <= {right}", point) for point in points} == {answer}

    low, high = analysis.bounds(left, assume)
    values = [value(left, point) for point in points]
    assert low is None or low <= min(values)
    assert high is None or high >= max(values)

    simple = analysis.simplify(f"max({left}, {right})", assume)
    assert all(value(str(simple), point) == value(f"max({left}, {right})", point) for point in points[::7])


def test_an_index_fits_32_bits_under_a_joint_limit(analysis):
    claim = "B*S*(S + P) < 2**31"
    assert analysis.prove(claim, ["B <= 8", "S + P <= 4096"]) is True
    assert analysis.prove(claim, ["B <= 128", "S + P <= 4096"]) is None
    assert analysis.prove(claim) is None


def test_products_are_compared_factor_by_factor(analysis):
    assert analysis.prove("B*(S//4 + 1)*(P//4 + 1) >= (S//8 + 1)*(P//8 + 1)", ["B >= 1"]) is True
    batch, seq, _ = analysis.shape("x")
    assert analysis.simplify(dims.maximum(seq, batch * seq), ["B >= 1"]) == batch * seq
