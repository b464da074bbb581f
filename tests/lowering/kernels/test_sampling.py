"""Which draws of seeded ops are equal, against onnxruntime. The numbers themselves differ."""

import runpy

import numpy as np
import onnx.parser
import pytest

import symshape
from tests.rules.single_op import runtime

X = np.full((1, 64), 0.5, np.float32)
MODEL = """<ir_version: 9, opset_import: ["" : 18, "local" : 1]>
    g (float[1,N] x) => (float[1,N] first, float[1,N] second, float[2,1,N] looped) <int64 two = {2}, bool yes = {1}> {
        first = local.draw(x)
        second = local.draw(x)
        looped = Loop(two, yes) <body = b (int64 i, bool c) => (bool d, float[1,N] w) {
            drawn = DRAW  w = Cast<to=1>(drawn)  d = Identity(c) }> }
    <domain: "local", opset_import: ["" : 18]> draw (x) => (y) { drawn = DRAW  y = Cast<to=1>(drawn) }"""
DRAWS = [
    "RandomUniformLike<seed=1.0>(x)",
    "RandomNormalLike<seed=0.0>(x)",
    "RandomUniform<seed=2.0, shape=[1,64]>()",
    "RandomNormal<seed=2.0, shape=[1,64]>()",
    "Bernoulli<seed=3.0>(x)",
    "Multinomial<seed=4.0, sample_size=64>(x)",
]


def equal_draws(runs):
    """Give each draw the position of the first that equals it."""
    draws = [row.tolist() for run in runs for result in run() for row in result.reshape(-1, 64)]
    return [draws.index(draw) for draw in draws]


@pytest.mark.parametrize("draw", DRAWS)
def test_a_stream_goes_on_until_the_module_is_loaded_anew(draw, tmp_path):
    model = onnx.parser.parse_model(MODEL.replace("DRAW", draw))
    session = runtime(model)
    expected = equal_draws([lambda: session.run(None, {"x": X})] * 2 + [lambda: runtime(model).run(None, {"x": X})])
    lowered = symshape.compile(model)
    lowered.write(tmp_path / "model.py")
    fresh = runpy.run_path(str(tmp_path / "model.py"))["main"]
    assert equal_draws([lambda: lowered(X)] * 2 + [lambda: fresh(X)]) == expected
