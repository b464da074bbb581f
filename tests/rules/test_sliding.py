"""Windows of any geometry, against loops over the elements."""

import math

import numpy as np
import pytest

import symshape
from tests.rules.single_op import fixed, inferred, program_of
from tests.rules.test_slices import run_checked

FOLDS = {"add": (sum, 0), "mul": (math.prod, 1), "max": (max, -np.inf), "min": (min, np.inf)}


def _drawn_windows(rng, rank):
    """Return the sizes, the geometry, and for each window and tap its element's position, or None."""
    sizes = rng.choice([0, 1, 2, 4, 5, 7], rank).tolist()
    window, stride, dilation, spacing = rng.choice([1, 1, 2, 3], (4, rank))
    padding = rng.integers(-2, 6, (rank, 2))
    axes = []
    for axis, size in enumerate(sizes):
        landed = {padding[axis, 0] + i * spacing[axis]: i for i in range(size)}
        length = max(landed, default=padding[axis, 0] - 1) + 1 + padding[axis, 1]
        offsets = range(0, window[axis] * dilation[axis], dilation[axis])
        starts = range(0, length - offsets[-1], stride[axis])
        axes.append([[landed.get(start + offset) for offset in offsets] for start in starts])
    counts = tuple(map(len, axes))
    taps = {
        at: [tuple(axes[axis][at[axis]][tap[axis]] for axis in range(rank)) for tap in np.ndindex(*window)]
        for at in np.ndindex(counts)
    }
    return sizes, (window, stride, dilation, spacing, padding), counts, taps


@pytest.mark.parametrize("seed", range(24))
def test_windows(seed):
    rng = np.random.default_rng(seed)
    sizes, geometry, counts, taps = _drawn_windows(rng, rng.choice([0, 1, 1, 2, 2]))
    x = rng.normal(size=sizes)
    reduction = list(FOLDS)[seed % 4]
    fold, neutral = FOLDS[reduction]
    unfolded = run_checked("unfold_windows", x, np.array(neutral, float), *map(fixed, geometry))
    reduced = run_checked("reduce_window", x, *map(fixed, geometry), reduction=reduction)
    assert reduced.shape == unfolded.shape[1:] == counts
    assert not np.shares_memory(reduced, x)
    for at, places in taps.items():
        elements = [neutral if None in place else x[place] for place in places]
        assert unfolded[:, *at].tolist() == elements
        assert reduced[at] == pytest.approx(fold(elements))


@pytest.mark.parametrize("seed", range(24))
def test_convolutions(seed):
    rng = np.random.default_rng(seed)
    sizes, (window, stride, dilation, spacing, padding), counts, taps = _drawn_windows(rng, rng.choice([0, 1, 1, 2, 2]))
    groups, batch_groups = [(1, 1), (2, 1), (1, 2)][seed % 3]
    batch, channels = rng.choice([0, 1, 2, 2, 3], 2)
    x = rng.normal(size=(batch_groups, batch, groups, channels, *sizes))
    weight = rng.normal(size=(4, channels, *window))
    expected = np.zeros((batch, 4, *counts))
    for at, places in taps.items():
        for tap, place in zip(np.ndindex(*window), places, strict=True):
            for row in range(4) if None not in place else ():
                expected[:, row, *at] += (
                    x[row * batch_groups // 4, :, row * groups // 4, :, *place] @ weight[row, :, *tap]
                )
    x = x.reshape(batch_groups * batch, groups * channels, *sizes)
    steps = {"stride": stride.tolist(), "dilation": dilation.tolist(), "spacing": spacing.tolist()}
    result = run_checked("conv_general", x, weight, fixed(padding), groups=groups, batch_groups=batch_groups, **steps)
    np.testing.assert_allclose(result, expected, atol=1e-9, strict=True)


def test_a_window_that_is_computed_cannot_be_empty():
    found = inferred("reduce_window", "float32[N]", ["N"], [1], [1], [1], fixed([[0, 0]]))
    assert (found.type, found.constraints) == ("float32[1]", ["N >= 1"])


def test_a_padding_from_the_data_may_be_negative():
    program = program_of("reduce_window", "float32[N]", [1], [1], [1], [1], "int64[1, 2]")
    (result,) = symshape.compile(program, check_shapes=True)(np.arange(4, dtype=np.float32), np.array([[-1, -1]]))
    assert result.tolist() == [1, 2]
