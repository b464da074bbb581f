"""Random programs with computed shapes, branches and loops, held against a plain NumPy run of the same steps."""

import random

import numpy as np
import pytest

import symshape
from symshape import ops
from symshape.dims import Symbol, evaluate, symbols_of

NAMES = ("N", "M")


class Eager:
    """The steps on arrays and integers."""

    size, concat, whole = len, staticmethod(lambda x, y: np.concatenate([x, y])), staticmethod(int)
    add, pairs = staticmethod(np.add), staticmethod(lambda x, k: x.reshape(-1, k).sum(1))
    count = staticmethod(lambda a, b, step: np.arange(a, b, step, dtype=np.float32))
    pick = staticmethod(lambda x, n: x[np.arange(n)])
    scaled = staticmethod(lambda n, factor: int(np.ceil(n * factor)))

    @staticmethod
    def cond(test, then, otherwise):
        return then() if test else otherwise()

    @staticmethod
    def loop(x, limit, stop, step, body):
        index = counter = 0
        while index < limit and counter < stop:
            x, index, counter = body(x, index), index + 1, counter + step
            if len(x) > 10_000:
                raise OverflowError
        return x


class Traced:
    """The same steps as ops."""

    size, concat, add = staticmethod(lambda x: x.size(0)), staticmethod(ops.concat), staticmethod(ops.add)
    whole = staticmethod(ops.identity)
    pairs = staticmethod(lambda x, k: ops.reduce_sum(ops.reshape(x, [-1, k]), [1], keepdims=False))
    count = staticmethod(lambda a, b, step: ops.cast(ops.arange(a, b, step), to="float32"))
    pick = staticmethod(lambda x, n: ops.gather(x, ops.arange(0, n, 1)))
    scaled = staticmethod(lambda n, factor: ops.cast(ops.ceil(ops.cast(n, to="float32") * factor), to="int64"))

    @staticmethod
    def cond(test, then, otherwise):
        return ops.cond(test, then, otherwise)[0]

    @staticmethod
    def loop(x, limit, stop, step, body):
        def iteration(index, counter, carried):
            return counter + step < stop, counter + step, body(carried, index)

        return ops.loop(iteration, 0, x, limit=limit, condition=stop > 0)[1]


def integer(rng, tensors, depth=1):
    """Return a function from a backend and the values so far to an integer."""
    k, position = rng.randint(1, 4), rng.randrange(tensors)
    if depth == 0 or rng.random() < 0.4:
        return (lambda b, xs: b.whole(k)) if rng.random() < 0.3 else (lambda b, xs: b.size(xs[position]))
    f, g = integer(rng, tensors, depth - 1), integer(rng, tensors, depth - 1)
    return rng.choice(
        (
            lambda b, xs: f(b, xs) - g(b, xs),
            lambda b, xs: f(b, xs) + k,
            lambda b, xs: f(b, xs) // k,
            lambda b, xs: f(b, xs) % k,
            lambda b, xs: -f(b, xs),
            lambda b, xs: b.scaled(f(b, xs), k / 4),
        )
    )


def step(rng, tensors, depth=2):
    """Return a function from a backend and the values so far to a vector."""
    i, j, k = rng.choice((tensors - 1, rng.randrange(tensors))), rng.randrange(tensors), rng.randint(1, 3)
    f, g = integer(rng, tensors), integer(rng, tensors)
    if depth and rng.random() < 0.2:
        then, otherwise = step(rng, tensors, depth - 1), step(rng, tensors, depth - 1)
        return lambda b, xs: b.cond(f(b, xs) > g(b, xs), lambda: then(b, xs), lambda: otherwise(b, xs))
    if depth and rng.random() < 0.25:
        body = step(rng, tensors + 1, depth - 1)
        return lambda b, xs: b.loop(xs[i], f(b, xs), g(b, xs), k, lambda x, _: body(b, [*xs, x]))
    return rng.choice(
        (
            lambda b, xs: b.concat(xs[i], xs[j]),
            lambda b, xs: b.concat(xs[i], xs[j]),
            lambda b, xs: b.add(xs[i], xs[j]),
            lambda b, xs: xs[i][f(b, xs) : g(b, xs) : k],
            lambda b, xs: xs[i][k:],
            lambda b, xs: xs[i][: f(b, xs) : -k],
            lambda b, xs: b.pairs(xs[i], k),
            lambda b, xs: b.count(f(b, xs), g(b, xs), k if i % 2 else -k),
            lambda b, xs: b.pick(xs[i], f(b, xs)),
        )
    )


def run(steps, backend, *inputs):
    values = list(inputs)
    for make in steps:
        values.append(make(backend, values))
    return values


def check_program(seed):
    """Return how many sizes were compared."""
    rng = random.Random(seed)
    steps = [step(rng, len(NAMES) + position) for position in range(rng.randint(1, 4))]
    try:
        analysis = symshape.infer(symshape.trace(lambda x, y: run(steps, Traced, x, y), x="float32[N]", y="float32[M]"))
    except symshape.ShapeError:
        analysis = None
    compared = 0
    for point in [(n, m) for n in (0, 1, 2, 3, 6, 7) for m in (0, 1, 2, 4, 5, 6)]:
        try:
            actual = run(steps, Eager, *(np.zeros(size, np.float32) for size in point))
        except (ValueError, IndexError, OverflowError):
            continue
        assert analysis is not None, (seed, point)
        sizes = dict(zip(map(Symbol, NAMES), point, strict=True))
        for fact in analysis.reduced_facts:
            assert not sizes.keys() >= {*symbols_of([fact.condition])} or evaluate(fact.condition, sizes), (seed, point)
        for name, array in zip(analysis.outputs, actual, strict=True):
            dims = analysis.type(name).dims
            if dims is not None and sizes.keys() >= {*symbols_of(dims)}:
                assert evaluate(dims[0], sizes) == len(array), (seed, point, name)
                compared += 1
    return compared


def test_a_formula_does_not_leave_the_branch_that_gives_it_a_value():
    def model(x, y):
        return ops.cond(y.size(0) > 0, lambda: x + y, lambda: y)

    (size,) = symshape.infer(symshape.trace(model, x="float32[N]", y="float32[M]")).type("if").dims
    assert evaluate(size, {Symbol("N"): 2, Symbol("M"): 0}) == 0


@pytest.mark.parametrize("first", range(0, 120, 30))
def test_shapes_and_demands_hold_wherever_the_program_runs(first):
    assert sum(map(check_program, range(first, first + 30))) > 1000
