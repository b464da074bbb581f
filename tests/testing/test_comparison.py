"""Snapshots are compared by meaning, and each regression comes with sizes that show it."""

import random
import re
from itertools import product

import pytest

from symshape.constraints import Fact
from symshape.dims import Symbol, evaluate, parse
from symshape.ir.syntax.types import parse_type
from symshape.testing.comparison import compare
from symshape.testing.differences import Verdict, verdict_of
from symshape.testing.options import Options
from symshape.testing.snapshot import Snapshot


def snapshot(text):
    """Read `x: N; w: K -> y: 2*N | N <= 512 | bound hits <= N`. Lower-case symbols are data, and `u...` unknown."""
    signature, *conditions = text.split("|")
    inputs, outputs = ([named(entry) for entry in side.split(";") if entry.strip()] for side in signature.split("->"))
    constraints = [
        Fact(parse(c.replace("bound", "")), "bound" if "bound" in c else "required", None) for c in conditions
    ]
    names = dict.fromkeys(re.findall(r"\b(?:hits|kept|u)\d*\b", text))
    symbols = {Symbol(name): "unknown" if name.startswith("u") else "data" for name in names}
    return Snapshot(Options(), inputs, outputs, [], symbols, constraints)


def named(entry):
    name, written = entry.split(":")
    return name.strip(), parse_type(written if "[" in written else f"float32[{written}]")


def differences(old, new):
    return [str(difference) for difference in compare(snapshot(old), snapshot(new))]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("x: N, M -> y: N + 2*M", "x: A, B -> y: 2*B + A"),
        ("x: N, M -> y: N, 2*M", "x: M, N -> y: M, 2*N"),
        ("x: N -> y: N", "x: N -> y: N // 2 + (N + 1) // 2"),
        ("x: N -> y: N | N % 4 == 0", "x: N -> y: 4*(N // 4) | N % 4 == 0 | N % 2 == 0"),
        ("x: N -> y: min(N, 512) | N <= 512", "x: N -> y: N | N < 513"),
        ("x: N; w: M -> y: N | N == M", "x: K; w: K -> y: K"),
        ("x: 2*N -> y: N", "x: M -> y: M // 2 | M % 2 == 0"),
        ("x: N + 1 -> y: N", "x: M -> y: M - 1 | M >= 1"),
        ("m: P + S; x: S -> y: P", "m: T; x: S -> y: T - S | T >= S"),
        ("x: N*M -> y: N*M", "x: A*B -> y: A*B"),
        ("x: 3 -> y: 6", "x: N -> y: 2*N | N == 3"),
        ("x: N -> y: hits, 2*hits | bound hits <= N", "x: N -> y: kept, 2*kept | bound kept <= N"),
        ("x: N -> y: hits + 1 | bound hits <= N", "x: N -> y: kept + 1 | bound kept <= N"),
        ("x: N -> y: hits, kept", "x: N -> y: kept, hits"),
        (
            "x: N -> y: kept | bound kept <= hits | bound hits <= N",
            "x: N -> y: hits2 | bound hits2 <= hits3 | bound hits3 <= N",
        ),
        ("x: N -> y: u", "x: N -> y: u2 + 1"),
    ],
)
def test_another_way_to_say_the_same_is_no_change(old, new):
    assert differences(old, new) == differences(new, old) == []


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("x: B, S -> y: S", "x: B, S -> y: S | S <= 512", "runs at S=513 in the snapshot, now needs S <= 512"),
        ("x: S -> y: S", "x: L -> y: L | L <= 10**12", "runs at S=1000000000001 in the snapshot"),
        ("x: N -> y: hits | bound hits <= N", "x: N -> y: hits | N <= 8 | bound hits <= N", "runs at N=9 in"),
        ("x: N -> y: N", "x: N -> y: N | N >= 1", "runs at N=0 in the snapshot, now needs N >= 1"),
        ("x: N -> y: N | N % 4 == 0 | N >= 1000", "x: N -> y: N | N % 8 == 0 | N >= 1000", "runs at N=1004 in"),
        ("x: N -> y: N", "x: N -> y: N | N % 1009 != 777", "runs at N=777 in"),
        ("x: N -> y: N", "x: 1 -> y: 1", "runs at N=2 in the snapshot, now needs x.shape[0] == 1"),
        ("x: 4 -> y: 4", "x: 5 -> y: 5", "runs at x.shape[0]=4 in the snapshot, now needs x.shape[0] == 5"),
        ("x: N; w: M -> y: N", "x: N; w: N -> y: N", "runs at N=1, M=2 in the snapshot, now needs w.shape[0] == N"),
        ("x: N, M -> y: N", "x: N, M -> y: N | N*M <= 4096", "runs at N=1, M=4097 in"),
        ("x: N -> y: N", "x: N -> y: N | N*N <= 10**8", "now needs N**2 <= 100000000"),
        ("x: N -> y: N", "x: N -> y: min(N, 512)", "dim 0 of y was N, now min(N, 512): at N=513 it was 513, now 512"),
        ("x: N -> y: N // 2", "x: N -> y: (N + 1) // 2", "at N=1 it was 0, now 1"),
        ("x: N, M -> y: N, M", "x: M, N -> y: N, M", "at N=1, M=2 it was 1, now 2"),
        ("x: N -> y: N", "x: N -> y: 1", "was N, now 1: at N=2 it was 2, now 1"),
        ("x: N -> y: 3", "x: N -> y: 4", "dim 0 of y was 3, now 4"),
        ("x: N -> y: 2*N", "x: N -> y: u", "was 2*N, now unknown: at N=1 it was 2, now unknown"),
        ("x: N -> y: hits | bound hits <= N", "x: N -> y: N", "was hits, now N: at N=2, hits=1 it was 1, now 2"),
        ("x: N -> y: hits, hits", "x: N -> y: hits, kept", "dim 1 of y was hits, now kept: at hits=1, kept=2"),
        ("x: N -> y: hits | bound hits <= N", "x: N -> y: hits | bound hits <= 2*N", "now N=1, hits=2 is possible"),
        ("x: N -> y: N", "x: N -> y: float16[N]", "its dtype differs at every size, such as N=1"),
        ("x: N -> y: N", "x: N -> y: N, 1", "its rank differs"),
        ("x: N -> y: N", "x: N -> y: float32[*]", "its rank is unknown"),
        ("x: N -> y: N, N", "x: N -> y: float32[N, N] csr nnz(N)", "its layout differs"),
        ("x: N -> y: bool[N] coo nnz(N)", "x: N -> y: bool[N] coo nnz(1)", "nnz of y was N, now 1"),
        ("x: N -> y: sequence(bool[3], N)", "x: N -> y: sequence(bool[3])", "length of y was N, now unknown"),
        ("x: N -> y: N", "x: N -> y: optional(float32[N])", "its kind differs"),
        ("x: N -> y: N", "x: float16[N] -> y: N", "the input x was float32[N], now float16[N]"),
        ("x: N -> y: N", "x: N, 1 -> y: N", "its rank differs"),
        ("x: N -> y: N; z: N", "x: N -> y: N", "the output z is gone"),
        ("x: N -> y: N", "x: N; w: 1 -> y: N", "there is a new input w"),
        ("x: N -> y: N; z: 1", "x: N -> z: 1; y: N", "the outputs were y, z, and are now z, y"),
        ("a: N; b: N; c: N -> y: N", "b: N; a: N; d: N -> y: N", "the inputs were a, b, c, and are now b, a, d"),
        ("x: N -> a: N; b: N", "x: N -> c: N; a: N", "the outputs were a, b, and are now c, a"),
    ],
)
def test_a_regression_is_shown(old, new, shown):
    worst = differences(old, new)[0]
    assert worst.startswith("regression: ") and shown in worst


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("x: S -> y: S | S <= 512", "x: S -> y: S", "now runs at S=513, where the snapshot needs S <= 512"),
        ("x: 1, 3 -> y: 2", "x: B, 3 -> y: 2*B", "now runs at B=2, where the snapshot needs x.shape[0] == 1"),
        ("x: N -> y: u", "x: N -> y: 2*N", "dim 0 of y was unknown, now 2*N"),
        ("x: N -> y: unknown[*]", "x: N -> y: N", "has become known"),
        ("x: N -> y: hits | bound hits <= 2*N", "x: N -> y: hits | bound hits <= N", "the snapshot allows N=1, hits=2"),
    ],
)
def test_a_pure_gain_does_not_fail(old, new, shown):
    (only,) = differences(old, new)
    assert only.startswith("gain: ") and shown in only


def test_a_gain_does_not_hide_a_regression():
    found = differences("x: N -> y: N | N <= 8", "x: N -> y: N | N >= 2")
    assert [line.split(":")[0] for line in found] == ["regression", "gain"]


def test_a_new_name_for_a_value_is_only_noted():
    assert differences("x: N -> y: N", "x: N -> z: N") == ["note: the output y is now called z"]


@pytest.mark.parametrize(
    "new", ["x: A, B, C -> y: A | A**3 + B**3 != C**3", "x: A, B, C -> y: A + (1 if A**3 + B**3 == C**3 else 0)"]
)
def test_what_is_neither_proved_nor_shown_fails(new):
    positive = " | A >= 1 | B >= 1"
    verdict = verdict_of(compare(snapshot("x: A, B, C -> y: A" + positive), snapshot(new + positive)))
    assert verdict == Verdict.UNDECIDED and verdict.fails


def test_verdicts_agree_with_brute_force():
    rng = random.Random(7)
    sizes = ["N", "M", "N + M", "min(N, 5)", "N // 2", "(N + 1) // 2", "N - N // 2", "max(N, M)", "N*M", "2*(N // 2)"]
    demands = ["N <= 5", "N % 2 == 0", "N % 4 == 0", "N >= M", "M >= 1", "N == M", "N + M <= 9", "M <= 4"]
    points = [{Symbol("N"): n, Symbol("M"): m} for n, m in product(range(13), repeat=2)]
    for _ in range(80):
        sides = [(rng.choice(sizes), rng.sample(demands, rng.randrange(3))) for _ in range(2)]
        if rng.random() < 0.5:
            sides[1] = sides[0][0], sides[1][1]
        old, new = ([p for p in points if all(evaluate(parse(c), p) for c in given)] for _, given in sides)
        was, now = (parse(size) for size, _ in sides)
        regressed = any(p not in new or evaluate(was, p) != evaluate(now, p) for p in old)
        expected = Verdict.REGRESSION if regressed else Verdict.GAIN if old != new else Verdict.NOTE
        texts = [" | ".join([f"x: N, M -> y: {size}", *given]) for size, given in sides]
        assert verdict_of(compare(*map(snapshot, texts))) == expected, texts
