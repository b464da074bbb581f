"""The harness fails where it should."""

import numpy as np
import pytest

from symshape.importers.onnx.node import TRANSLATORS
from tests.importers.harness import Case, Run, assert_all_exercised, check, exercised
from tests.importers.onnx.models import parse

X = np.float32([-1, 0, 2])
NEGATION = parse("g (float[N] x) => (y) { y = Neg (x) }")


@pytest.mark.parametrize("wrong", [X, -X[:2], -X.astype("float64"), -X[None]])
def test_a_wrong_value_size_dtype_or_rank_fails(wrong):
    check(Case(NEGATION, [Run([X], [-X])]))
    with pytest.raises(AssertionError):
        check(Case(NEGATION, [Run([X], [wrong])]))


def test_a_constraint_that_rules_a_run_out_fails():
    model = parse("g (float[N] x) => (y) { at = Constant <value_int = 3> () y = Gather (x, at) }")
    with pytest.raises(AssertionError, match="rules out"):
        check(Case(model, [Run([X], [np.array(0, "float32")])]))


def test_sizes_may_depend_on_data_only_where_the_case_says_so():
    case = Case(parse("g (float[N] x) => (y) { y = NonZero (x) }"), [Run([X], [np.int64([[0, 2]])])])
    check(case._replace(depends_on_data=True))
    with pytest.raises(AssertionError, match="is inferred as"):
        check(case)


def test_only_the_translators_that_finish_count_and_the_others_are_named():
    model = parse("g (float[N] x) => (y) { z = BatchNormalization <spatial = 0> (x) y = Softmax (z) }", opset=6)
    assert list(map(str, exercised(TRANSLATORS, [Case(model, [])]))) == ["Softmax"]
    with pytest.raises(
        AssertionError, match=r"no case exercises: Abs, .* BatchNormalization, .* Softmax since opset 13"
    ):
        assert_all_exercised(TRANSLATORS, [Case(model, [])], {})
