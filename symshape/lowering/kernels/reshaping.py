"""Ops that give the same elements another shape or order."""

import math

import numpy as np

from symshape.lowering.kernels.arrays import Array, Host, ReadOnly, also_takes, xp
from symshape.lowering.kernels.checks import require


@also_takes("")
def reshape(x: Array, shape: Host, *, copy_zero: bool = False) -> Array:
    wanted = shape.ravel().tolist()
    require(min(wanted, default=0) >= -1, f"cannot reshape to {wanted}")
    return x.reshape([x.shape[axis] if copy_zero and size == 0 else size for axis, size in enumerate(wanted)])


@also_takes("")
def flatten(x: Array, *, start: int = 0, end: int = -1) -> Array:
    shape = x.shape or (1,)
    start, end = start % len(shape), end % len(shape) + 1
    return x.reshape(*shape[:start], math.prod(shape[start:end]), *shape[end:])


@also_takes("")
def as_matrix(x: Array, *, axis: int = 1) -> Array:
    return x.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))


@also_takes("")
def squeeze(x: Array, axes: Host | None = None) -> Array:
    if axes is None:
        return x.squeeze()
    return x.squeeze(tuple({axis + x.ndim if axis < 0 else axis for axis in axes.ravel().tolist()}))


@also_takes("")
def unsqueeze(x: Array, axes: Host) -> Array:
    return xp.expand_dims(x, tuple(axes.ravel().tolist()))


@also_takes("")
def transpose(x: Array, *, perm: tuple[int, ...] | None = None) -> Array:
    return x.T if perm is None else x.transpose(perm)


@also_takes("")
def move_axis(x: Array, *, source: int, destination: int) -> Array:
    return xp.moveaxis(x, source, destination)


@also_takes("")
def flip(x: Array, *, axes: tuple[int, ...]) -> Array:
    return xp.flip(x, axes) if axes else x


@also_takes("")
def expand(x: Array, shape: Host) -> ReadOnly:
    return xp.broadcast_to(x, np.broadcast_shapes(x.shape, tuple(shape.ravel().tolist())))


@also_takes("")
def tile(x: Array, repeats: Host) -> Array:
    require(repeats.size == x.ndim, f"a tensor of rank {x.ndim} cannot be tiled by {repeats.tolist()}")
    return xp.tile(x, tuple(repeats.ravel().tolist())) if x.ndim else x
