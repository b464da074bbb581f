import numpy as np
import pytest

import symshape
from symshape.ir.syntax.program import parse_program
from tests.rules.single_op import assert_agrees, assert_same, computed, fixed, floats, inferred, integers

SHAPES = [(0,), (1,), (7,), (3, 0), (1, 1), (4, 3), (2, 3, 2)]


@pytest.mark.parametrize("shape", SHAPES)
def test_nonzero(shape):
    assert_agrees("NonZero", integers(*shape))


@pytest.mark.parametrize("axis", [None, 0, -1])
@pytest.mark.parametrize("length", [0, 2, 20])
def test_compress(axis, length):
    mask = integers(length) > 0
    assert_agrees("Compress", floats(4, 3), mask, axis=axis)
    assert_agrees("Compress", floats(4, 3), fixed(mask[:6]), axis=axis)


@pytest.mark.parametrize("shape", [(0,), (1,), (9,), (6, 2), (2, 2, 5)])
@pytest.mark.parametrize(("axis", "ascending"), [(None, 0), (None, 1), (0, 0), (-1, 1)])
def test_unique(shape, axis, ascending):
    assert_agrees("Unique", integers(*shape), axis=axis, sorted=ascending, outputs=4)


@pytest.mark.parametrize(("shape", "k"), [((5,), 0), ((1, 1), 1), ((0, 4), 2), ((3, 9), 4)])
@pytest.mark.parametrize("largest", [0, 1])
def test_top_k_keeps_ties_in_order(shape, k, largest):
    assert_agrees("TopK", integers(*shape), fixed([k]), largest=largest, outputs=2)
    assert_agrees("TopK", integers(*shape), np.array([k]), largest=largest, outputs=2)


def test_top_k_before_opset_10():
    assert_agrees("TopK", floats(4, 3), k=2, axis=0, outputs=2, opset=9)


@pytest.mark.parametrize("count", [0, 1, 30])
@pytest.mark.parametrize("centered", [0, 1])
def test_non_max_suppression(count, centered):
    boxes, scores = np.abs(floats(2, count, 4)), floats(2, 3, count)
    thresholds = fixed([0.2], "float32"), fixed([-0.5], "float32")
    assert_agrees("NonMaxSuppression", boxes, scores, fixed([2**63 - 1]), *thresholds, center_point_box=centered)
    assert_agrees("NonMaxSuppression", boxes, scores, np.array([2]), center_point_box=centered)
    assert_agrees("NonMaxSuppression", boxes, scores)


def test_sorting_puts_nan_above_all_and_keeps_ties_in_order():
    x = np.array([1, np.nan, 3, 1], np.float32)
    assert computed("argsort", x).tolist() == [0, 3, 2, 1]
    assert computed("argsort", x, descending=True).tolist() == [1, 2, 0, 3]
    assert_same(computed("sort", x, descending=True), x[[1, 2, 0, 3]])


def test_masked_select_broadcasts():
    x = floats(3, 2)
    assert_same(computed("masked_select", x, np.array([False, True])), x[:, 1])


def test_data_symbols_are_bounded():
    assert inferred("nonzero", "bool[N, 3]") == ("int64[2, hits]", None, ["hits <= 3*N"])
    assert inferred("masked_select", "int8[N, 1]", "bool[M]") == ("int8[selected]", None, ["selected <= M*N"])
    assert inferred("top_k", "float32[N]", "int64[1]") == ("float32[in1]", None, ["in1 <= N"])
    kept = inferred("non_max_suppression", "float32[1, N, 4]", "float32[1, 2, N]", fixed(5))
    assert kept.constraints == ["kept <= 10", "kept <= 2*N"]


def test_known_contents_are_folded():
    assert inferred("nonzero", fixed([[0, 2], [3, 0]]))[:2] == ("int64[2, 2]", ["0", "1", "1", "0"])
    assert inferred("nonzero", fixed(1.5)).type == "int64[0, 1]"
    assert inferred("unique", fixed([3, 1, 3]), ascending=False).contents == ["3", "1"]
    assert inferred("compress", fixed([4, 5, 6]), fixed([False, True])).contents == ["5"]
    assert inferred("masked_select", fixed([4, 5, 6]), fixed([True, False, True])).contents == ["4", "6"]


def test_the_positions_of_ones_are_a_range():
    text = """sym.func @main(%x: float32[N]) {
      %n = sym.shape_of %x
      %one = sym.sizes {value = 1}
      %ones = sym.full %n, %one
      %range = sym.nonzero %ones
      sym.return %range
    }"""
    assert str(symshape.infer(parse_program(text, "range.mlir")).type("range")) == "int64[1, N]"


@pytest.mark.parametrize(
    ("op", "operands", "attributes", "message"),
    [
        ("top_k", ("float32[3]", fixed([4])), {}, "k must be at most 3"),
        ("top_k", ("float32[3]", fixed([-1])), {}, "k must be at least 0"),
        ("top_k", ("float32[3]", fixed([1, 2])), {}, "k must have one element"),
        ("sort", ("complex64[3]",), {}, "not complex64"),
        ("argsort", ("float32[3]",), {"axis": 1}, "axis 1 is out of range"),
        ("compress", ("float32[3]", "bool[3, 1]"), {}, "the mask must have rank 1"),
        ("masked_select", ("float32[3]", "int64[3]"), {}, "must be bool"),
        ("non_max_suppression", ("float32[1, N, 5]", "float32[1, 1, N]"), {}, "4 coordinates"),
    ],
)
def test_bad_use_is_explained(op, operands, attributes, message):
    with pytest.raises(symshape.ShapeError, match=message):
        inferred(op, *operands, **attributes)
