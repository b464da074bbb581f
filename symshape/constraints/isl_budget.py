"""Asking isl within a budget of operations, so that an answer hangs neither on the clock nor on earlier questions.

islpy never frees a context that has been used, so questions share one. Its spare memory lowers the count of operations
by a few in a hundred. Only where that may have decided is the question put again, to a new context.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

_SURE_SHARE = 0.8
_shared = threading.local()


def within_budget(operations: int, solve: Callable[[Any, Any], T]) -> T | None:
    """Return `solve(islpy, context)`, or None if it needs more operations."""
    import islpy

    def attempt(context: Any, work: Callable[[Any, Any], Any], budget: int) -> Any:
        context.set_max_operations(budget)
        try:
            return work(islpy, context)
        except (islpy.Error, TypeError):  # islpy reports a spent budget as either
            return None

    if not hasattr(_shared, "context"):
        _shared.context = islpy.Context()
    _shared.context.reset_operations()
    answer: T | None = attempt(_shared.context, solve, operations)
    if answer is not None and attempt(_shared.context, _one_more_step, int(_SURE_SHARE * operations)) is None:
        answer = attempt(islpy.Context(), solve, operations)
    return answer


def _one_more_step(isl: Any, context: Any) -> Any:
    """isl does not tell its count, but refuses to go on past a limit."""
    return isl.Space.set_alloc(context, 0, 1)
