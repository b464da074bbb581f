"""Reading what a user's rule returns, so that a slip is named there rather than tripped over by a later op."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from symshape.dims import Dim, as_dim
from symshape.errors import InputError
from symshape.ir import Tensor, Type, dtypes
from symshape.ir.registry import is_ours
from symshape.wording import did_you_mean


def results_of(rule: Callable[..., Any], returned: Any) -> tuple[Type, ...]:
    """Return a rule's results as a tuple. Those of a rule from outside symshape are checked and normalised."""
    results = tuple(returned) if isinstance(returned, tuple | list) else () if returned is None else (returned,)
    return results if is_ours(rule) else tuple(map(_checked, results))


def _checked(result: Any) -> Type:
    if not isinstance(result, Type):
        raise InputError(f"its rule must return a Tensor(dtype, shape) for each result, not {result!r}")
    if not isinstance(result, Tensor):
        return result
    return result.replace(dtype=_dtype(result.dtype), dims=result.dims and map(_dim, result.dims))


def _dtype(given: Any) -> str | None:
    name = np.dtype(given).name if isinstance(given, np.dtype | type) else given
    if name is not None and name not in dtypes.ALL:
        raise InputError(f"its rule gives the dtype {name!r}{did_you_mean(str(name), sorted(dtypes.ALL))}")
    return name


def _dim(given: Any) -> Dim:
    try:
        if not isinstance(given, str):
            return as_dim(given)
    except InputError:
        pass
    raise InputError(
        f"its rule gives the size {given!r}: compute sizes from the operands' with + - * // %, or use cx.fresh"
    )
