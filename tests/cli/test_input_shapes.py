"""How `--input` reads a shape."""

import json

import pytest

from tests.cli.programs import relu_model


def infer(cli, write, shape):
    return cli("infer", write("a.onnx", relu_model(["N"])), "--input", f"x={shape}", "--format", "json")


@pytest.mark.parametrize(
    ("written", "shape"),
    [
        ("Bx3xHxW", ["B", 3, "H", "W"]),
        ("[Bx3]", ["B", 3]),
        ("1x3x224x224", [1, 3, 224, 224]),
        ("0x3", [0, 3]),
        ("N x 3", ["N", 3]),
        ("NxM,", ["NxM"]),
        *((name, [name]) for name in ("max_len", "box", "num_boxes", "x", "idx0", "maxLen", "MaxLen", "Nx", "MAX")),
    ],
)
def test_sizes_joined_by_x_are_a_shape_and_names_stay_names(cli, write, written, shape):
    assert json.loads(infer(cli, write, written).out)["values"]["x"]["shape"] == shape


@pytest.mark.parametrize(
    ("written", "advice"),
    [
        ("?x3", "give this size a name"),
        ("-1x3", "give a dynamic size a name"),
        *((text, "commas") for text in ("batchx3x8x8", "seqx768", "batchxseq", "1x3xf32", "BxseqxD", "nxCxH")),
    ],
)
def test_a_doubtful_shape_is_refused_with_what_to_write(cli, write, written, advice):
    result = infer(cli, write, written)
    assert result.status == 2 and advice in result.err
