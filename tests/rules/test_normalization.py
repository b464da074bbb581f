import numpy as np
import pytest

import symshape
from tests.rules.layers import assert_agrees_with_runtime, assert_rejected, floats, layer, program, summary

STATISTICS = (floats(1, 2), floats(0, -1), floats(0.5, 0), floats(1, 3))


@pytest.mark.parametrize("op_type", ["Softmax", "LogSoftmax", "Hardmax"])
@pytest.mark.parametrize(("opset", "attributes"), [(11, {}), (11, {"axis": -1}), (13, {}), (13, {"axis": 1})], ids=str)
def test_softmaxes_flatten_only_before_opset_13(op_type, opset, attributes):
    assert_agrees_with_runtime(layer(op_type, "float32[N, C, L]", opset=opset, **attributes), sizes=(0, 1, 3))


@pytest.mark.parametrize(
    "model",
    [
        layer("LayerNormalization", "float32[N, C, 4]", "float32[C, 4]", "float32[C, 4]", outputs=3, axis=1),
        layer("LayerNormalization", "float32[N, 4]", "float32[4]"),
        layer("RMSNormalization", "float32[N, C, L]", "float32[L]"),
        layer("InstanceNormalization", "float32[N, C, 4]", "float32[C]", "float32[C]"),
        layer("GroupNormalization", "float32[N, 4, 3]", "float32[4]", "float32[4]", num_groups=2),
        layer("LpNormalization", "float32[N, C]", axis=0, p=1),
        layer("LRN", "float32[N, C, 2, 2]", size=3, alpha=0.5),
        layer("MeanVarianceNormalization", "float32[N, C, 3, 2]", opset=13),
        layer("BatchNormalization", "float32[N, 2, L]", *STATISTICS, opset=9),
        layer("BatchNormalization", "float32[N]", *(values[:1] for values in STATISTICS)),
        layer("BatchNormalization", "float32[N, 2, 3]", *STATISTICS, outputs=3, training_mode=1, momentum=0.7),
        layer("BatchNormalization", "float32[N, 1, 2]", *(values[None] for values in STATISTICS), opset=7, spatial=0),
    ],
    ids=lambda model: model.graph.name,
)
def test_normalizations(model):
    assert_agrees_with_runtime(model, sizes=(1, 2, 3), tolerance=1e-3, runs=6)


def test_old_batch_normalization_gives_five_outputs_in_training():
    model = layer("BatchNormalization", "float32[N, 2]", *STATISTICS, outputs=5, opset=9)
    assert summary(model)[0] == ["float32[N, 2]"] + ["float32[2]"] * 4
    *_, mean, variance = symshape.compile(model)(np.array([[1, 2], [3, 8]], np.float32))
    assert (mean.tolist(), variance.tolist()) == ([2, 5], [1, 9])


def test_statistics_take_the_stash_type_and_rms_results_the_scale_s():
    assert summary(layer("LayerNormalization", "float64[N, C]", "float64[C]", outputs=2))[0][1] == "float32[N, 1]"
    assert summary(layer("RMSNormalization", "float32[N, C]", "float16[C]"))[0] == ["float16[N, C]"]


def test_parameters_pin_the_channels():
    assert summary(program("batch_norm", "float32[N, L, C]", *STATISTICS, channels_last=True))[1] == ["C == 2"]


@pytest.mark.parametrize(
    ("message", "op", "operands", "attributes"),
    [
        ("axis 2 is out of range for rank 2", "softmax", ("float32[N, C]",), {"axis": 2}),
        ("must be a float, not int64", "softmax", ("int64[N, C]",), {}),
        ("size 5 must be 1 or 4", "layer_norm", ("float32[N, 4]", "float32[5]"), {}),
        ("channels 3 and 2", "batch_norm", ("float32[N, 3]", *STATISTICS), {}),
        ("rank 2 or more", "instance_norm", ("float32[N]",), {}),
        ("6 channels must divide into 4 groups", "group_norm", ("float32[N, 6]",), {"groups": 4}),
        ("3 scales or biases for 6 channels in 2", "group_norm", ("float32[N, 6]", "float32[3]"), {"groups": 2}),
        ("size must be at least 1", "local_response_norm", ("float32[N, 6]",), {"size": 0}),
        ("axis is repeated", "standardize", ("float32[N, 6]",), {"axes": (1, -1)}),
    ],
)
def test_normalizations_name_what_is_wrong(message, op, operands, attributes):
    assert_rejected(message, op, *operands, **attributes)
