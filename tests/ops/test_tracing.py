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


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x == 7,
        lambda x: 7 != x,  # noqa: SIM300
        lambda x: 2 ** (x % 5),
        lambda x: (6 & x) + (1 | x) + (3 ^ x),
        lambda x: abs(x - 9),
        lambda x: x[:],
        lambda x: x[:, 0],
        lambda x: x[-5::-1],
        lambda x: x[1:, -2:-9:-1, -1:0:-2],
        lambda x: x[1, ::-1, -1],
        lambda x: x[np.int64(1)],
        lambda x: x[..., 1:3],
        lambda x: x[0, ..., 2, 1],
        lambda x: x[None, 1, :, None],
        lambda x: x[..., None, 0, None],
        lambda x: x[1:, [2, 0]],
    ],
)
def test_operators_and_indexing_are_numpys(function):
    x = np.arange(24).reshape(2, 3, 4)
    (found,) = symshape.compile(symshape.trace(function, x="int64[A, B, C]"), check_shapes=True)(x)
    np.testing.assert_array_equal(found, function(x), strict=True)


@pytest.mark.parametrize(("dtype", "number"), [("int64", 0.5), ("uint8", 256), ("uint8", -1), ("bool", 2)])
def test_a_python_number_is_never_changed_to_fit(dtype, number):
    with pytest.raises(symshape.ShapeError, match=f"test_tracing.py.*{number} does not fit the dtype {dtype}"):
        output_types(lambda x: x == number, x=f"{dtype}[N]")


def test_a_dict_names_the_outputs():
    analysis = symshape.infer(symshape.trace(lambda x: {"same": x, "twice": x + x}, x="float32[N]"))
    assert (analysis.inputs, analysis.outputs) == (["x"], ["same", "twice"])


@pytest.mark.parametrize(
    ("options", "shape"),
    [
        ({"padding": 1, "stride": 2}, "N, 8, (D + 1) // 2, (H + 1) // 2, (W + 1) // 2"),
        ({"padding": np.int64(1), "stride": np.ones(3, int)}, "N, 8, D, H, W"),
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
        (lambda x: (x, None), "expected a traced value, an array, a number or a size, not None"),
        (lambda x: x + object(), "expected a traced value"),
        (lambda x: ops.add(x, [[1], [1, 2]]), "rows of a constant must have one length"),
        (lambda x: {1: x}, "name must be text"),
        (lambda x: len(x), r"use x.shape\[0]"),
        (lambda x: range(x.shape[0]), "no Python number"),
        (lambda x: np.concatenate([x, x]), "no NumPy array"),
        (lambda x: x[1.5], "must be an integer"),
        (lambda x: x[[0, 1], [1, 2]], "goes only with slices"),
        (lambda x: ops.concat([x, x], 1), "give axis by name"),
        (lambda x: ops.relu(x, x=x), "operand 'x' twice"),
        (lambda x: ops.cond(True, x, x), "a function for each branch"),
        (lambda x: ops.assume(x.shape[0] > 1), "with the symbols' names"),
        (lambda x: ops.conv3d(x, x, stride=1.5), "stride must be one integer or three"),
        (lambda x: ops.conv3d(x, x, padding=None), "padding must be one, three or six"),
        (lambda y: y, "do not match the function's parameters"),
    ],
)
def test_mistakes_are_named(function, message):
    with pytest.raises(symshape.InputError, match=message):
        symshape.trace(function, x="float32[N, 4]")


def test_ops_need_a_trace():
    with pytest.raises(symshape.InputError, match=r"inside symshape\.trace"):
        ops.relu(np.ones(3))
