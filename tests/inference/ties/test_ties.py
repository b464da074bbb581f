import random

import numpy as np
import pytest
from xdsl.rewriter import InsertPoint

import symshape
from symshape import ops
from symshape.cli import main


def analysed(function, assume=(), **types):
    return symshape.infer(symshape.trace(function, **types), assume)


def sources(chain):
    return [link.source.split()[0] for link in chain.links]


def test_a_product_ties_only_its_inner_axes_though_all_sizes_match():
    analysis = analysed(lambda a, b: {"c": a @ b}, a="float32[8, 8]", b="float32[8, 8]")
    assert analysis.equal_axes("a", 0, tied=True) == [("a", 0), ("c", 0)]
    assert analysis.equal_axes("a", 1, tied=True) == [("a", 1), ("b", 0)]
    assert len(analysis.equal_axes("a", 0)) == 6
    assert str(analysis.explain_tie(("a", 0), ("b", 1))) == "a:0 and b:1 are both 8, but no chain of ops ties them"


def test_the_chain_is_the_shortest():
    def model(x, y):
        far = ops.relu(ops.neg(ops.tanh(x)))
        return {"sum": far + ops.transpose(x @ y)}

    analysis = analysed(model, x="float32[N, N]", y="float32[K, K]")
    assert sources(analysis.explain_tie(("y", 1), ("sum", 0))) == ["matmul", "transpose", "add"]
    assert sources(analysis.explain_tie(("x", 1), ("y", 0))) == ["matmul"]


@pytest.mark.parametrize("size", ["N", "6"])
def test_a_size_is_followed_through_a_shape(size):
    analysis = analysed(lambda x: {"y": ops.full(ops.shape_of(x)[1:], np.float32(0))}, x=f"float32[6, {size}]")
    chain = analysis.explain_tie(("x", 1), ("y", 0))
    assert chain.links[0].to == "shape_of[1]"
    assert analysis.explain_tie(("x", 0), ("y", 0)).links is None


def test_a_reshape_ties_the_axes_that_it_keeps():
    analysis = analysed(lambda x: {"y": ops.reshape(x, [4, 2, 2, 4])}, x="float32[4, 4, 4]")
    assert [analysis.equal_axes("x", axis, tied=True)[1:] for axis in range(3)] == [[("y", 0)], [], [("y", 3)]]


def test_a_kernel_is_not_tied_to_a_result_of_its_size():
    analysis = analysed(lambda x, w: {"y": ops.conv(x, w, padding=(1, 1))}, x="float32[3, 3, 3]", w="float32[3, 3, 3]")
    assert analysis.equal_axes("y", 2, tied=True) == [("x", 2), ("y", 2)]
    assert analysis.equal_axes("y", 1, tied=True) == [("w", 0), ("y", 1)]


def test_declarations_and_assumptions_tie_too():
    analysis = analysed(lambda x, y: (ops.relu(x), y), ["T == S"], x="float32[B, S]", y="float32[B, T]")
    assert analysis.explain_tie(("x", 0), ("y", 0)).links[0].source == "the inputs' declared shapes"
    assert [link.source for link in analysis.explain_tie(("x", 1), ("y", 1)).links] == ["the user"]


def test_a_tie_passes_through_a_loop():
    def model(x, w):
        (y,) = ops.loop(lambda _index, h: (True, ops.relu(h @ w)), x, limit=1000)
        return {"y": y}

    analysis = analysed(model, x="float32[B, 4]", w="float32[4, 4]")
    assert ("y", 0) in analysis.equal_axes("x", 0, tied=True)


def test_a_demand_in_a_branch_ties_nothing_outside():
    def model(x, y, flag):
        return ops.cond(flag, lambda: ops.concat(x, y, axis=1), lambda: x)

    analysis = analysed(model, x="float32[A, 2]", y="float32[B, 2]", flag="bool[]")
    assert str(analysis.explain_tie(("x", 0), ("y", 0))) == "nothing ties x:0, which is A, to y:0, which is B"


@pytest.mark.parametrize("seed", range(10))
def test_tied_axes_have_one_size_in_a_run(seed):
    rng = random.Random(seed)
    steps = [
        ops.relu,
        ops.transpose,
        lambda x: x[1:],
        lambda x: ops.concat(x, x, axis=0),
        lambda x: x @ ops.transpose(x),
    ]

    def model(x):
        values = [x]
        for _ in range(8):
            values.append(rng.choice(steps)(rng.choice(values)))
        return {f"v{number}": value for number, value in enumerate(values[1:])}

    analysis = analysed(model, x="float32[A, B]")
    results = symshape.compile(analysis)(np.ones((17, 29), np.float32))
    shapes = {"x": (17, 29)} | {name: result.shape for name, result in zip(analysis.outputs, results, strict=True)}
    for name, shape in shapes.items():
        for axis, size in enumerate(shape):
            tied = analysis.equal_axes(name, axis, tied=True)
            assert (name, axis) in tied
            assert {shapes[other][at] for other, at in tied if other in shapes} == {size}


def test_the_graph_has_the_ties_and_follows_an_update():
    analysis = analysed(lambda x: {"y": ops.transpose(x)}, x="float32[A, B]")
    (tie,) = analysis.graph.predecessors(("axis", "y", 0))
    assert set(analysis.graph.successors(tie)) == {("axis", "x", 1), ("axis", "y", 0)}
    old = analysis.value("y").owner
    with ops.building(InsertPoint.before(old), analysis) as edit:
        edit.replace(old, ops.relu(analysis.value("x")))
    assert analysis.equal_axes("y", 0, tied=True) == [("x", 0), ("y", 0)]


def test_the_command_prints_the_chain(tmp_path, capsys):
    path = tmp_path / "p.mlir"
    path.write_text(str(symshape.trace(lambda a, b: {"c": a @ b}, a="float32[M, K]", b="float32[L, N]")))
    assert main(["explain", str(path), "a:1", "b:-2"]) == 0
    assert capsys.readouterr().out.startswith("a:1 and b:0 are tied, and both are K\n  a:1\n  b:0  by matmul")
    assert main(["explain", str(path), "a", "b:0"]) == 2
    assert main(["explain", str(path), "a:2", "b:0"]) == 2
    assert "has no axis 2" in capsys.readouterr().err
