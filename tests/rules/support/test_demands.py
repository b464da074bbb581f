"""Demands on operands' elements: each is stated, or else the op is listed as unchecked."""

import numpy as np
import pytest

import symshape
from tests.importers.onnx.models import parse
from tests.rules.single_op import fixed, inferred

GRAPH = """g (float[N] x, int64[N] data, float[T, N, 1] steps, float[1, 1, N, 4] heads, float[N, 5] scores)
    => (float[] y)
    <int64 zero = {0}, int64 one = {1}, int64[1] front = {0}, int64[1] back = {1}, float[1, 1, 1] w = {1},
     int64[2] rows = {6, 2}, int64[2] square = {6, 4}> {
    n = Size(x)  counted = Range(zero, n, one)  table = ConstantOfShape(rows)  grid = ConstantOfShape(square)
    f = Cast<to=1>(counted)  e = Exp(f)  lost = Cast<to=7>(e)
    %s }"""

USES = {
    "y = GatherElements(x, $)": [],
    "c = Unsqueeze($, back)  y = GatherND(table, c)": ["N <= 6"],
    "c = Unsqueeze($, back)  p = Concat<axis=1>(c, c)  y = GatherND(grid, p)": ["N <= 4"],
    "c = Unsqueeze($, back)  p = Concat<axis=1>(c, c)  y = ScatterND(grid, p, x)": ["N <= 4"],
    "y = ReverseSequence(steps, $)": ["N <= T + 1"],
    "l = Cast<to=6>($)  y = RNN<hidden_size=1>(steps, w, w, , l)": ["N <= T + 1"],
    "p = Unsqueeze($, front)  y = RotaryEmbedding(heads, table, table, p)": ["N <= 6"],
    "y = NegativeLogLikelihoodLoss(scores, $)": ["N <= 5"],
    "d = Add($, one)  y = Div(data, d)": [],
}


def analysis_of(nodes, operand):
    return symshape.infer(parse(GRAPH % nodes.replace("$", operand), opset=23))


@pytest.mark.parametrize("nodes", USES)
def test_elements_that_follow_from_sizes_make_a_demand(nodes):
    analysis = analysis_of(nodes, "counted")
    assert analysis.to_dict()["unchecked"] == []
    assert [found.expr for found in analysis.constraints if found.kind == "required"] == USES[nodes]


@pytest.mark.parametrize("nodes", [*USES, "y = SplitToSequence(x, $)"])
def test_lost_elements_are_unchecked_and_the_callers_are_not(nodes):
    assert analysis_of(nodes, "lost").to_dict()["unchecked"]
    assert not analysis_of(nodes, "data").to_dict()["unchecked"]


def test_a_target_that_is_ignored_need_not_be_a_class():
    assert inferred("nll_loss", "float32[2, C]", fixed([-100, 3]), ignore_index=-100).constraints == ["C >= 4"]


def test_a_size_that_divides_data_cannot_be_zero():
    assert inferred("mod", "int64[N]", ["N - 3"]).constraints == ["N != 3"]


@pytest.mark.parametrize("op", ["tile", "reshape", "squeeze", "unsqueeze", "reduce_sum", "top_k"])
def test_a_list_of_sizes_cannot_be_a_matrix(op):
    with pytest.raises(symshape.ShapeError, match="must have rank 1, not 2"):
        inferred(op, "float32[N]", fixed([[1]]))


def test_the_largest_int32_is_the_end_only_in_int32():
    def sliced(dtype):
        return inferred("slice", "float32[N]", fixed([0], dtype), fixed([2**31 - 1], dtype)).type

    assert sliced(np.int32) == "float32[N]"
    assert sliced(np.int64) == "float32[min(N, 2147483647)]"
