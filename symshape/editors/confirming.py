"""Running a repaired model, to see whether a batch gives the stacked results of its samples."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from symshape import api
from symshape.dims import Dim, Symbol, symbols_of
from symshape.errors import SymshapeError
from symshape.inference import Analysis
from symshape.ir import Tensor, Type
from symshape.lowering import random_inputs

_BATCHES = 3
_TOLERANCE = {"float64": 1e-6, "float32": 2e-3}
_NARROW_TOLERANCE = 5e-2


class NotRunError(Exception):
    """Why a run can show nothing."""


def batch_symbol(analysis: Analysis, freed: Mapping[Symbol, int]) -> Symbol | None:
    """Return the freed symbol that is the first input's first axis, or else the only one that was frozen at 1."""
    given = next(iter(analysis.input_types.values()), None)
    first = given.dims[0] if isinstance(given, Tensor) and given.dims else None
    ones = [symbol for symbol, size in freed.items() if size == 1]
    if len(ones) == 1:
        return ones[0]
    return first if isinstance(first, Symbol) and first in freed else None


def stacks_samples(repaired: Analysis, batch: Symbol, frozen: Mapping[Symbol, int]) -> bool:
    """At the frozen sizes the repaired model is the original, so it serves for the samples too."""
    input_axes = [_batch_axis(given, batch) for given in repaired.input_types.values()]
    output_axes = [_batch_axis(repaired.type(name), batch) for name in repaired.outputs]
    if all(axis is None for axis in output_axes):
        raise NotRunError(f"no output has {batch} as an axis")
    sizes = {symbol.name: size for symbol, size in frozen.items()} | {batch.name: _BATCHES * frozen[batch]}
    try:
        run = api.compile(repaired)
        inputs = random_inputs(repaired, sizes, np.random.default_rng(0))
        with np.errstate(all="ignore"):
            whole = run(*inputs)
            parts = [run(*_share(inputs, input_axes, number)) for number in range(_BATCHES)]
    except (SymshapeError, IndexError, ValueError) as error:
        raise NotRunError(str(error)) from None
    return all(
        _are_near(ours, theirs)
        for number, part in enumerate(parts)
        for ours, theirs, axis in zip(_share(whole, output_axes, number), part, output_axes, strict=True)
        if axis is not None
    )


def _batch_axis(given: Type, batch: Symbol) -> int | None:
    dims: Sequence[Dim] = given.dims or () if isinstance(given, Tensor) else ()
    axes = [axis for axis, size in enumerate(dims) if batch in symbols_of([size])]
    if len(axes) > 1 or any(dims[axis] % batch != 0 for axis in axes):
        raise NotRunError(f"{batch} is no batch in a {given}")
    return next(iter(axes), None)


def _share(arrays: Sequence[Any], axes: Sequence[int | None], number: int) -> list[Any]:
    pairs = zip(arrays, axes, strict=True)
    return [array if axis is None else np.split(array, _BATCHES, axis)[number] for array, axis in pairs]


def _are_near(ours: np.ndarray, theirs: np.ndarray) -> bool:
    if ours.shape != theirs.shape or ours.dtype.kind in "biuO":
        return np.array_equal(ours, theirs)
    finite = np.nan_to_num(theirs.astype(np.complex128), posinf=0, neginf=0)
    if not finite.any() and finite.size:
        raise NotRunError("on random inputs an output is all 0 or NaN")
    tolerance = _TOLERANCE.get(ours.dtype.name, _NARROW_TOLERANCE) * np.abs(finite).max(initial=0) / 10
    return np.allclose(ours.astype(np.complex128), theirs.astype(np.complex128), 0, tolerance, equal_nan=True)
