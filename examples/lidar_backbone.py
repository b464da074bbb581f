"""A small sparse U-Net for lidar, with the bounds on each stage's `nnz`. The way up returns to the way down's sites."""

import numpy as np

import symshape
from symshape import ops

FEATURES = 4
WIDTHS = (8, 16, 32)
GRID = (41, 1600, 1408)

rng = np.random.default_rng(0)


def weight(channels, filters):
    return rng.normal(0, (27 * channels) ** -0.5, (3, 3, 3, channels, filters)).astype(np.float32)


def conv(x, channels, filters, **geometry):
    return ops.relu(ops.sparse_conv3d(x, weight(channels, filters), **geometry))


def unet(voxels):
    stages = {}
    x = voxels
    channels = FEATURES
    for number, width in enumerate(WIDTHS, 1):
        x = conv(x, channels, width, subm=number == 1, stride=2, padding=1)
        for _ in range(2):  # these stay on the same sites, so they share one rulebook
            x = conv(x, width, width, subm=True)
        stages[f"down{number}"] = x
        channels = width
    for number in reversed(range(1, len(WIDTHS))):  # the way up plans no rulebook of its own
        width = WIDTHS[number - 1]
        x = ops.sparse_inverse_conv3d(x, weight(WIDTHS[number], width))
        features = ops.concat(ops.values(x), ops.values(stages[f"down{number}"]), axis=1)
        x = conv(ops.with_values(x, features), 2 * width, width, subm=True)
        stages[f"up{number}"] = x
    return stages


program = symshape.trace(unet, voxels=f"float32[N, D, H, W, {FEATURES}] coo(4) nnz(points) coalesced")


def scan(points):
    """Voxels on a patch of uneven ground, sorted and distinct."""
    sites = np.unique(
        np.stack([np.zeros(points, int), *(rng.integers(size, size=points) for size in (3, 90, 90))]), axis=1
    )
    return sites, rng.normal(size=(sites.shape[1], FEATURES)).astype(np.float32), (1, *GRID, FEATURES)


if __name__ == "__main__":
    analysis = symshape.infer(program)
    for name in analysis.outputs:
        print(f"{name}: {analysis.type(name)}")
    for constraint in analysis.constraints:
        print(f"{constraint.kind}: {constraint.expr}")
    names = [op.name for op in program.walk()]
    layers = names.count("sym.sparse_conv") + names.count("sym.sparse_inverse_conv")
    print(f"{layers} layers use {names.count('sym.sparse_rulebook')} rulebooks")
    for name, stage in zip(analysis.outputs, symshape.compile(program)(scan(5000)), strict=True):
        print(f"{name} ran to {len(stage.values)} sites in {stage.shape}")
