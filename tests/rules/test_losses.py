import pytest

from tests.rules.layers import assert_agrees_with_runtime, assert_rejected, floats, layer, program, summary


@pytest.mark.parametrize(("op_type", "outputs"), [("NegativeLogLikelihoodLoss", 1), ("SoftmaxCrossEntropyLoss", 2)])
@pytest.mark.parametrize("reduction", ["none", "sum", "mean"])
@pytest.mark.parametrize(
    ("weight", "ignored"), [([], {}), ([floats(1, 2, 4)], {"ignore_index": 1})], ids=["plain", "weighted"]
)
def test_losses(op_type, outputs, reduction, weight, ignored):
    operands = "float32[N, 3, L]", "int64[N, L]", *weight
    model = layer(op_type, *operands, outputs=outputs, opset=13, reduction=reduction, **ignored)
    assert_agrees_with_runtime(model, sizes=(1, 4))


def test_a_reduced_loss_is_a_scalar_at_any_rank():
    assert summary(program("nll_loss", "float32[*]", "int64[*]"))[0] == ["float32[]"]


def test_losses_name_what_is_wrong():
    assert_rejected("the target must have rank 1, not 2", "nll_loss", "float32[N, C]", "int64[N, C]")
    assert_rejected("must be int32 or int64, not float32", "nll_loss", "float32[N, C]", "float32[N]")
    assert_rejected(
        "axis 0 of the weight has size 2, but must have 3", "nll_loss", "float32[N, 3]", "int64[N]", floats(1, 1)
    )
    assert_rejected("reduction must be", "nll_loss", "float32[N, C]", "int64[N]", reduction="max")
