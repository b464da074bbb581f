"""Ops that give the same elements another shape or order."""

import math
from collections.abc import Sequence

import numpy as np

from symshape.lowering.codegen.code import Code, fill, listed
from symshape.lowering.codegen.inline import Use
from symshape.lowering.codegen.kernel_lookup import ANY_DTYPE, implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.checks import require


def _inline_reshape(use: Use) -> Code | None:
    if not use.has_known_sizes:
        return None
    sizes = listed(map(use.sizes.size, use.result.shape)) if use.result.rank else "()"
    return fill("{}.reshape({})", use.x.code, sizes)


@implements("reshape", host=["shape"], extra_dtypes=ANY_DTYPE, inline_view=_inline_reshape)
def reshape(x: Array, shape: Array, *, copy_zero: bool = False) -> Array:
    wanted = shape.ravel().tolist()
    require(min(wanted, default=0) >= -1, f"cannot reshape to {wanted}")
    return x.reshape([x.shape[axis] if copy_zero and size == 0 else size for axis, size in enumerate(wanted)])


@implements("flatten", extra_dtypes=ANY_DTYPE, inline_view=_inline_reshape)
def flatten(x: Array, *, start: int = 0, end: int = -1) -> Array:
    shape = x.shape or (1,)
    start = start % len(shape)
    end = end % len(shape) + 1
    return x.reshape(*shape[:start], math.prod(shape[start:end]), *shape[end:])


@implements("as_matrix", extra_dtypes=ANY_DTYPE, inline_view=_inline_reshape)
def as_matrix(x: Array, *, axis: int = 1) -> Array:
    return x.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))


@implements("squeeze", host=["axes"], extra_dtypes=ANY_DTYPE, inline_view=_inline_reshape)
def squeeze(x: Array, axes: Array | None = None) -> Array:
    if axes is None:
        return x.squeeze()
    return x.squeeze(tuple({axis + x.ndim if axis < 0 else axis for axis in axes.ravel().tolist()}))


@implements("unsqueeze", host=["axes"], extra_dtypes=ANY_DTYPE, inline_view=_inline_reshape)
def unsqueeze(x: Array, axes: Array) -> Array:
    return xp.expand_dims(x, tuple(axes.ravel().tolist()))


def _inline_transpose(use: Use) -> Code:
    return fill("{}.transpose({})", use.x.code, listed(str(int(axis)) for axis in use.attributes["perm"] or ()))


@implements("transpose", extra_dtypes=ANY_DTYPE, inline_view=_inline_transpose)
def transpose(x: Array, *, perm: tuple[int, ...] | None = None) -> Array:
    return x.T if perm is None else x.transpose(perm)


@implements("move_axis", extra_dtypes=ANY_DTYPE)
def move_axis(x: Array, *, source: int, destination: int) -> Array:
    return xp.moveaxis(x, source, destination)


@implements("flip", extra_dtypes=ANY_DTYPE)
def flip(x: Array, *, axes: tuple[int, ...]) -> Array:
    return xp.flip(x, axes) if axes else x


def _inline_expand(use: Use) -> Code | None:
    if not use.has_known_sizes:
        return None
    return fill("{}.broadcast_to({}, {})", use.xp, use.x.code, use.sizes.shape(use.result.shape))


@implements("expand", host=["shape"], read_only=True, extra_dtypes=ANY_DTYPE, inline_view=_inline_expand)
def expand(x: Array, shape: Array) -> Array:
    return xp.broadcast_to(x, np.broadcast_shapes(x.shape, tuple(shape.ravel().tolist())))


@implements("tile", host=["repeats"], extra_dtypes=ANY_DTYPE)
def tile(x: Array, repeats: Array) -> Array:
    require(repeats.size == x.ndim, f"a tensor of rank {x.ndim} cannot be tiled by {repeats.tolist()}")
    return xp.tile(x, tuple(repeats.ravel().tolist())) if x.ndim else x


@implements("broadcast_to", host=["shape"], read_only=True)
def broadcast_to(x: Array, shape: Array) -> Array:
    sizes = shape.reshape(-1).tolist()
    kept = [x.shape[axis] if size == -1 else size for axis, size in enumerate(sizes, -len(sizes))]
    return xp.broadcast_to(x, kept)


@implements("squeeze_ones")
def squeeze_ones(x: Array, *, axes: Sequence[int]) -> Array:
    return x.squeeze(tuple({axis % x.ndim for axis in axes if x.ndim and x.shape[axis] == 1}))
