"""Sparse conv3d beside spconv on one CPU thread, rulebook included: `python benchmarks/sparse_conv.py`."""

from timing import best_time

# isort: split

import itertools
import statistics
from functools import partial

import numpy as np

from symshape.lowering.kernels.sparse import Coo, coalesce
from symshape.lowering.kernels.sparse_conv import sparse_conv, sparse_rulebook

try:
    import spconv.pytorch as spconv
    import torch
except ImportError:
    spconv = None

DEPTH = 41


def lidar_cloud(sites, channels, rng):
    """Rolling ground that thins out away from the sensor, and upright walls, in random order."""
    side = 4 * int(sites**0.5)
    radius, angle = side / 2 * rng.random(sites) ** 2, rng.uniform(0, 2 * np.pi, sites)
    plan = side / 2 + radius * np.stack([np.cos(angle), np.sin(angle)])
    ground = np.vstack([4 + 2 * np.sin(plan.sum(axis=0) / 40) + rng.normal(0, 0.4, sites), plan])

    wall = rng.integers(sites // 600, size=sites)
    corner, heading = rng.uniform(0, side, (2, sites // 600)), rng.normal(size=(2, sites // 600))
    plan = corner[:, wall] + (heading / np.hypot(*heading))[:, wall] * rng.uniform(0, 40, sites)
    walls = np.vstack([rng.uniform(4, 24, sites), plan])

    points = np.hstack([ground, walls]).astype(np.int32).clip(0, [[DEPTH - 1], [side - 1], [side - 1]])
    voxels = rng.permutation(np.unique(points, axis=1), axis=1)[:, :sites]
    indices = np.ascontiguousarray(np.pad(voxels, [(1, 0), (0, 0)]), dtype=np.int32)
    return Coo(indices, rng.standard_normal((voxels.shape[1], channels), np.float32), (1, DEPTH, side, side, channels))


def our_conv(x, weight, subm):
    rulebook = sparse_rulebook(x, kernel=(3, 3, 3), stride=(2, 2, 2), padding=(1,) * 6, dilation=(1, 1, 1), subm=subm)
    return sparse_conv(x, rulebook, weight)


def peer_conv(x, weight, subm):
    """A function that runs the same layer in spconv."""
    make = spconv.SubMConv3d if subm else partial(spconv.SparseConv3d, stride=2)
    layer = make(*weight.shape[3:], kernel_size=3, padding=1, bias=False).eval().requires_grad_(False)
    layer.weight.copy_(torch.from_numpy(weight).permute(4, 0, 1, 2, 3))
    values, indices = torch.from_numpy(x.values), torch.from_numpy(x.indices.T.copy())
    return lambda: layer(spconv.SparseConvTensor(values, indices, list(x.shape[1:4]), 1))


def check_agreement(ours, theirs):
    expected = coalesce(Coo(theirs.indices.numpy().T, theirs.features.numpy(), ours.shape))
    np.testing.assert_array_equal(ours.indices, expected.indices)
    np.testing.assert_allclose(ours.values, expected.values, rtol=1e-3, atol=1e-3)


def compare(rng):
    ratios = []
    for sites, (channels, filters), subm in itertools.product((20_000, 100_000), ((16, 32), (64, 64)), (True, False)):
        case = lidar_cloud(sites, channels, rng), rng.standard_normal((3, 3, 3, channels, filters), np.float32), subm
        ours = best_time(partial(our_conv, *case))
        line = f"{sites:9,} sites  {channels}->{filters}  {'subm' if subm else 'stride 2':8} {1e3 * ours:8.1f} ms"
        if spconv:
            peer = peer_conv(*case)
            check_agreement(our_conv(*case), peer())
            theirs = best_time(peer)
            ratios.append(theirs / ours)
            line += f"  spconv {1e3 * theirs:8.1f} ms  {ratios[-1]:5.2f}x"
        print(line)
    if ratios:
        print(f"{statistics.geometric_mean(ratios):.2f}x the speed of spconv (geometric mean)")
    else:
        print("No peer was timed: `pip install torch spconv` to compare with spconv.")


def scale(rng):
    weight = rng.standard_normal((3, 3, 3, 16, 32), np.float32)
    for sites in (10_000, 100_000, 1_000_000):
        x = lidar_cloud(sites, 16, rng)
        subm, strided = (best_time(partial(our_conv, x, weight, kind), repeats=2) / sites for kind in (True, False))
        print(f"{sites:9,} sites  16->32  ns a site: subm {1e9 * subm:5.0f}, stride 2 {1e9 * strided:5.0f}")


if __name__ == "__main__":
    compare(np.random.default_rng(0))
    scale(np.random.default_rng(0))
