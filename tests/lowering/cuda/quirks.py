"""What CuPy 14 computes otherwise than NumPy, on NumPy arrays. Each follows CuPy's source."""

import functools

import ml_dtypes
import numpy as np


def where(*operands):
    """There is no loop for bfloat16."""
    result = np.where(*operands)
    return result.astype(np.float32) if getattr(result, "dtype", None) == ml_dtypes.bfloat16 else result


def _are_integers(x, y):
    return np.result_type(x, y).kind in "biu"


def fmod(x, y):
    if not _are_integers(x, y):
        return np.fmod(x, y)
    return np.nan_to_num(np.fmod(x, y, dtype=np.float64)).astype(np.result_type(x, y))


def floor_divide(x, y):
    return np.floor_divide(x, y) if _are_integers(x, y) else np.floor(np.divide(x, y))


def mod(x, y):
    return np.mod(x, y) if _are_integers(x, y) else x - floor_divide(x, y) * y


def unique(x, *, axis=None, **wanted):
    if axis is not None:
        raise TypeError("CuPy orders slices by their differences, which is wrong for bools, infinities and overflows")
    return np.unique(x, **wanted)


def take(x, indices, axis=None, out=None):
    return np.take(x, indices, axis, out, mode="wrap")


def _positions(x, index):
    """The index as a tuple, if it is made of integer arrays alone."""
    parts = index if isinstance(index, tuple) else (index,)
    are_arrays = all(isinstance(part, np.ndarray) and part.dtype.kind in "iu" for part in parts)
    return parts if are_arrays and 0 < len(parts) <= x.ndim else None


def wrapped(x, index):
    """Positions out of range wrap around."""
    if (parts := _positions(x, index)) is None or x.size == 0:
        return index
    return tuple(part.astype(np.int64) % size for part, size in zip(parts, x.shape, strict=False))


def store(x, index, value):
    """Any of several updates to one place may stay. Here it is the first, as NumPy keeps the last."""
    index = wrapped(x, index)
    if (parts := _positions(x, index)) is None:
        x[index] = value
        return
    backwards = tuple(part.ravel()[::-1] for part in np.broadcast_arrays(*parts))
    updates = np.broadcast_to(value, x[index].shape)
    x[backwards] = updates.reshape(len(backwards[0]), *x.shape[len(parts) :])[::-1]


def _extreme_at(ignoring_nan, x, index, updates):
    """Floats are compared in single precision."""
    index = wrapped(x, index)
    if x.dtype.kind == "f":
        x[index] = x[index].astype(np.float32)
        updates = np.asarray(updates, np.float32)
    ignoring_nan.at(x, index, updates)


FUNCTIONS = {function.__name__: function for function in (where, fmod, floor_divide, mod, unique, take)}
FUNCTIONS["remainder"] = mod
METHODS = {
    ("maximum", "at"): functools.partial(_extreme_at, np.fmax),
    ("minimum", "at"): functools.partial(_extreme_at, np.fmin),
}
OPERATORS = {"__mod__": mod, "__floordiv__": floor_divide}
