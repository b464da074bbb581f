"""Remembering rules' outcomes, by op class, attributes and operand types. Each is kept for as long as it holds."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Hashable

from symshape.inference.walk.records import Outcome


class Memo:
    def __init__(self, lasting: dict[Hashable, Outcome], outer: Memo | None = None) -> None:
        self.lasting = lasting
        """Those of rules that never asked the prover. They hold in every scope and every walk."""
        self.until_next_fact: dict[Hashable, Outcome] = {}
        """Those of rules that asked the prover, whose answers the next fact may change."""
        self.by_operand_values: ChainMap[Hashable, Outcome] = (
            outer.by_operand_values.new_child() if outer else ChainMap()
        )
        """Those that made symbols: the same op on the same data gives the same size, in this scope and inner ones."""
        self.keys_with_values: set[Hashable] = outer.keys_with_values if outer else set()

    def inner(self) -> Memo:
        return Memo(self.lasting, self)

    def recall_for(self, key: Hashable, values: Hashable) -> Outcome | None:
        return self.by_operand_values.get((key, values))

    def remember(self, key: Hashable, outcome: Outcome, *, asked_prover: bool) -> None:
        (self.until_next_fact if asked_prover else self.lasting)[key] = outcome

    def remember_for(self, key: Hashable, values: Hashable, outcome: Outcome) -> None:
        self.keys_with_values.add(key)
        self.by_operand_values[key, values] = outcome
