import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import symshape
from symshape import ops
from symshape.views.dot import to_dot


def report(function, assume=(), bind=None, **inputs):
    found = symshape.infer(symshape.trace(function, **inputs), assume, bind=bind).to_dict()
    return [found["values"][name]["shape"] for name in found["outputs"]], [c["expr"] for c in found["constraints"]]


def contradictions(function, assume=(), bind=None, **inputs):
    with pytest.raises(symshape.ShapeError) as caught:
        report(function, assume, bind, **inputs)
    assert pickle.loads(pickle.dumps(caught.value)).contradictions == caught.value.contradictions
    return caught.value.contradictions


def ones(*shape):
    return np.ones(shape, np.float32)


@pytest.mark.parametrize(
    ("claim", "assume", "verdict"),
    [
        ("8*(d//8) == d", ["d % 8 == 0"], True),
        ("d % 8 == 0", ["d % 4 == 0"], None),
        ("d % 8 == 0", ["d % 4 == 2"], False),
        ("s == t", ["b*s == b*t", "b >= 1"], True),
        ("s == t", ["b*s == b*t"], None),
        ("b*s <= b*t", ["s <= t"], True),
        ("b*s <= 256", ["b <= 8", "s <= 32"], True),
        ("n*(n + 1) == 7", [], False),
        ("(a*b) % 4 == 0", ["a % 2 == 0", "b % 2 == 0"], True),
        ("(a*b)//b == a", [], None),
        ("(a*b)//b == a", ["b >= 1"], True),
        ("n % k < k", ["k >= 1"], True),
        ("k*(n//k) <= n", ["k >= 1"], True),
        ("broadcast(n, m) == n", ["n >= 2", "m == 1 or m == n"], True),
        ("broadcast(n, 4) == 4", [], None),
        ("n*(n + 1) % 2 == 0", [], True),
        ("n*n == 4*m + 2", [], False),
        ("a*b <= c*d", ["a <= c", "b <= d"], True),
        ("max(a, b)*min(a, b) == a*b", [], True),
        ("n//a//b == n//(a*b)", ["a >= 1", "b >= 1"], True),
        ("(n*k + r)//k == n", ["r < k"], True),
        ("(n + k) % k == n % k", ["k >= 1"], True),
        ("n < 2**63", [], True),
    ],
)
def test_prove(claim, assume, verdict):
    assert symshape.prove(claim, assume) is verdict


def test_assumptions_that_clash_are_an_error():
    with pytest.raises(symshape.ShapeError) as caught:
        symshape.prove("n >= 0", ["n % 2 == 1", "m >= 3", "n % 4 == 0"])
    assert [cause.expr for cause in caught.value.contradictions[0].causes] == ["n % 2 == 1"]


def test_a_size_is_not_a_claim():
    with pytest.raises(symshape.InputError, match="not a condition"):
        symshape.prove("n + 1")


def test_equalities_reach_values_inferred_earlier():
    assert report(lambda x: (ops.relu(x), x @ ones(3, 2)), x="float32[N, K]") == ([["N", 3], ["N", 2]], ["K == 3"])


@pytest.mark.parametrize(
    ("assume", "shape"),
    [
        (["2*a == 8"], [4, "b", "c"]),
        (["a + b == 10", "a - b == 2"], [6, 4, "c"]),
        (["a == b + c"], ["b + c", "b", "c"]),
        (["a*b == 12", "b == 4"], [3, 4, "c"]),
        (["a >= 5", "a <= 5"], [5, "b", "c"]),
        (["a == 1 or a == b", "a >= 2"], ["a", "a", "c"]),
    ],
)
def test_equalities_are_solved(assume, shape):
    assert report(ops.relu, assume, x="float32[a, b, c]")[0] == [shape]


def test_facts_simplify_shapes():
    assert report(ops.relu, ["H % 4 == 0"], x="float32[H, 4*(H//4), 2*((H + 3)//4)]")[0] == [["H", "H", "H // 2"]]


def test_demands_are_listed_once_and_reduced():
    def model(x):
        return [ops.reshape(x, [-1, size]) for size in (2, 4, 3, 2)] + [ops.gather(x, last) for last in (3, 23)]

    assert report(model, x="float32[N]")[1] == ["N % 12 == 0", "N >= 24"]


def test_remainders_of_nested_halvings_combine():
    shapes, demands = report(ops.relu, ["d//4 % 2 == 0", "d//2 % 2 == 0", "d % 2 == 0"], x="float32[d, 8*(d//8)]")
    assert (shapes, demands) == ([["d", "d"]], ["d % 8 == 0"])


def test_an_awkward_demand_on_one_size_is_restated():
    found = report(lambda x: ops.concat(x[::3], x[::3], x[::3]) @ x, x="float32[N]")
    assert found[1] == ["N % 3 == 0"]


def test_a_clamped_slice_meeting_a_broadcast_limits_the_size():
    assert report(lambda x, t: x + t[: x.size(0)], x="float32[seq]", t="float32[512]") == ([["seq"]], ["seq <= 512"])


def test_gathering_at_a_range_limits_the_size():
    def model(x, table):
        return ops.gather(table, ops.arange(0, x.size(0), 1))

    assert report(model, x="float32[seq]", table="float32[512, 8]") == ([["seq", 8]], ["seq <= 512"])


def test_a_contradiction_names_both_ops_and_no_other():
    def model(x, y):
        near, other = (x @ ones(3, 2)).named("near"), y @ ones(7, 2)
        return near, other, (ops.relu(ops.relu(x)) @ ones(4, 2)).named("far")

    (found,) = contradictions(model, x="float32[2, K]", y="float32[2, J]")
    assert found.source.startswith("matmul 'far' at test_reasoning.py:")
    assert found.operands == ("float32[2, 3]", "float32[4, 2]")
    assert [(cause.expr, cause.source.split(" at ")[0]) for cause in found.causes] == [("K == 3", "matmul 'near'")]


def test_causes_are_found_through_derivations():
    def model(a, b, c):
        return a @ ones(3), b @ ones(4), ops.concat(a, b) @ c, c @ ones(8)

    (found,) = contradictions(model, a="float32[A]", b="float32[B]", c="float32[C]")
    assert [cause.expr for cause in found.causes] == ["A == 3", "B == 4", "C == 7"]


def test_every_independent_contradiction_is_reported_once():
    def model(x):
        first = x @ ones(4, 5)
        return ops.relu(first) @ ones(6, 2), ops.bmm(x, x)

    assert [found.problem for found in contradictions(model, x="float32[N, 3]")] == [
        "the inner sizes 3 and 4 must be equal",
        "the inner sizes 5 and 6 must be equal",
        "x must have rank 3, not 2",
    ]


def test_a_repeat_is_left_out_but_not_a_twin_with_other_causes():
    def model(x, y):
        return x @ ones(3), y @ ones(3), *((v @ ones(4)).named(name) for v, name in ((x, "a"), (x, "b"), (y, "c")))

    found = contradictions(model, x="float32[K]", y="float32[J]")
    assert [(c.source.split(" at ")[0], c.causes[0].expr) for c in found] == [
        ("matmul 'a'", "K == 3"),
        ("matmul 'c'", "J == 3"),
    ]


def test_a_bound_size_that_fails_gets_the_nearest_that_run():
    (found,) = contradictions(lambda x: ops.reshape(x, [-1, 4]), bind={"depth": 10}, x="float32[depth]")
    assert found.nearest == {"depth": (10, 8, 12)}
    assert "depth=10 fails; 8 and 12 run" in str(found)


def test_an_assumption_may_speak_of_a_data_symbol():
    shapes, demands = report(lambda x: ops.nonzero(x)[:, :100], ["hits <= 50"], x="float32[N]")
    assert (shapes, demands) == ([[1, "hits"]], ["hits <= N", "hits <= 50"])


def test_a_misspelt_symbol_gets_the_nearest_name():
    with pytest.raises(symshape.InputError, match="no symbol 'sqe'; did you mean 'seq'"):
        report(ops.relu, ["sqe <= 8"], x="float32[batch, seq]")


@pytest.mark.parametrize(
    ("given", "target", "expected"),
    [
        ("float32[N, M]", lambda x: [x.size(0), x.size(1)], []),
        ("float32[N, 3]", lambda x: [3, x.size(0)], [("N >= 1", "required", None)]),
        ("float32[N, M]", lambda x: [x.size(1), x.size(0)], [("M >= 1 or N == 0", "required", None)]),
        ("float32[N, M, K]", lambda x: [x.size(1), x.size(0), x.size(2)], [("M >= 1", "assumed", "nonzero-reshape")]),
    ],
)
def test_a_computed_reshape_size_of_zero(given, target, expected):
    program = symshape.trace(lambda x: ops.reshape(x, target(x), copy_zero=True), x=given)
    assert [(c.expr, c.kind, c.reason) for c in symshape.infer(program).constraints][:1] == expected


def test_a_size_read_from_data_is_told_from_one_that_was_lost():
    def model(x, n):
        lost = ops.cast(ops.sqrt(ops.cast(x.size(0), to="float32")), to="int64")
        return ops.arange(0, n, 1), ops.arange(0, n, 1), ops.arange(0, lost, 1)

    found = symshape.infer(symshape.trace(model, x="float32[N]", n="int64[]")).to_dict()
    first, second, third = (found["values"][name]["shape"][0] for name in found["outputs"])
    assert first == second
    assert [found["symbols"][name]["kind"] for name in (first, third)] == ["data", "unknown"]
    assert "gave up at arange" in found["warnings"][0]


def test_explain_shows_the_ops_and_facts_behind_a_dim():
    def model(x, y):
        return ops.relu(ops.concat(ops.relu(x), y).named("both")[::2]).named("out"), y @ ones(6), x[:3]

    (found,) = symshape.infer(symshape.trace(model, x="float32[N]", y="float32[M]")).explain("out", 0)
    assert found.size == "(N + 7) // 2"
    assert [step.size for step in found.steps] == ["N", "M", "M + N", "(M + N + 1) // 2"]
    assert [fact.expr for fact in found.facts] == ["M == 6"]
    assert "from concat 'both'" in str(found)


def test_the_graph_joins_ops_facts_and_symbols():
    program = symshape.trace(lambda x, y: (x @ y).named('a"b\\'), x="float32[N, K]", y="float32[J, 2]")
    graph = symshape.infer(program).graph
    assert set(graph.successors(("fact", "J == K"))) == {("symbol", "J"), ("symbol", "K")}
    assert [kind for kind, _ in graph.predecessors(("fact", "J == K"))] == ["op"]
    assert "matmul 'a\\\"b\\\\'" in to_dot(graph)


def test_analyses_in_threads_share_no_facts():
    program = symshape.trace(lambda x: ops.concat(x, x)[:9], x="float32[N]")

    def size(n):
        return symshape.infer(program, bind={"N": n}).to_dict()["values"]["slice"]["shape"][0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(size, range(40))) == [min(2 * n, 9) for n in range(40)]


def test_the_report_does_not_depend_on_the_hash_seed():
    script = (
        "import symshape; from symshape import ops;"
        "f = lambda x, y, z: ops.reshape((x + y + z)[1:, :x.size(0)], [-1, 4, y.size(1)]);"
        "print(symshape.infer(symshape.trace(f, x='int8[a, b]', y='int8[c, d]', z='int8[e, f]')).to_dict())"
    )
    runs = [
        subprocess.Popen([sys.executable, "-c", script], env={"PYTHONHASHSEED": seed}, stdout=subprocess.PIPE)
        for seed in "12"
    ]
    first, second = (run.communicate()[0] for run in runs)
    assert first == second and b"broadcast(" in first
