import numpy as np
import pytest

import symshape
from tests.rules.single_op import assert_agrees, computed, fixed, floats, inferred, integers


@pytest.mark.parametrize("reduction", ["add", "mul", "max", "min"])
@pytest.mark.parametrize(("shape", "axis"), [((0, 4), 0), ((5, 1), 0), ((2, 6), -1)])
def test_scatter_elements(reduction, shape, axis):
    indices = integers(*shape, low=-3)
    assert_agrees("ScatterElements", floats(3, 4), indices, floats(*shape), axis=axis, reduction=reduction)


def test_scatter_before_opset_11():
    assert_agrees("Scatter", floats(3, 2), np.array([[2, 0]]), floats(1, 2), opset=10)


@pytest.mark.parametrize("reduction", ["add", "mul", "max", "min"])
@pytest.mark.parametrize(("lead", "depth"), [((), 3), ((0,), 1), ((6,), 2), ((2, 4), 3)])
def test_scatter_nd(reduction, lead, depth):
    x = floats(3, 4, 5)
    assert_agrees("ScatterND", x, integers(*lead, depth, low=-3), floats(*lead, *x.shape[depth:]), reduction=reduction)


def test_an_empty_tuple_points_to_the_whole_tensor():
    result = computed(
        "scatter_nd", np.array([1, 2]), np.zeros((2, 0), np.int64), np.array([[1, 1], [5, 0]]), reduction="add"
    )
    assert result.tolist() == [7, 3]


def test_a_mean_of_integers_rounds_down_and_does_not_overflow():
    top = 2**63 - 1
    x, updates = np.array([top, -1, 7]), np.array([top, top - 3, -2])
    assert computed("scatter_elements", x, np.array([0, 0, 1]), updates, reduction="mean").tolist() == [top - 1, -2, 7]


@pytest.mark.parametrize(("mode", "starts"), [("linear", None), ("linear", [3, 0]), ("circular", [4, 9])])
def test_tensor_scatter(mode, starts):
    assert_agrees("TensorScatter", floats(2, 5, 3), floats(2, 2, 3), starts and fixed(starts), mode=mode, opset=24)


def test_contents_flow_through():
    assert inferred("scatter_elements", fixed([0, 0, 0]), fixed([-1, 0]), fixed([7, 8])).contents == ["8", "0", "7"]
    assert inferred("scatter_nd", fixed([[0, 0], [0, 0]]), fixed([[1]]), fixed([[7, 8]])).contents == list("0078")
    assert inferred("scatter_nd", fixed([1, 2]), fixed([1]), fixed(9)).contents == ["1", "9"]
    assert inferred("scatter_nd", fixed([1, 2]), fixed([[0]]), "int64[1]").contents == ["None", "2"]
    assert inferred("scatter_nd", fixed([1, 2]), fixed([1]), fixed(9), reduction="add").contents is None


def test_demands():
    assert inferred("scatter_nd", "float32[N, M]", fixed([[4, -2]]), "float32[1]").constraints == ["M >= 2", "N >= 5"]
    assert inferred("tensor_scatter", "float32[1, N, 2]", "float32[1, 3, 2]", fixed([4])).constraints == ["N >= 7"]


def test_the_shape_survives_operands_of_unknown_rank():
    for op in ("scatter_nd", "scatter_elements"):
        assert inferred(op, "float32[N, 2]", "int64[*]", "float32[*]").type == "float32[N, 2]"


@pytest.mark.parametrize(
    ("op", "operands", "attributes", "message"),
    [
        ("scatter_elements", ("float32[3]", fixed([3]), "float32[1]"), {}, "must lie on an axis of size 3"),
        ("scatter_elements", ("float32[3]", "int64[2]", "float32[1]"), {}, "2 and 1 must be equal"),
        ("scatter_elements", (fixed([1]), fixed([0]), fixed([2, 3])), {}, "1 and 2 must be equal"),
        ("scatter_elements", ("bool[3]", "int64[1]", "bool[1]"), {"reduction": "mean"}, "not bool"),
        ("scatter_nd", ("float32[3, 2]", "int64[4, 2]", "float32[4, 2]"), {}, "need tuples of 1 indices"),
        ("scatter_nd", ("float32[3]", "float32[1, 1]", "float32[1]"), {}, "int32 or int64"),
        ("tensor_scatter", ("float32[2, 3]", "float32[2, 1]"), {}, "axis 0 is the batch"),
    ],
)
def test_bad_use_is_explained(op, operands, attributes, message):
    with pytest.raises(symshape.ShapeError, match=message):
        inferred(op, *operands, **attributes)
