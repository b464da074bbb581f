import numpy as np
import pytest

import symshape
from tests.rules.layers import assert_agrees_with_runtime, assert_rejected, floats, layer, program, summary

CASES = [
    ("Celu", {"alpha": 2.0}),
    ("Elu", {"alpha": 0.5}),
    ("Gelu", {"approximate": "tanh"}),
    ("HardSigmoid", {"alpha": 0.7, "beta": 0.1}),
    ("HardSwish", {}),
    ("LeakyRelu", {}),
    ("LeakyRelu", {"alpha": 3.0}),
    ("Mish", {}),
    ("Selu", {}),
    ("Shrink", {"lambd": 0.7, "bias": 0.2}),
    ("Softplus", {}),
    ("Softsign", {}),
    ("Swish", {"alpha": 2.0}),
    ("ThresholdedRelu", {"alpha": 0.3}),
]


@pytest.mark.parametrize(("op_type", "attributes"), CASES, ids=str)
@pytest.mark.parametrize("x", ["float32[N, 7]", "float32[]"])
def test_activations(op_type, attributes, x):
    assert_agrees_with_runtime(layer(op_type, x, opset=24, **attributes), sizes=(0, 3))


@pytest.mark.parametrize("op", ["celu", "elu", "mish", "selu", "silu", "softplus", "softsign"])
def test_large_inputs_give_no_overflow(op):
    (y,) = symshape.compile(program(op, "float32[N]"))(floats(-1e30, -200, 200, 1e30))
    assert np.isfinite(y).all()


def test_the_slope_of_prelu_broadcasts_one_way():
    assert_agrees_with_runtime(layer("PRelu", "float32[N, 3, L]", "float32[3, 1]"))
    assert_rejected("size 3 must be 1 or 1", "prelu", "float32[N, 1]", "float32[3]")


@pytest.mark.parametrize(("gated", "activation"), [("geglu", "gelu"), ("swiglu", "silu")])
def test_gates_multiply_and_never_broadcast(gated, activation):
    gate, x = floats(-1, 0.5, 2), floats(3, 4, 5)
    (opened,) = symshape.compile(program(activation, "float32[N]"))(gate)
    np.testing.assert_allclose(symshape.compile(program(gated, "float32[N]", "float32[M]"))(gate, x)[0], opened * x)
    assert_rejected("sizes 1 and 3 must be equal", gated, "float32[1]", "float32[3]")


def test_the_mask_of_dropout_is_bool_from_opset_10():
    assert summary(layer("Dropout", "float16[N]", outputs=2, opset=7))[0] == ["float16[N]", "float16[N]"]
    assert_agrees_with_runtime(layer("Dropout", "float32[N]", np.float32(0.5), np.False_, outputs=2))
    assert_agrees_with_runtime(layer("Dropout", "float32[N]", np.float32(0), np.True_, outputs=2))


@pytest.mark.parametrize("training", [np.True_, "bool[]"], ids=str)
def test_dropout_that_may_train_is_refused(training):
    with pytest.raises(symshape.UnsupportedError, match="training flag"):
        symshape.compile(program("dropout", "float32[N]", None, training))


def test_activations_name_what_is_wrong():
    assert_rejected("must be a float, not int32", "elu", "int32[N]")
    assert_rejected("alpha cannot be 0", "celu", "float32[N]", alpha=0.0)
    assert_rejected("the ratio must have one element, not 2", "dropout", "float32[N]", floats(0, 0))
    with pytest.raises(symshape.InputError, match="approximate must be 'none' or 'tanh', not 'fast'"):
        symshape.infer(layer("Gelu", "float32[N]", approximate="fast"))
