"""kron beside `numpy.kron`, and its gradient beside `numpy.einsum`, on one thread: `python benchmarks/kron.py`."""

from timing import best_time

# isort: split

from functools import partial

import numpy as np

from symshape.lowering.kernels.kron import kron, kron_grad

SHAPES = [
    ((2, 2), (2, 2)),
    ((32, 32), (3, 3)),
    ((512, 512), (2, 2)),
    ((512, 512), (4, 4)),
    ((256, 256), (8, 8)),
    ((64, 64), (32, 32)),
    ((4, 4), (512, 512)),
    ((100_000, 2), (2, 2)),
    ((200_000, 1), (4, 1)),
    ((1, 100_000), (4, 4)),
    ((512, 512), (1, 4)),
    ((512, 512), (4, 1)),
    ((4, 4), (100_000, 2)),
    ((500_000,), (4,)),
    ((64, 64, 64), (2, 2, 2)),
]


def report(label, ours, theirs, values):
    np.testing.assert_allclose(ours()[0], theirs()[0], rtol=1e-3, atol=1e-3)
    calls = max(1, 200_000 // max(values, 1000))
    rounds = [[best_time(run, repeats=3, calls=calls) for run in (ours, theirs)] for _ in range(4)]
    our_time, their_time = np.min(rounds, axis=0)
    print(f"{label:34} {1e3 * our_time:9.3f} ms  NumPy {1e3 * their_time:9.3f} ms  {their_time / our_time:5.2f}x")


def einsum_grad(x, y, out_grad):
    blocks = out_grad.reshape(len(x), len(y), x.shape[1], y.shape[1])
    return np.einsum("ikjl,kl->ij", blocks, y, optimize=True), np.einsum("ikjl,ij->kl", blocks, x, optimize=True)


def main():
    normal = partial(np.random.default_rng(0).standard_normal, dtype=np.float32)
    for x_shape, y_shape in SHAPES:
        x, y = normal(x_shape), normal(y_shape)
        report(f"{x_shape} by {y_shape}", partial(kron, x, y), partial(np.kron, x, y), x.size * y.size)
    operands = normal((512, 512)), normal((4, 4)), normal((2048, 2048))
    report("gradient, (512, 512) by (4, 4)", partial(kron_grad, *operands), partial(einsum_grad, *operands), 2048**2)


if __name__ == "__main__":
    main()
