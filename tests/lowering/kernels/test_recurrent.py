import numpy as np
import pytest

from symshape.lowering.kernels.recurrent import gru, lstm, rnn
from tests.lowering.kernels.runtime_oracle import assert_close, normal, run_op

STEPS, BATCH, FEATURES, HIDDEN = 5, 3, 4, 2
GATES = {rnn: 1, gru: 3, lstm: 4}

layers = pytest.mark.parametrize("layer", GATES)


def all_operands(layer, sides):
    width = GATES[layer] * HIDDEN
    operands = [
        normal(STEPS, BATCH, FEATURES),
        normal(sides, width, FEATURES),
        normal(sides, width, HIDDEN),
        normal(sides, 2 * width),
        np.array([5, 1, 3], np.int32),
        normal(sides, BATCH, HIDDEN),
    ]
    if layer is lstm:
        operands += [normal(sides, BATCH, HIDDEN, seed=1), normal(sides, 3 * HIDDEN, seed=1)]
    return operands


def assert_matches_onnxruntime(layer, operands, **keywords):
    names = {"alphas": "activation_alpha", "betas": "activation_beta"}
    attributes = {names.get(name, name): value for name, value in keywords.items()}
    results = layer(*operands, **keywords)
    op = layer.__name__.upper()
    assert_close(results, run_op(op, *operands, outputs=len(results), hidden_size=HIDDEN, **attributes))


@layers
@pytest.mark.parametrize(("direction", "sides"), [("forward", 1), ("reverse", 1), ("bidirectional", 2)])
@pytest.mark.parametrize("given", [3, None])
def test_directions(layer, direction, sides, given):
    assert_matches_onnxruntime(layer, all_operands(layer, sides)[:given], direction=direction)


@pytest.mark.parametrize(
    ("layer", "keywords"),
    [
        (rnn, {"clip": 0.5}),
        (gru, {"clip": 0.5}),
        (lstm, {"clip": 0.5}),
        (gru, {"linear_before_reset": True}),
        (lstm, {"input_forget": True}),
        (lstm, {"activations": ("HardSigmoid", "Softsign", "Elu"), "alphas": (0.3, 0.7), "betas": (0.4,)}),
        (lstm, {"activations": ("Sigmoid", "ScaledTanh", "LeakyRelu"), "alphas": (0.3, 0.7), "betas": (0.4,)}),
        (gru, {"activations": ("Sigmoid", "Affine"), "alphas": (0.3,), "betas": (0.4,)}),
        (gru, {"activations": ("Sigmoid", "ThresholdedRelu"), "alphas": (0.3,)}),
        (gru, {"activations": ("Sigmoid", "Softplus")}),
        (rnn, {"activations": ("Relu",)}),
    ],
)
def test_options(layer, keywords):
    assert_matches_onnxruntime(layer, all_operands(layer, 1), **keywords)


@layers
def test_batch_first(layer):
    operands = all_operands(layer, 2)
    y, *states = layer(*operands, direction="bidirectional")
    swapped = [operand.swapaxes(0, 1) if index in (0, 5, 6) else operand for index, operand in enumerate(operands)]
    expected = y.transpose(2, 0, 1, 3), *(state.swapaxes(0, 1) for state in states)
    assert_close(layer(*swapped, direction="bidirectional", batch_first=True), expected)


@layers
@pytest.mark.parametrize(("steps", "batch"), [(0, 2), (2, 0)])
def test_empty_half_precision_input(layer, steps, batch):
    w, r = (weight.astype(np.float16) for weight in all_operands(layer, 1)[1:3])
    y, h, *_ = layer(normal(steps, batch, FEATURES, dtype=np.float16), w, r)
    assert_close((y, h), (np.zeros((steps, 1, batch, HIDDEN), np.float16), np.zeros((1, batch, HIDDEN), np.float16)))


def test_bad_attributes_are_named():
    with pytest.raises(ValueError, match="no activation 'Swish'"):
        rnn(*all_operands(rnn, 1), activations=("Swish",))
    with pytest.raises(ValueError, match="weights for 2 direction"):
        rnn(*all_operands(rnn, 1), direction="bidirectional")
