"""Asking isl within a budget of operations, so that an answer hangs neither on the clock nor on earlier questions.

A used context has spare memory, which lowers its count of operations, and islpy never frees a context that has been
used. So a shared one gets a part of the budget, and only a question that needs more gets a new one.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

_SHARED_PART = 4
_shared = threading.local()


def within_budget(operations: int, solve: Callable[[Any, Any], T]) -> T | None:
    """Return `solve(islpy, context)`, or None if it needs more operations."""
    import islpy

    if not hasattr(_shared, "context"):
        _shared.context = islpy.Context()
    for make_context, budget in ((lambda: _shared.context, operations // _SHARED_PART), (islpy.Context, operations)):
        context = make_context()
        context.reset_operations()
        context.set_max_operations(budget)
        with suppress(islpy.Error, TypeError):  # islpy reports a spent budget as either
            return solve(islpy, context)
    return None
