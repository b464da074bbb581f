"""Naming the symbols of a program's inputs."""

from __future__ import annotations

from collections.abc import Iterable

from symshape.constraints.symbols import identifier
from symshape.dims import Symbol


class InputSymbols:
    """Gives out names that can stand in a formula, each once, and notes what the report must say of them."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = set(taken)
        self.renamed: dict[str, str] = {}
        """The file's own name for each symbol whose name there is no identifier."""
        self.unnamed: list[str] = []

    def for_name(self, name: str) -> Symbol:
        """Return a new symbol for a size that the file names in a way that is no identifier."""
        symbol = self._new(name)
        self.renamed[symbol.name] = name
        return symbol

    def made_up(self, input_name: str, place: int | str) -> Symbol:
        """Return a new symbol for a size without a name: `x_1` for axis 1 of the input `x`."""
        symbol = self._new(f"{input_name}_{place}")
        self.unnamed.append(symbol.name)
        return symbol

    def _new(self, name_hint: str) -> Symbol:
        name = identifier(name_hint, self.taken)
        self.taken.add(name)
        return Symbol(name)
