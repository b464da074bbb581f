import numpy as np
import pytest

import symshape
from tests.rules.single_op import inferred, model_of, runtime

ZEROS = np.zeros((100, 200), np.float32)


@pytest.mark.parametrize(
    ("op", "operands", "attributes"),
    [
        ("RandomNormal", (), {"shape": [100, 200], "mean": 3.0, "scale": 2.0}),
        ("RandomUniform", (), {"shape": [100, 200], "low": -1.0, "high": 4.0, "dtype": 11}),
        ("RandomNormalLike", (ZEROS,), {"dtype": 11}),
        ("RandomUniformLike", (ZEROS,), {"high": 2.0}),
        ("Multinomial", (np.log(np.array([[1, 2, 7]], np.float32)),), {"sample_size": 20_000}),
    ],
)
def test_draws_follow_onnxruntime_s_distribution(op, operands, attributes):
    model, feeds = model_of(op, *operands, opset=21, seed=1.5, **attributes)
    run, (expected,) = symshape.compile(model), runtime(model).run(None, feeds)
    (drawn,) = run(*operands)
    assert (drawn.shape, drawn.dtype) == (expected.shape, expected.dtype)
    assert [drawn.mean(), drawn.std()] == pytest.approx([expected.mean(), expected.std()], abs=0.07)
    np.testing.assert_array_equal(symshape.compile(model)(*operands)[0], drawn)


def test_bernoulli():
    chances = np.tile(np.array([0, 0.25, 1], np.float32), (10_000, 1))
    (drawn,) = symshape.compile(model_of("Bernoulli", chances, dtype=9, seed=0.0)[0])(chances)
    assert drawn.dtype == bool
    assert drawn.mean(axis=0) == pytest.approx([0, 0.25, 1], abs=0.02)


@pytest.mark.parametrize(
    ("op", "operands", "attributes", "message"),
    [
        ("random_normal_like", ("int64[N]",), {}, "must be a float"),
        ("multinomial", ("float32[N, 0]",), {}, "a class to draw"),
        ("multinomial", ("float32[N, 2]",), {"dtype": "float32"}, "int32 or int64"),
    ],
)
def test_bad_use_is_explained(op, operands, attributes, message):
    with pytest.raises(symshape.ShapeError, match=message):
        inferred(op, *operands, **attributes)
