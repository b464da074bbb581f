import importlib.util
import random
from itertools import pairwise
from math import prod
from pathlib import Path

import numpy as np
import pytest

import symshape
from symshape import ops

EXAMPLES = Path(__file__).parents[1] / "examples"
spec = importlib.util.spec_from_file_location("buffer_planner", EXAMPLES / "buffer_planner.py")
planner = importlib.util.module_from_spec(spec)
spec.loader.exec_module(planner)


def attention(x, past, weight):
    for _ in range(3):
        keys = ops.concat(past, x @ weight, axis=1)
        scores = ops.softmax(x @ ops.transpose(keys, perm=(0, 2, 1)))
        x = ops.relu(scores @ keys + x)
    return x


CASES = {
    "unet": (
        EXAMPLES / "unet3d.onnx",
        lambda rng: (
            {"batch": rng.randint(1, 5)} | {name: 4 * rng.randint(1, 9) for name in ("depth", "height", "width")}
        ),
    ),
    "attention": (
        symshape.trace(attention, x="float32[B, S, 8]", past="float32[B, P, 8]", weight="float32[8, 8]"),
        lambda rng: {name: rng.randint(0, 40) for name in "BSP"},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_each_value_fits_its_buffer_and_has_it_alone(name):
    source, draw_sizes = CASES[name]
    analysis = symshape.infer(source)
    buffers = planner.plan(analysis)
    assert 2 * len(buffers) <= sum(len(buffer.values) for buffer in buffers)

    position = {op: number for number, op in enumerate(analysis.main.body.ops)}
    for buffer in buffers:
        for earlier, later in pairwise(buffer.values):
            assert all(position[use.operation] < position[later.owner] for use in earlier.uses)

    rng = random.Random(0)
    for _ in range(20):
        sizes = draw_sizes(rng)
        for buffer in buffers:
            for value in buffer.values:
                needed = prod(analysis.shape_at(value, sizes)) * np.dtype(analysis.dtype(value)).itemsize
                assert needed <= buffer.size.subs(sizes)
