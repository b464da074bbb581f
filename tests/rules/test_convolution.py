import pytest

from tests.rules.layers import assert_agrees_with_runtime, assert_rejected, layer, program, summary


@pytest.mark.parametrize(
    "attributes",
    [{}, {"strides": [3]}, {"pads": [2, 1], "strides": [2]}, {"dilations": [2]}, {"auto_pad": "VALID"}],
    ids=str,
)
def test_conv_demands_exactly_that_the_kernel_fits(attributes):
    model = layer("Conv", "float32[2, 2, L]", "float32[3, 2, K]", "float32[3]", **attributes)
    assert_agrees_with_runtime(model, sizes=range(1, 7), tight=True, runs=36)


@pytest.mark.parametrize(
    "attributes",
    [{"pads": [1, 2, 2, 0]}, {"auto_pad": "SAME_UPPER", "strides": [2, 3]}, {"auto_pad": "SAME_LOWER"}],
    ids=str,
)
def test_grouped_conv_at_sizes_from_zero(attributes):
    assert_agrees_with_runtime(layer("Conv", "float32[N, 4, H, W]", "float32[6, 2, 3, 2]", group=2, **attributes))


@pytest.mark.parametrize(
    "attributes",
    [
        {},
        {"strides": [3], "output_padding": [2], "pads": [1, 3]},
        {"dilations": [2], "group": 2},
        {"auto_pad": "SAME_UPPER", "strides": [2]},
        {"auto_pad": "SAME_LOWER", "strides": [2]},
    ],
    ids=str,
)
def test_conv_transpose(attributes):
    assert_agrees_with_runtime(layer("ConvTranspose", "float32[N, 2, L]", "float32[2, 3, 3]", **attributes))


@pytest.mark.parametrize("output_shape", [[8], [1, 3, 8]])
def test_conv_transpose_takes_an_output_shape_with_or_without_batch_and_channels(output_shape):
    model = layer("ConvTranspose", "float32[1, 2, 4]", "float32[2, 3, 3]", strides=[2], output_shape=output_shape)
    assert summary(model)[0] == ["float32[1, 3, 8]"]


def test_symbolic_channels_and_filters_are_constrained():
    types, constraints = summary(program("conv", "float32[N, C, 5]", "float32[M, 3, 2]", groups=2))
    assert types == ["float32[N, M, 4]"]
    assert sorted(constraints) == ["C == 6", "M % 2 == 0"]


def test_the_weight_gives_the_rank_of_an_unranked_input():
    ((result,), _) = summary(program("conv", "float32[*]", "float32[8, 3, 1, 1]"))
    assert result.split(", ")[1] == "8"
    assert result.count(",") == 3


@pytest.mark.parametrize(
    ("message", "operands", "attributes"),
    [
        ("must have rank 4, not 3", ("float32[N, 3, L]", "float32[8, 3, 3, 3]"), {}),
        ("rank 3 or more, not 2", ("float32[N, 3]", "float32[8, 3]"), {}),
        ("dtypes float32 and float64", ("float32[N, 3, L]", "float64[8, 3, 3]"), {}),
        ("channels 4 and 3 must be equal", ("float32[N, 4, L]", "float32[8, 3, 3]"), {}),
        ("8 filters must divide into 3 groups", ("float32[N, 9, L]", "float32[8, 3, 3]"), {"groups": 3}),
        ("groups must be at least 1", ("float32[N, 3, L]", "float32[8, 3, 3]"), {"groups": 0}),
        ("stride must be at least 1", ("float32[N, 3, L]", "float32[8, 3, 3]"), {"stride": (0,)}),
        ("padding must be at least 0", ("float32[N, 3, L]", "float32[8, 3, 3]"), {"padding": (-1, 0)}),
        ("padding needs 2 values, not 1", ("float32[N, 3, L]", "float32[8, 3, 3]"), {"padding": (1,)}),
        ("spans 3 must fit the padded size 2", ("float32[N, 3, 2]", "float32[8, 3, 3]"), {}),
        ("of biases 8 and 7", ("float32[N, 3, L]", "float32[8, 3, 3]", "float32[7]"), {}),
    ],
)
def test_conv_names_what_is_wrong(message, operands, attributes):
    assert_rejected(message, "conv", *operands, **attributes)
