import numpy as np
import pytest
import sympy

import symshape
from symshape import ops


def output_types(function, **inputs):
    analysis = symshape.infer(symshape.trace(function, **inputs))
    return [str(analysis.type(name)) for name in analysis.outputs]


@pytest.mark.parametrize("rows", [lambda x: x.shape[0], lambda x: "N", lambda x: sympy.Symbol("N")])
def test_a_shape_may_be_computed_or_named(rows):
    assert output_types(lambda x: ops.reshape(x, [rows(x), 2, 2]), x="float32[N, 4]") == ["float32[N, 2, 2]"]


def test_python_numbers_take_the_tensors_dtype():
    program = symshape.trace(lambda x: (~x & 3, 1 - x), x="uint8[N]")
    masked, wrapped = symshape.compile(program)(np.array([1, 6], np.uint8))
    assert (masked.dtype, masked.tolist(), wrapped.tolist()) == (np.uint8, [2, 1], [0, 251])


def test_a_dict_names_the_outputs():
    analysis = symshape.infer(symshape.trace(lambda x: {"same": x, "twice": x + x}, x="float32[N]"))
    assert (analysis.inputs, analysis.outputs) == (["x"], ["same", "twice"])


@pytest.mark.parametrize(
    ("options", "shape"),
    [
        ({"padding": 1, "stride": 2}, "N, 8, (D + 1) // 2, (H + 1) // 2, (W + 1) // 2"),
        ({"padding": [0, 1, 2]}, "N, 8, D - 2, H, W + 2"),
        ({"padding": [0, 1, 2, 3, 0, 0]}, "N, 8, D - 1, H + 3, W - 2"),
        ({"padding": [[0, 0], [0, 0], [0, 1], [2, 3], [0, 0]]}, "N, 8, D - 1, H + 3, W - 2"),
        ({"padding": "Same", "stride": (1, 2, 3), "dilation": 2}, "N, 8, D, (H + 1) // 2, (W + 2) // 3"),
        ({"padding": "VALID", "dilation": 2, "groups": 2}, "N, 8, D - 4, H - 4, W - 4"),
        ({"padding": [[0, 0], [1, 1], [0, 0], [0, 0], [0, 0]], "data_format": "NDHWC"}, "N, C, D - 2, H - 2, 8"),
    ],
)
def test_conv3d_takes_every_form_of_padding(options, shape):
    inputs = {"x": "float32[N, C, D, H, W]", "w": "float32[8, 2, 3, 3, 3]"}
    found = output_types(lambda x, w: ops.conv3d(x, w, **options), **inputs)
    assert found == [f"float32[{shape}]"]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: ops.conv3d(x, x, padding=[[1, 1]] * 3), "one, three or six integers, or five pairs"),
        (lambda x: ops.conv3d(x, x, padding=[[1, 1]] * 5), "batch and channel axes cannot be padded"),
        (lambda x: ops.transpose(x, [1, 0]), "give perm by name"),
        (lambda x: ops.reduce_sum(x, axis=1), "did you mean 'axes'"),
        (lambda x: x if x > 0 else -x, "ops.cond"),
        (lambda x: [*x.shape], "cannot be unpacked"),
        (lambda x: None, "must return its results"),
        (lambda y: y, "do not match the function's parameters"),
    ],
)
def test_mistakes_are_named(function, message):
    with pytest.raises(symshape.InputError, match=message):
        symshape.trace(function, x="float32[N, 4]")


def test_ops_need_a_trace():
    with pytest.raises(symshape.InputError, match=r"inside symshape\.trace"):
        ops.relu(np.ones(3))
