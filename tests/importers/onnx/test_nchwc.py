"""The ops of `com.microsoft.nchwc`, whose block size hangs on the CPU that saved the model."""

import numpy as np
import onnx
import pytest

import symshape
from symshape.dims import evaluate
from symshape.importers.onnx.channel_blocks import NCHWC, channel_block
from tests.importers.harness import check
from tests.importers.onnx.layer_cases import Layer, try_on_grid
from tests.importers.onnx.models import constraints, shapes
from tests.importers.onnx.nchwc_cases import NETWORKS, block_size_here, lone_op, original, saved, with_block_size


@pytest.mark.parametrize("name", NETWORKS)
def test_shapes_results_and_demands_are_onnxruntimes(name):
    model = with_block_size(saved(name), block_size_here())
    assert NCHWC in {node.domain for node in model.graph.node}
    case, refused = try_on_grid(Layer(model).at(0, 1, 2, 4, 7))
    assert case.runs
    check(case)
    facts = symshape.infer(model).reduced_facts
    assert [sizes for sizes in refused if all(evaluate(fact.condition, sizes) for fact in facts)] == []


@pytest.mark.parametrize("name", NETWORKS)
def test_a_saved_network_has_the_originals_shape_and_constraints(name):
    assert shapes(saved(name))["y"] == shapes(original(name))["y"]
    assert set(constraints(saved(name))) == set(constraints(original(name)))


def test_the_weights_may_settle_the_block_size():
    assert channel_block(saved("u")) == block_size_here()


@pytest.mark.parametrize(("filters", "channels", "expected"), [(24, 3, 8), (16, 12, 16), (16, 3, None), (32, 16, None)])
def test_what_a_weights_shape_says_of_the_block_size(filters, channels, expected):
    model = lone_op("Conv", channels)
    model.graph.node[0].input.append("w")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((filters, channels, 1, 1), np.float32), "w"))
    assert channel_block(model) == expected


def test_a_block_size_is_never_guessed():
    with pytest.raises(symshape.UnsupportedError, match="nchwc_block_size"):
        symshape.compile(saved("residual"))
    assert shapes(lone_op("ReorderInput", 12))["y"] == [1, 16, 1, 1]
    assert not isinstance(shapes(lone_op("ReorderInput", 20))["y"][1], int)
    assert shapes(with_block_size(lone_op("ReorderInput", 20), 8))["y"] == [1, 24, 1, 1]
    assert shapes(with_block_size(lone_op("ReorderInput", 20), 16))["y"] == [1, 32, 1, 1]


def test_a_stated_block_size_must_fit_the_weights():
    other = 24 - block_size_here()
    with pytest.raises(symshape.InputError, match="the weights allow only"):
        symshape.infer(with_block_size(saved("u"), other))
