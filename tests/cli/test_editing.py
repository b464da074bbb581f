from pathlib import Path

import onnx
import pytest

import symshape
from tests.editors.graphs import LAYERS, Export
from tests.editors.test_repair import POSITIONS
from tests.importers.onnx import models


@pytest.fixture
def frozen(write):
    return write("frozen.onnx", Export({"B": 1, "S": 5}).model([Export.flat_product]).SerializeToString())


@pytest.mark.parametrize("output", [[], ["-o", "typed.onnx"]])
def test_infer_names_the_constants_that_pin_a_symbol(cli, frozen, output):
    result = cli("infer", frozen, "--input", "x=B,5,8", *output)
    assert result.err.splitlines()[-3:] == [
        "warning: B is pinned to 1, by:",
        "  'constant0' of Reshape '/reshape0': [5, 8] probably stands for [5*B, 8]",
        "  'constant2' of Reshape '/reshape3': [1, 5, 8] probably stands for [B, 5, 8]",
    ]


def test_a_size_that_the_user_bound_is_not_blamed_on_the_model(cli, frozen):
    assert cli("infer", frozen, "--input", "x=B,5,8", "--bind", "B=1").err == ""


def test_repair_lists_its_changes_and_writes_the_model(cli, frozen):
    result = cli("repair", frozen, "--input", "x=B,5,8", "-o", "free.onnx")
    assert result.status == 0
    assert result.out.startswith("Changes that a run confirms\n  'constant0'")
    assert symshape.infer("free.onnx", bind={"B": 7}).shape("tanh4") == (7, 5, 8)


def test_what_cannot_be_freed_writes_nothing(cli, write):
    model = write("model.onnx", models.parse(POSITIONS).SerializeToString())
    result = cli("repair", model, "--input", "x=B,S,2", "-o", "free.onnx")
    assert result.status == 1
    assert "'positions'" in result.err
    assert not Path("free.onnx").exists()


@pytest.mark.parametrize("command", ["repair", "simplify"])
def test_the_input_is_never_the_output(cli, frozen, command):
    before = frozen.read_bytes()
    assert cli(command, frozen, "--input", "x=B,5,8", "-o", frozen).status == 2
    assert frozen.read_bytes() == before


@pytest.mark.parametrize("output", ["small.onnx", "small.mlir"])
def test_a_simplified_model_is_no_regression(cli, output):
    onnx.save(Export().model(LAYERS), "model.onnx")
    assert cli("simplify", "model.onnx", "-o", output).status == 0
    assert cli("check", output, "--against", "model.onnx").status == 0
