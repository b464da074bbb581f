"""Inputs' dims whose names look like formulas."""

import numpy as np
import pytest

import symshape
from tests.importers.onnx.models import parse, session


def masked(name, more=""):
    model = parse(f"""g (float[past] cache, float[new] x, float[?] mask) => (float[] y) <int64[2] s = {{-1, 2}}> {{
        all = Concat<axis=0>(cache, x) y = Mul(all, mask) {more} }}""")
    model.graph.input[2].type.tensor_type.shape.dim[0].dim_param = name
    return model


@pytest.mark.parametrize("name", ["past + 1", "2*past", "2*past + new", "past + new - 1"])
def test_a_formula_that_would_narrow_another_size_is_a_symbol(name):
    model = masked(name)
    analysis = symshape.infer(model)
    (symbol,) = analysis.input_types["mask"].dims
    assert analysis.to_dict()["symbols"][symbol.name]["name"] == name
    feeds = {key: np.ones(size, np.float32) for key, size in {"cache": 2, "x": 3, "mask": 5}.items()}
    (y,) = session(model).run(None, feeds)
    assert analysis.shape_at("y", {"past": 2, "new": 3, symbol.name: 5}) == y.shape


@pytest.mark.parametrize("more", ["", "pairs = Reshape(x, s)", "pairs = Reshape(all, s)"])
def test_a_formula_that_narrows_nothing_is_read(more):
    assert str(symshape.infer(masked("past + new", more)).input_types["mask"]) == "float32[new + past]"


def test_each_name_is_decided_by_itself():
    model = masked("past + 1")
    model.graph.input.add().CopyFrom(masked("2*new").graph.input[2])
    model.graph.input[3].name = "other"
    types = symshape.infer(model).input_types
    assert (str(types["mask"]), str(types["other"])) == ("float32[past_1]", "float32[2*new]")
