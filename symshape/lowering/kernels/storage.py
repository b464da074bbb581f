"""How an emitted function gets its weights, and gathers its results."""

import types
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from symshape.lowering.kernels.arrays import Array, xp


def read_weights(file: Any) -> dict[str, Array]:
    """A key `name.dtype` holds the bits of a dtype that NumPy's format lacks."""
    with np.load(file, allow_pickle=False) as archive:
        stored = [(*key.partition("."), archive[key]) for key in archive.files]
    return {name: array.view(dtype) if dtype else array for name, _, dtype, array in stored}


def upload_weights(arrays: Mapping[str, Array]) -> types.SimpleNamespace:
    return types.SimpleNamespace(**{name: xp.asarray(array) for name, array in arrays.items()})


def private_copy(value: Any) -> Any:
    """Copy a result that shares its memory, so that the caller may write to it."""
    if isinstance(value, list | tuple):
        items = map(private_copy, value)
        return value._make(items) if hasattr(value, "_make") else type(value)(items)
    return value.copy() if isinstance(value, xp.ndarray) else value


def stack_iterations(items: Sequence[Array], item_shape: Sequence[int], dtype: Any) -> Array:
    """`item_shape` and `dtype` serve where a loop never ran."""
    return xp.stack(items) if items else xp.empty((0, *item_shape), dtype)
