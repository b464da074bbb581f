import random
from math import prod

import numpy as np
import pytest

import symshape
from symshape import Tensor, ops
from symshape.analyses.memory import SLACK_BYTES, bytes_of
from symshape.analyses.worst_case import WorstCase
from symshape.dims import Symbol, evaluate, parse
from symshape.ir import BUILT_IN
from symshape.ir.syntax.types import parse_type
from tests.importers.onnx import models


def cost_of(function, assume=(), **types):
    return symshape.cost(symshape.trace(function, **types), assume)


def floats(*shapes):
    return {f"x{number}": f"float32[{shape}]" for number, shape in enumerate(shapes)}


@pytest.mark.parametrize(
    ("build", "shapes", "macs"),
    [
        (ops.matmul, ["B, 1, M, K", "H, K, N"], "B*H*M*K*N"),
        (lambda a, b: ops.gemm(a, b, transpose_a=True), ["K, M", "K, N"], "M*K*N"),
        (lambda x, w: ops.conv(x, w, groups=2, stride=[2]), ["B, 8, 2*L + 3", "6, 4, 3"], "B*6*(L + 1)*4*3"),
        (lambda x, w: ops.conv_transpose(x, w, stride=[2]), ["B, 8, L + 1", "8, 5, 3"], "B*8*(L + 1)*5*3"),
        (lambda a, b: ops.einsum(a, b, equation="...ij,jk->...ik"), ["B, I, J", "J, K"], "B*I*J*K"),
        (lambda *xs: ops.einsum(*xs, equation="ij,jk,kl"), ["I, J", "J, K", "K, L"], "I*J*K + I*K*L"),
        (lambda x: ops.einsum(x, equation="ij->ji"), ["I, J"], "0"),
        (lambda *xs: ops.attention(*xs)[0], ["B, 4, S, 8", "B, 2, T, 8", "B, 2, T, 6"], "B*4*S*T*(8 + 6)"),
        (lambda *xs: ops.gru(*xs)[0], ["T, B, 5", "1, 12, 5", "1, 12, 4"], "T*B*12*(5 + 4)"),
        (lambda x: ops.relu(x + x), ["N"], "0"),
    ],
)
def test_an_ops_count(build, shapes, macs):
    cost = cost_of(lambda **xs: build(*xs.values()), **floats(*shapes))
    assert cost.analysis.prove(f"{cost.macs} == {macs}") is True
    assert cost.uncounted == []


def test_every_op_that_is_named_as_a_product_has_a_count():
    words = ("conv", "matmul", "gemm", "attention", "lstm", "gru", "rnn", "einsum", "bmm")
    products = [op for name, op in BUILT_IN.items() if set(name.split("_")) & set(words)]
    assert [op.name for op in products if op.count_macs is None] == []


def test_a_loop_counts_each_trip_and_a_branch_its_larger_side():
    def model(x, w, flag):
        def step(_index, rows):
            return True, ops.concat(rows, rows[:1] @ w, axis=0), ops.reduce_sum(rows @ w)

        grown, _ = ops.loop(step, x, limit=x.size(0) + 100)
        return ops.cond(flag, lambda: x @ w @ w, lambda: x @ w), grown

    cost = cost_of(lambda **given: model(**given)[1], ["N >= 1"], x="float32[N, 4]", w="float32[4, 4]", flag="bool[]")
    for size in (1, 7):
        in_loop = sum(16 + 16 * (size + trip) for trip in range(size + 100))
        assert cost.macs.subs("N", size) == in_loop + 32 * size


def test_a_size_that_depends_on_data_has_a_worst_case():
    def model(x, w):
        return ops.cast(ops.transpose(ops.nonzero(x)), to="float32") @ w

    report = cost_of(model, x="float32[A, B]", w="float32[2, 5]").to_dict()
    assert report["macs"] == "10*hits"
    assert report["worst_case"]["macs"] == "10*A*B"


@pytest.mark.parametrize(
    "text",
    [
        "3*hits*N + 2",
        "N - hits",
        "(hits + 3) // 4",
        "min(hits, 5)*hits",
        "hits % 4 + (hits >= 2)",
        "max(hits - 2, 1)",
        "7 if hits == 0 else hits",
        "N // (hits + 1)",
        "N % (hits + 1)",
    ],
)
def test_no_data_exceeds_the_worst_case(text):
    worst = WorstCase(symshape.infer(symshape.trace(ops.nonzero, x="float32[N]"))).greatest(parse(text))
    for size in range(12):
        values = [evaluate(parse(text), {Symbol("N"): size, Symbol("hits"): hits}) for hits in range(size + 1)]
        assert max(values) <= evaluate(worst, {Symbol("N"): size})


def test_an_op_without_a_count_is_named(own_registries):
    @symshape.op
    def outer(cx, x):
        return Tensor(x.dtype, [x.count, x.count])

    program = symshape.trace(lambda x: ops.outer(x), x="float32[N]")
    assert [source.split()[0] for source in symshape.cost(program).uncounted] == ["outer"]
    outer.macs(lambda result, _x: result.count)
    assert str(symshape.cost(program).macs) == "N**2"

    cost = symshape.cost(models.parse("g (float[N] x) => (float[] y) { y = com.example.Other(x) }"))
    assert (cost.uncounted, cost.unsized) == (["Other 'y'"], ["y"])


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("int4[N, 3]", "(3*N + 1) // 2"),
        ("bool[N]", "N"),
        ("complex64[2]", "16"),
        ("float8_e4m3fn[N]", "N"),
        ("float32[A, B, 4] coo(2) nnz(K)", "32*K"),
        ("sequence(float16[3], L)", "6*L"),
    ],
)
def test_bytes_of_a_type(text, size):
    assert bytes_of(parse_type(text)) == parse(size)


@pytest.mark.parametrize("seed", range(15))
def test_the_peak_is_that_of_a_run(seed):
    rng = random.Random(seed)
    steps = [
        lambda a, b: ops.relu(a),
        lambda a, b: ops.concat(a, a, axis=0),
        lambda a, b: a @ ops.transpose(a),
        lambda a, b: ops.concat(ops.flatten(a), ops.flatten(b), axis=0)[None],
        lambda a, b: a[::2],
    ]

    def model(x, y):
        values = [x, y]
        for _ in range(7):
            values.append(rng.choice(steps)(*rng.choices(values, k=2)))
        return values[-1], rng.choice(values)

    cost = cost_of(model, x="float32[A, B]", y="float32[B, 7]")
    body = cost.analysis.main.body
    *nodes, end = (op for op in body.ops if op.name not in ("sym.constant", "sym.sizes"))
    for sizes in ({"A": 1, "B": 90}, {"A": 300, "B": 2}, {"A": 41, "B": 57}):
        alive = set(body.args)
        peak = 0
        for position, op in enumerate(nodes):
            alive |= set(op.results)
            counts = [prod(cost.analysis.shape_at(x, sizes)) * np.dtype(cost.analysis.dtype(x)).itemsize for x in alive]
            peak = max(peak, sum(counts))
            alive &= {operand for later in [*nodes[position + 1 :], end] for operand in later.operands}
        assert peak - 2 * SLACK_BYTES <= cost.peak_bytes.subs(sizes) <= peak


def test_weights_and_an_importers_own_values_are_not_in_the_peak():
    model = models.parse("""g (float[N, 4] x) => (float[N, 4] y) <float[4] w = {1, 2, 3, 4}> {
        h = Mean(x, x, x)  y = Mul(h, w) }""")
    report = symshape.cost(model).to_dict()
    assert (report["peak_bytes"], report["weight_bytes"]) == ("32*N", 16)


def test_what_a_loop_reads_from_outside_lives_through_it():
    def model(x, y):
        (last,) = ops.loop(lambda _index, h: (True, ops.relu(ops.neg(h + y))), x, limit=1000)
        return last

    assert str(cost_of(model, x="float32[N]", y="float32[N]").peak_bytes) == "16*N + 8"


def test_the_size_that_fits_is_valid_and_the_largest():
    cost = cost_of(lambda x: ops.relu(ops.reshape(x, [-1, 8])), x="float32[N]")
    assert [cost.fit("N", cost.weight_bytes + memory) for memory in (8 * 800, 8 * 807, 8 * 808, 10)] == [
        800,
        800,
        808,
        0,
    ]
    assert cost_of(ops.relu, ["N >= 4", "N <= 50"], x="float32[N]").fit("N", 2**30) == 50
    assert cost_of(ops.relu, ["N >= 4"], x="float32[N]").fit("N", 8) is None
    with pytest.raises(symshape.InputError, match="bind the other sizes: B"):
        cost_of(ops.relu, x="float32[B, N]").fit("N", 100)
