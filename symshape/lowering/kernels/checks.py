"""What an emitted function uses to check its arguments and its sizes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.sparse import Coo, Csr, as_sparse, site_keys, sparse_indices

CHECKS_INDICES = False
"""NumPy checks indices itself, while CuPy wraps them around. A check makes the host wait, so few modules ask for it."""


def require(holds: object, problem: str, /, **sizes: int) -> None:
    if not holds:
        values = ", ".join(f"{name} = {size}" for name, size in sizes.items())
        raise ValueError(f"{problem}, but {values}" if sizes else problem)


def require_size(size: int, expected: int, problem: str) -> None:
    if size != expected:
        raise ValueError(f"{problem}: expected {expected}, but it is {size}")


def require_shape(value: Any, shape: Sequence[int | None], what: str) -> None:
    """Check a tensor, or those in a sequence or an optional value."""
    for item in value if isinstance(value, list) else [] if value is None else [value]:
        if not _has_shape(item, shape):
            raise ValueError(f"{what}: expected the shape {list(shape)}, but it is {list(item.shape)}")


def checked_indices(indices: Array, size: int) -> Array:
    if CHECKS_INDICES and indices.size:
        for index in (int(indices.min()), int(indices.max())):
            if not -size <= index < size:
                raise IndexError(f"index {index} is out of bounds for an axis with size {size}")
    return indices


def require_coalesced(x: Coo | Csr, what: str) -> None:
    indices = sparse_indices(x)
    keys = site_keys(indices, x.shape[: len(indices)])
    require((keys[1:] > keys[:-1]).all(), f"{what}, but its entries are not sorted and distinct")


def tensor_argument(value: Any, what: str, dtype: Any, rank: int | None) -> Array:
    """An array must have the dtype already. Python's numbers and lists are converted to it, if their kind allows."""
    array = value if isinstance(value, xp.ndarray) else np.asarray(value)
    if dtype is not None and array.dtype != dtype:
        is_text = array.dtype.kind in "SU" and np.dtype(dtype) == object
        is_untyped = not hasattr(value, "dtype") and (array.size == 0 or np.can_cast(array.dtype, dtype, "same_kind"))
        require(is_text or is_untyped, f"{what} must have dtype {np.dtype(dtype)}, not {array.dtype}")
        array = np.array(value, dtype)
    require(rank in (None, array.ndim), f"{what} must have rank {rank}, but has shape {list(array.shape)}")
    return xp.asarray(array)


def sequence_argument(value: Any, what: str, dtype: Any, rank: int | None) -> list[Array]:
    require(isinstance(value, list | tuple), f"{what} must be a list of arrays")
    return [tensor_argument(item, f"each item of {what}", dtype, rank) for item in value]


def sparse_argument(value: Any, what: str, dtype: Any, rank: int | None, layout: str, sparse_dims: int) -> Coo | Csr:
    try:
        tensor = as_sparse(value, layout)
    except ValueError as error:
        raise ValueError(f"{what}: {error}") from None
    tensor_argument(tensor.values, what, dtype, None)
    require(rank in (None, len(tensor.shape)), f"{what} must have rank {rank}, but has shape {list(tensor.shape)}")
    if isinstance(tensor, Coo):
        require_size(len(tensor.indices), sparse_dims, f"{what} must have a row of indices for each sparse dim")
    return tensor


def assert_inferred(
    value: Any, dtype: Any, shape: Sequence[int | None] | None, op: str, elements: Sequence[int] | None = None
) -> None:
    """Compare a result with what inference said of it. None stands for what it did not say."""
    actual = getattr(value, "values", value).dtype
    if (dtype is not None and actual != dtype) or (shape is not None and not _has_shape(value, shape)):
        inferred = f"{np.dtype(dtype or actual)}{'[*]' if shape is None else list(shape)}"
        raise AssertionError(f"{op} was inferred to give {inferred}, but gave {actual}{list(value.shape)}")
    if elements is not None and value.ravel().tolist() != list(elements):
        raise AssertionError(f"{op} was inferred to give {list(elements)}, but gave {value.ravel().tolist()}")


def _has_shape(value: Any, shape: Sequence[int | None]) -> bool:
    return len(value.shape) == len(shape) and all(a in (None, b) for a, b in zip(shape, value.shape, strict=True))
