"""sym-simplify on random programs: at every size, the result fails or gives just what the original does."""

import itertools
import random

import numpy as np
import pytest
from xdsl.context import Context

import symshape
from symshape import ops
from symshape.ir.syntax.program import print_program
from symshape.passes import SimplifyPass
from tests.programs import read


def random_step(rng, vectors, depth=0):
    """Return a new vector, made by an op that often does nothing, or demands something."""
    x, y = rng.choice(vectors), rng.choice(vectors)
    size = rng.choice([x.size(0), y.size(0), y.size(0) // 2 * 2, y.size(0) + 1, rng.randrange(4)])

    def branch():
        def side():
            return random_step(rng, [*vectors, random_step(rng, vectors, depth + 1)], depth + 1)

        return ops.cond(ops.greater_equal(x.size(0), size), side, side)[0]

    def loop():
        def body(_index, carried):
            return True, random_step(rng, [y, carried, random_step(rng, [carried], depth + 1)], depth + 1)

        return ops.loop(body, x, limit=rng.choice([y.size(0) % 3, 0, 1, 2]))[0]

    steps = [
        lambda: ops.reshape(x, [size]),
        lambda: ops.reshape(x, [size], copy_zero=True),
        lambda: ops.reshape(ops.reshape(x, [-1, 2]), [-1]),
        lambda: ops.expand(x, [size]),
        lambda: ops.slice(x, [rng.choice([0, 0, 1, -1])], [size], None, [rng.choice([1, 1, -1, 2])]),
        lambda: ops.concat(x, y),
        lambda: x + y,
        lambda: ops.cast(ops.shape_of(x), to="float32"),
        lambda: ops.cast(ops.reshape(ops.nonzero(x), [-1]), to="float32"),
        lambda: ops.cast(x, to="float32"),
    ]
    return rng.choice(steps + [branch, branch, loop] * (depth < 2))()


def random_program(seed):
    rng = random.Random(seed)

    def model(x, y):
        vectors = [x, y]
        for _ in range(5):
            vectors.append(random_step(rng, vectors))
        return {"last": vectors[-1], "other": vectors[-3]}

    return symshape.trace(model, x="float32[N]", y="float32[M]")


def outcomes(program):
    run, found = symshape.compile(program), {}
    for n, m in itertools.product(range(5), repeat=2):
        try:
            found[n, m] = [
                y.tolist() for y in run(np.arange(n, dtype="float32") % 3, np.arange(m, dtype="float32") + 1)
            ]
        except (ValueError, IndexError):
            found[n, m] = None
    return found


def check(seed):
    program = random_program(seed)
    try:
        expected = outcomes(program)
    except symshape.ShapeError:
        return False
    SimplifyPass().apply(Context(), program)
    program.verify()
    assert outcomes(read(print_program(program))) == expected
    return True


@pytest.mark.parametrize("first", [0, 12])
def test_simplifying_changes_no_outcome(first):
    assert sum(map(check, range(first, first + 12))) >= 6
