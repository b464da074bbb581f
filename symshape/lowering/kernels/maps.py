"""Kernels that give Python's dicts."""

from __future__ import annotations

from collections.abc import Sequence

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array


@implements("rows_as_maps", host=["x"])
def rows_as_maps(x: Array, *, keys: Sequence[int | str]) -> list[dict[int | str, float]]:
    return [dict(zip(keys, row, strict=True)) for row in x.tolist()]
