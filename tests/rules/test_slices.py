"""The general gather and scatter, against loops over the elements, in random layouts."""

import numpy as np
import pytest

import symshape
from tests.rules.single_op import fixed, inferred, program_of

ROWS = {"index_map": [0], "index_axis": 1, "slice_axes": [1], "collapsed": [0]}


def run_checked(op, *operands, **attributes):
    """Run an op with a symbol for each size of its arrays, and hold the result to its inferred shape."""
    arrays = [given for given in operands if isinstance(given, np.ndarray)]
    types = [
        f"{given.dtype}[{', '.join(f'n{position}_{axis}' for axis in range(given.ndim))}]"
        if isinstance(given, np.ndarray)
        else given
        for position, given in enumerate(operands)
    ]
    return symshape.compile(program_of(op, *types, **attributes), check_shapes=True)(*arrays)[0]


def _drawn_case(seed):
    """Return the operands, the layout, the slices' joint shape, and for each element its start and its offset."""
    rng = np.random.default_rng(seed)
    x = rng.integers(-9, 9, rng.choice([1, 2, 3, 4], rng.integers(0, 4)))
    roles = rng.choice(["spanned", "collapsed", "batch"], x.ndim, p=[0.5, 0.3, 0.2])
    spanned, collapsed, batch_axes = (
        np.flatnonzero(roles == role).tolist() for role in ("spanned", "collapsed", "batch")
    )
    sizes = [int(rng.integers(0, size + 1)) if axis in spanned else 1 for axis, size in enumerate(x.shape)]
    index_map = [int(axis) for axis in rng.permutation(spanned + collapsed) if rng.random() < 0.7]
    tuples = [*rng.choice([0, 1, 3, 4, 5], rng.integers(0, 2)), *(x.shape[axis] for axis in batch_axes)]
    partners = list(range(len(tuples) - len(batch_axes), len(tuples)))
    starts = rng.integers(-1, 3, (*tuples, len(index_map)))
    index_axis = int(rng.integers(0, len(tuples) + 1))
    slice_axes = sorted(rng.permutation(len(tuples) + len(spanned))[: len(spanned)].tolist())
    shape = list(tuples)
    for position, axis in zip(slice_axes, spanned, strict=True):
        shape.insert(position, sizes[axis])
    places = {}
    for at in np.ndindex(*shape):
        which = tuple(np.delete(at, slice_axes).astype(int))
        start, offset = np.zeros((2, x.ndim), int)
        start[index_map] = starts[which]
        start[batch_axes] = [which[partner] for partner in partners]
        offset[spanned] = [at[position] for position in slice_axes]
        places[at] = start, offset
    layout = {"index_map": index_map, "index_axis": index_axis, "slice_axes": slice_axes, "collapsed": collapsed}
    layout |= {"batch_axes": batch_axes, "index_batch_axes": [axis + (axis >= index_axis) for axis in partners]}
    return np.asarray(x), np.moveaxis(starts, -1, index_axis), sizes, layout, shape, places


@pytest.mark.parametrize("seed", range(24))
def test_a_gather_clamps_its_starts(seed):
    x, indices, sizes, layout, shape, places = _drawn_case(seed)
    expected = np.zeros(shape, x.dtype)
    for at, (start, offset) in places.items():
        expected[at] = x[tuple(np.clip(start, 0, np.subtract(x.shape, sizes, dtype=int, casting="unsafe")) + offset)]
    result = run_checked("gather_slices", x, indices, fixed(sizes, np.int64), **layout)
    np.testing.assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize("seed", range(24))
def test_a_scatter_drops_the_slices_that_do_not_fit(seed):
    x, indices, sizes, layout, shape, places = _drawn_case(seed)
    updates = np.arange(len(places)).reshape(shape)
    expected = x.copy()
    for at, (start, offset) in places.items():
        if all(start >= 0) and all(start + sizes <= x.shape):
            expected[tuple(start + offset)] += updates[at]
    result = run_checked("scatter_slices", x, indices, updates, reduction="add", **layout)
    np.testing.assert_array_equal(result, expected, strict=True)


def test_a_gather_from_nothing_gives_zeros():
    assert run_checked("gather_slices", np.ones((0, 2)), np.array([5]), fixed([0, 2]), **ROWS).tolist() == [[0, 0]]


def test_the_largest_unsigned_start_is_clamped_to_the_end():
    starts = np.array([2**64 - 1], np.uint64)
    assert run_checked("gather_slices", np.eye(2), starts, fixed([1, 2]), **ROWS).tolist() == [[0, 1]]


def test_a_slice_must_fit():
    gathered = inferred("gather_slices", "float32[N, C]", "int32[K]", [1, 3], **ROWS)
    assert gathered.constraints == ["C >= 3", "N >= 1"]
    assert inferred("scatter_slices", "float32[N, C]", "int32[K]", "float32[K, 3]", **ROWS).constraints == ["C >= 3"]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"index_map": [0, 0]}, "repeated"),
        ({"index_axis": 2}, "out of range"),
        ({"collapsed": [-2]}, "cannot be negative"),
        ({"collapsed": []}, "the slices have 2 axes, not 1"),
        ({"batch_axes": [1]}, "as many batch axes"),
    ],
)
def test_a_bad_layout_is_refused(change, problem):
    with pytest.raises(symshape.SymshapeError, match=problem):
        inferred("gather_slices", "float32[N, C]", "int32[K]", [1, 3], **ROWS | change)
