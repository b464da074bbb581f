import pytest

from tests.rules.layers import assert_agrees_with_runtime, assert_rejected, layer, program, summary


@pytest.mark.parametrize(("op_type", "gates", "outputs"), [("RNN", 1, 2), ("GRU", 3, 2), ("LSTM", 4, 3)])
@pytest.mark.parametrize(("direction", "sides"), [("forward", 1), ("reverse", 1), ("bidirectional", 2)])
def test_layers(op_type, gates, outputs, direction, sides):
    weights = f"float32[{sides}, {3 * gates}, F]", f"float32[{sides}, {3 * gates}, 3]", f"float32[{sides}, {6 * gates}]"
    operands = "float32[T, B, F]", *weights, None, f"float32[{sides}, B, 3]"
    model = layer(op_type, *operands, outputs=outputs, direction=direction, hidden_size=3, clip=2.0)
    assert_agrees_with_runtime(model, sizes=(1, 2, 4), runs=4)


def test_batch_first_moves_the_batch_in_every_result():
    model = layer("LSTM", "float32[B, T, F]", "float32[1, 8, F]", "float32[1, 8, 2]", outputs=3, layout=1)
    assert summary(model) == (["float32[B, T, 1, 2]", "float32[B, 1, 2]", "float32[B, 1, 2]"], [])


def test_the_hidden_size_may_be_symbolic():
    types, constraints = summary(program("gru", "float32[T, B, F]", "float32[1, G, F]", "float32[1, G, H]"))
    assert types[1] == "float32[1, B, H]"
    assert constraints == ["G == 3*H"]


@pytest.mark.parametrize(
    ("message", "operands", "attributes"),
    [
        ("axis 2 of the input weights has size 4, but must have 5", ("float32[T, B, 5]",), {}),
        ("the input must have rank 3, not 2", ("float32[T, 4]",), {}),
        (
            "axis 0 of the recurrence weights has size 1, but must have 2",
            ("float32[T, B, 4]",),
            {"direction": "bidirectional"},
        ),
        ("no activation 'Gelu'", ("float32[T, B, 4]",), {"activations": ("Tanh", "Gelu")}),
        ("needs 2 activations, not 1", ("float32[T, B, 4]",), {"activations": ("Tanh",)}),
        ("dtypes float64 and float32", ("float64[T, B, 4]",), {}),
    ],
)
def test_layers_name_what_is_wrong(message, operands, attributes):
    assert_rejected(message, "gru", *operands, "float32[1, 6, 4]", "float32[1, 6, 2]", **attributes)
