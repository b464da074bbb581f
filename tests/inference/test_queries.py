import pickle

import numpy as np
import pytest
import sympy

import symshape
from symshape import InputError, Verdict, ops
from tests.programs import analyse

PROGRAM = """
sym.func @main(%x: float32[B, S, 8], %y: float32[B2, S, 8], %z: float32[T, 1], %mask: bool[S], %any: float32[*]) {
  sym.assume(S <= 512)
  %sum = sym.concat %x, %y {axis = 1}
  %groups = sym.sizes {value = [-1, 32]}
  %flat = sym.reshape %z, %groups
  %size = sym.shape_of %sum
  %zero = sym.sizes {value = [0]}
  %cap = sym.sizes {value = [100]}
  %head = sym.slice %z, %zero, %cap
  %hits = sym.nonzero %mask
  %half = sym.constant {value = array(float32[1], [0.5])}
  sym.return %sum, %flat
}
"""


@pytest.fixture(scope="module")
def analysis():
    return analyse(PROGRAM)


def test_values_are_found_by_name_and_by_ssa_value(analysis):
    output = next(iter(analysis.program.ops)).body.block.last_op.operands[0]
    assert analysis.shape(output) == analysis.shape("sum")
    assert list(map(str, analysis.shape("sum"))) == ["B", "2*S", "8"]
    assert all(isinstance(dim, sympy.Expr) for dim in analysis.shape("sum"))
    assert analysis.dtype("size") == "int64"
    assert str(analysis.element_count("sum")) == "16*B*S"
    with pytest.raises(InputError, match="did you mean 'flat'"):
        analysis.shape("flatt")


def test_what_is_not_known_is_none(analysis):
    assert analysis.shape("any") is analysis.element_count("any") is analysis.contents("x") is None
    assert analysis.shape_at("any", {}) is None


def test_contents(analysis):
    assert analysis.contents("size") == analysis.shape("sum")
    assert analysis.contents("half") == (0.5,)


@pytest.mark.parametrize(
    ("dim", "expected"),
    [
        ("S", (0, 512)), ("B", (0, None)), ("T // 32", (0, None)), ("min(T, 100)", (0, 100)), ("S - B", (None, 512)),
        ("2*S + 1", (1, 1025)), (7, (7, 7)),
    ],
)  # fmt: skip
def test_bounds(analysis, dim, expected):
    assert analysis.bounds(dim) == expected


def test_bounds_of_a_data_symbol_follow_from_the_size_that_caps_it(analysis):
    assert analysis.bounds(analysis.shape("hits")[1]) == (0, 512)
    assert analysis.depends_on_data("hits")
    assert not analysis.depends_on_data("size")


def test_verdicts(analysis):
    assert analysis.same_shape("x", "y") is Verdict.YES
    assert analysis.same_shape("x", "z") is Verdict.NO
    assert analysis.same_shape("x", "sum") is Verdict.UNKNOWN  # they agree where S is 0
    assert analysis.same_shape("x", "any") is Verdict.UNKNOWN
    assert analysis.broadcastable("x", "half") is Verdict.YES
    assert analysis.broadcastable("x", "flat") is Verdict.NO
    assert analysis.broadcastable("x", "z") is Verdict.UNKNOWN


@pytest.mark.parametrize("verdict", Verdict)
def test_a_verdict_has_no_truth_value(verdict):
    with pytest.raises(TypeError, match="proved"):
        bool(verdict)
    assert (verdict.proved, verdict.disproved) == (verdict is Verdict.YES, verdict is Verdict.NO)


def test_shape_at_given_sizes(analysis):
    assert analysis.shape_at("sum", {"B": 2, "S": 5}) == (2, 10, 8)
    assert analysis.shape_at("sum", {"B2": 0, "S": 1}) == (0, 2, 8)
    assert analysis.shape_at("flat", {analysis.shape("z")[0]: np.int64(64)}) == (2, 32)


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ({"B": 1, "S": 600}, r"does not run at B=1, S=600: S <= 512"),
        ({"B": 1, "B2": 2, "S": 1}, r"from concat 'sum'"),
        ({"B": 1, "S": 1, "T": 33}, r"T % 32 == 0"),
        ({"B": 1}, "needs a size for S"),
        ({"b": 1}, "no symbol 'b'; did you mean 'B'"),
        ({"B": -1}, "whole number"),
    ],
)
def test_shape_at_refuses(analysis, sizes, message):
    with pytest.raises(InputError, match=message):
        analysis.shape_at("sum", sizes)


def test_demands(analysis):
    (demand,) = analysis.demands("flat")
    assert (str(demand.condition), demand.kind, demand.on_inputs) == ("T % 32 == 0", "required", True)
    assert analysis.demands("head") == analysis.demands("x") == []
    assert [(demand.kind, demand.on_inputs) for demand in analysis.demands("hits")] == [("bound", False)]
    assert [str(demand.condition) for demand in analysis.demands()] == [c.expr for c in analysis.constraints]


@pytest.mark.parametrize("name", ["flat", "head"])
def test_dims_survive_subs_lambdify_and_pickling(analysis, name):
    dim, size = analysis.shape(name)[0], analysis.shape("z")[0]
    sizes = [0, 32, 96, 128]
    expected = [analysis.shape_at(name, {"T": n})[0] for n in sizes]
    assert [dim.subs(size, n) for n in sizes] == expected
    assert [dim.subs({"T": n}) for n in sizes] == expected
    assert sympy.lambdify([size], dim)(np.array(sizes)).tolist() == expected
    assert pickle.loads(pickle.dumps(analysis.shape(name))) == analysis.shape(name)
    assert pickle.loads(pickle.dumps(analysis.demands())) == analysis.demands()


def test_a_question_may_be_asked_inside_a_branch():
    def model(x):
        return ops.cond(x.size(0) > 8, lambda: ops.relu(x[:8]).named("head"), lambda: x)

    analysis = symshape.infer(symshape.trace(model, x="float32[N]"))
    head = analysis.value("head")
    assert analysis.prove("N >= 9") is None
    assert [analysis.prove("N >= 9", at=place) for place in ("head", head.owner, head.owner.parent)] == [True] * 3
    assert analysis.bounds("N", ["N <= 20"], at=head) == (9, 20)
    assert analysis.simplify("min(N, 8)", at=head) == 8
    assert analysis.bounds("N") == (0, None)


def test_two_reshapes_of_unranked_values_have_their_own_sizes():
    def model(x, y):
        rest = ops.constant(value=np.array([-1]))
        return {"a": ops.reshape(x, rest), "b": ops.reshape(y, rest)}

    analysis = symshape.infer(symshape.trace(model, x="float32[*]", y="float32[*]"))
    assert not analysis.same_shape("a", "b").proved
