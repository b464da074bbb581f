"""The symbols of one analysis: what kind each is, and which gives way when two turn out equal."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from symshape.dims import Dim, Expr, Symbol, is_symbol_name
from symshape.dims.nodes import Comparison

_KINDS = ("input", "data", "unknown")
"""A symbol is only ever written in terms of those of its own kind or an earlier one."""
_MAX_VAGUE_SIZE = 8


class SymbolInfo(NamedTuple):
    kind: str
    """`input`, `data` or `unknown`."""
    source: object = None
    """The op that brought it."""
    why: str = ""
    """Why the engine gave up, for an unknown symbol."""
    original: str | None = None
    """Its name in the source file, where that is no identifier."""
    made_up: bool = False
    counts_iterations: bool = False
    """Whether it is a loop's counter, which is reported as data though it depends on none."""
    serial: int = 0

    @property
    def expendability(self) -> tuple[int, bool, int]:
        return _KINDS.index(self.kind), self.made_up, self.serial


def identifier(name: str, taken: Container[str] = ()) -> str:
    """Turn any name into one that a symbol may have, and that is not taken."""
    stem = name if is_symbol_name(name) else re.sub(r"\W+", "_", unicodedata.normalize("NFKC", name)).strip("_")
    stem = next(option for option in (stem, f"{stem}_" if stem else "", f"d{stem}", "d") if is_symbol_name(option))
    candidate = stem
    count = 1
    while candidate in taken:
        count += 1
        candidate = f"{stem}_{count}"
    return candidate


class SymbolTable(Mapping[Symbol, SymbolInfo]):
    def __init__(self, preferred: Mapping[str, str] | None = None) -> None:
        self._info: dict[Symbol, SymbolInfo] = {}
        self._preferred = preferred or {}
        self._counts: dict[str, int] = {}
        self.unknown_symbols: set[Symbol] = set()
        """The `unknown` symbols."""

    def declare(self, symbol: Symbol, info: SymbolInfo) -> Symbol:
        self._info.setdefault(symbol, info._replace(serial=len(self._info)))
        if info.kind == "unknown":
            self.unknown_symbols.add(symbol)
        return symbol

    def fresh(self, stem: str, info: SymbolInfo) -> Symbol:
        """Declare a symbol with a new name: `hits`, then `hits_2`, unless the program's author named it."""
        stem = identifier(stem)
        while True:
            count = self._counts[stem] = self._counts.get(stem, 0) + 1
            name = stem if count == 1 else f"{stem}_{count}"
            if (symbol := Symbol(self._preferred.get(name, name))) not in self._info:
                return self.declare(symbol, info)

    def are_inputs(self, *dims: Dim) -> bool:
        """Whether the inputs' sizes alone decide these dims."""
        return all(
            self._info[symbol].kind == "input" for dim in dims if isinstance(dim, Expr) for symbol in dim.symbols
        )

    def is_lost(self, dim: Dim) -> bool:
        """Whether the dim has an unknown symbol."""
        return isinstance(dim, Expr) and not self.unknown_symbols.isdisjoint(dim.symbols)

    def is_too_vague(self, dim: Dim) -> bool:
        """Whether it is a long formula of unknown symbols. Those tell nobody anything, and they grow without end."""
        if not isinstance(dim, Expr) or self.unknown_symbols.isdisjoint(dim.symbols):
            return False
        return dim.size > _MAX_VAGUE_SIZE or dim.depth > 1 + isinstance(dim, Comparison)

    def mark(self) -> tuple[int, dict[str, int]]:
        return len(self._info), dict(self._counts)

    def roll_back(self, mark: tuple[int, dict[str, int]]) -> None:
        """Forget the symbols declared since `mark`."""
        while len(self._info) > mark[0]:
            self.unknown_symbols.discard(self._info.popitem()[0])
        self._counts = dict(mark[1])

    def __getitem__(self, symbol: Symbol) -> SymbolInfo:
        return self._info[symbol]

    def __contains__(self, symbol: object) -> bool:
        return symbol in self._info

    def __iter__(self) -> Iterator[Symbol]:
        return iter(self._info)

    def __len__(self) -> int:
        return len(self._info)
