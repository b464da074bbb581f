"""A context in which to try a rule on single elements of a tensor, without stating anything."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NoReturn

from symshape.dims import Dim, all_of, ge, implies
from symshape.dims.conditions import conjuncts
from symshape.ir import Context, UnresolvedError

_MAX_CLAIM_SIZE = 60
"""Most ranges are never read, so they are not worth a long proof."""


class Trial(Context):
    """It takes these sizes to be above 0, as only then are there elements, and keeps assumptions in `exact_if`.

    Where a rule needs more, such as a demand that is not certain or a new symbol, it raises UnresolvedError.
    """

    def __init__(self, cx: Context, sizes: Iterable[Dim]) -> None:
        self._cx = cx
        self._has_elements = all_of(*(ge(size, 1) for size in sizes))
        self.exact_if: Dim = 1

    def prove(self, condition: Dim) -> bool:
        if isinstance(condition, int):
            return bool(condition)
        if condition in conjuncts(self._has_elements):
            return True
        return condition.size <= _MAX_CLAIM_SIZE and self._cx.prove(implies(self._has_elements, condition))

    def simplify(self, dim: Dim) -> Dim:
        return self._cx.simplify(dim)

    def require(self, condition: Dim, what: str = "") -> None:
        if not self.prove(condition):
            self._refuse()

    def agree(self, condition: Dim, problem: str, *sizes: Dim) -> bool:
        self.require(condition)
        return True

    def may_assume(self, condition: Dim, reason: str, *, narrow: bool = False) -> bool:
        doubtful = all_of(*(part for part in conjuncts(condition) if not self.prove(part)))
        if doubtful == 0 or (narrow and doubtful != 1):
            return False
        self.exact_if = all_of(self.exact_if, doubtful)
        return True

    def assume(self, condition: Dim, reason: str) -> None:
        if not self.may_assume(condition, reason):
            self._refuse()

    def depends_on_data(self, dim: Dim) -> bool:
        return self._cx.depends_on_data(dim)

    def _refuse(self, *_arguments: object, **_keywords: object) -> NoReturn:
        raise UnresolvedError("the elements' range is lost")

    unchecked = warn = bound = fresh = unknown = give_up = _refuse
    untracked = held_size = distance = element_keys = _refuse
