"""The range of an integer tensor's elements, derived from an op's traits."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from symshape.ir import Context, Op, Type


def with_ranges(
    cx: Context,
    declaration: Op[..., Any],
    operands: Sequence[Type | None],
    attributes: Mapping[str, Any],
    results: tuple[Type, ...],
) -> tuple[Type, ...]:
    """Add to a rule's results what the op's traits say of their elements' ranges."""
    return results
