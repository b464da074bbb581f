import itertools

import numpy as np
import pytest

import symshape
from symshape.rules.support.windows import Window
from tests.rules.layers import assert_agrees_with_runtime, assert_rejected, layer, program, summary


def test_window_counts_equal_the_places_found_by_sliding():
    for size, span, stride, before, after in itertools.product(range(9), range(1, 5), range(1, 4), range(4), range(4)):
        if (slack := before + size + after - span) >= 0:
            window, starts = Window(span, stride, (before, after)), range(0, 20, stride)
            assert window.count(size) == sum(start <= slack for start in starts)
            overhanging = sum(start < slack + stride and start < before + size for start in starts)
            assert window.count(size, ceil_mode=True) == overhanging


@pytest.mark.parametrize("op_type", ["MaxPool", "AveragePool", "LpPool"])
@pytest.mark.parametrize(
    "attributes",
    [
        {"kernel_shape": [3]},
        {"kernel_shape": [3], "strides": [2], "pads": [1, 1]},
        {"kernel_shape": [2], "strides": [2], "pads": [1, 1], "ceil_mode": 1},
        {"kernel_shape": [5], "strides": [2], "ceil_mode": 1},
        {"kernel_shape": [2], "strides": [3], "ceil_mode": 1},
        {"kernel_shape": [2], "dilations": [2]},
        {"kernel_shape": [3], "strides": [2], "auto_pad": "SAME_LOWER"},
    ],
    ids=str,
)
def test_pools_demand_no_more_than_onnxruntime(op_type, attributes):
    model = layer(op_type, "float32[1, 2, L]", opset=22, **attributes)
    assert_agrees_with_runtime(model, sizes=range(1, 10), tight=True)


def test_a_window_wider_than_the_input_gives_an_empty_result():
    pooled = program("max_pool", "float32[N, C, L]", kernel=(3,))
    assert summary(pooled) == (["float32[N, C, L - 2]"], ["L >= 2"])


@pytest.mark.parametrize("storage_order", [0, 1])
def test_max_pool_with_indices(storage_order):
    model = layer("MaxPool", "float32[N, 2, H, W]", outputs=2, kernel_shape=[2, 2], storage_order=storage_order)
    assert_agrees_with_runtime(model)


@pytest.mark.parametrize("op_type", ["GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool"])
def test_global_pools(op_type):
    assert_agrees_with_runtime(layer(op_type, "float32[N, 2, H, W]", opset=13), sizes=(1, 2, 5))


def test_max_unpool_inverts_the_size_or_takes_the_one_given():
    operands = "float32[N, 1, L]", "int64[N, 1, L]"
    assert summary(layer("MaxUnpool", *operands, kernel_shape=[3], strides=[2]))[0] == ["float32[N, 1, 2*L + 1]"]
    assert summary(layer("MaxUnpool", *operands, np.array([2, 1, 9]), kernel_shape=[3]))[0] == ["float32[2, 1, 9]"]


def test_the_average_on_which_implementations_disagree_is_refused():
    attributes = {"kernel": (3,), "stride": (2,), "ceil_mode": True, "count_padding": True}
    (y,) = symshape.compile(program("average_pool", "float32[1, 1, L]", **attributes))(np.ones((1, 1, 4), np.float32))
    assert y.tolist() == [[[1, 1]]]
    with pytest.raises(symshape.UnsupportedError, match="dilation, ceil_mode and count_padding"):
        symshape.compile(program("average_pool", "float32[1, 1, L]", dilation=(2,), **attributes))


@pytest.mark.parametrize(
    ("message", "op", "x", "attributes"),
    [
        ("must have rank 4, not 3", "max_pool", "float32[N, C, L]", {"kernel": (2, 2)}),
        ("kernel cannot be empty", "max_pool", "float32[N, C, L]", {"kernel": (0,)}),
        ("at least one spatial axis", "max_pool", "float32[N, C]", {"kernel": ()}),
        ("must be a float, not int32", "average_pool", "int32[N, C, L]", {"kernel": (2,)}),
        ("p must be above 0", "lp_pool", "float32[N, C, L]", {"kernel": (2,), "p": 0}),
        ("bin cannot be empty", "adaptive_max_pool", "float32[N, C, 0]", {"size": (2,)}),
        ("rank 2 or more", "global_max_pool", "float32[N]", {}),
    ],
)
def test_pools_name_what_is_wrong(message, op, x, attributes):
    assert_rejected(message, op, x, **attributes)


def test_an_unknown_auto_pad_is_reported():
    with pytest.raises(symshape.InputError, match=r"auto_pad must be .* not 'SAME'"):
        symshape.infer(layer("MaxPool", "float32[N, C, L]", kernel_shape=[2], auto_pad="SAME"))
