"""The sizes at which a program runs: a progression for each input symbol, and the constraints that those leave over."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from symshape.constraints.components import Components
from symshape.constraints.counterexamples import Domain
from symshape.constraints.nearest import Sizes, nearest_sizes
from symshape.constraints.progressions import Progression, progression_of
from symshape.dims import MAX_SIZE, Dim, Symbol, ge, le, show, substitute, symbols_of
from symshape.errors import InputError
from symshape.findings import Constraint
from symshape.inference import Analysis
from symshape.inference.report import FORMAT
from symshape.wording import did_you_mean

_FRACTIONS_TRIED = 64


class Profile(NamedTuple):
    """Three sets of sizes that run, each at least as large as the one before."""

    least: Sizes
    typical: Sizes
    greatest: Sizes


class ValidSizes:
    """They meet the engine's assumptions too, outside of which more sizes may run."""

    def __init__(self, analysis: Analysis, ranges: Mapping[str, Progression] | None = None) -> None:
        self.symbols = [symbol for symbol, info in analysis.symbols.items() if info.kind == "input"]
        self.ranges = {self.symbol_named(name): given for name, given in (ranges or {}).items()}
        self._read(analysis)
        if self.ranges and self.nearest({symbol: given.least for symbol, given in self.ranges.items()}) is None:
            self._read(analysis.assuming(self._asked()))  # an assumption gives way, or this says what clashes

    def _read(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self._table = analysis.symbols
        self.facts = [fact for fact in analysis.reduced_facts if self._table.are_inputs(fact.condition)]
        self._conditions = [*(fact.condition for fact in self.facts), *self._asked()]
        self._components = Components(self._conditions)

    def _asked(self) -> list[Dim]:
        return [given.condition_on(symbol) for symbol, given in self.ranges.items()]

    def _conditions_near(self, symbol: Symbol) -> list[Dim]:
        component = self._components.around([symbol])
        return [condition for condition in self._conditions if not component.isdisjoint(symbols_of([condition]))]

    def symbol_named(self, name: str) -> Symbol:
        if Symbol(name) not in self.symbols:
            names = [symbol.name for symbol in self.symbols]
            raise InputError(f"the inputs have no symbol {name!r}{did_you_mean(name, names)}")
        return Symbol(name)

    @cached_property
    def progressions(self) -> dict[Symbol, Progression]:
        """Each has sizes for which the other symbols can meet the linear constraints."""
        return {symbol: self._progression(symbol) for symbol in self.symbols}

    @cached_property
    def whole_ranges(self) -> dict[Symbol, Progression]:
        """The ranges as they are given, and the progressions of the symbols that have none."""
        return ValidSizes(self.analysis).progressions | self.ranges

    def _progression(self, symbol: Symbol) -> Progression:
        near = self._conditions_near(symbol)
        if not near:
            return Progression(0, None, 1)
        if found := progression_of(symbol, near):
            return found
        own = [condition for condition in near if symbols_of([condition]) == [symbol]]
        low, high = self.analysis.bounds(symbol, near)
        limits = [ge(symbol, low or 0), le(symbol, MAX_SIZE if high is None else high)]
        linear = [condition for condition in own if progression_of(symbol, [condition])]
        return progression_of(symbol, [*linear, *limits]) or Progression(low or 0, high, 1)

    @cached_property
    def ties(self) -> list[Constraint]:
        """The constraints that the progressions do not imply."""
        domain = Domain(self._table, [found.condition_on(symbol) for symbol, found in self.progressions.items()])
        pairs = zip(self.analysis.reduced_facts, self.analysis.constraints, strict=True)
        on_inputs = [(fact.condition, shown) for fact, shown in pairs if self._table.are_inputs(fact.condition)]
        return [shown for condition, shown in on_inputs if not domain.settle(condition).proved]

    def nearest(self, sizes: Sizes, also: Iterable[Dim] = ()) -> Sizes | None:
        return nearest_sizes(self._table, [*self._conditions, *also], sizes)

    def greatest_up_to(self, symbol: Symbol, size: int) -> int | None:
        found = self.nearest({symbol: max(size, 0)}, [le(symbol, size)])
        return None if found is None else found[symbol]

    def profile(self) -> Profile:
        """Choose sizes for an engine that is built for a range, as TensorRT's is."""
        if endless := [symbol.name for symbol, found in self.progressions.items() if found.greatest is None]:
            raise InputError(f"there is no greatest size of {', '.join(endless)}: give a range, as {endless[0]}=1:64")
        least: dict[Symbol, int] = {}
        typical: dict[Symbol, int] = {}
        greatest: dict[Symbol, int] = {}
        for symbol in self.symbols:
            if symbol in least:
                continue
            tied = {other: self.progressions[other] for other in symbols_of(self._components.around([symbol]))}
            # An empty tensor is the least only where it is asked for.
            low = self._settled({s: max(found.least, int(s not in self.ranges)) for s, found in tied.items()}, [])
            high = self._between(low, {s: found.greatest or 0 for s, found in tied.items()}, _FRACTIONS_TRIED)
            least |= low
            typical |= self._between(low, high, _FRACTIONS_TRIED // 2)
            greatest |= high
        return Profile(least, typical, greatest)

    def _between(self, low: Sizes, high: Sizes, fraction: int) -> Sizes:
        """Go a fraction of the way with every symbol. Where they limit each other, all go less far alike."""
        limits = [limit for symbol in low for limit in (ge(symbol, low[symbol]), le(symbol, high[symbol]))]

        conditions = self._conditions_near(next(iter(low)))

        def after(steps: int) -> Sizes:
            sizes = {symbol: size + (high[symbol] - size) * steps // _FRACTIONS_TRIED for symbol, size in low.items()}
            return {symbol: max(self.progressions[symbol].at_most(size), low[symbol]) for symbol, size in sizes.items()}

        for sizes in map(after, range(fraction, 0, -1)):
            if sizes != low and all(substitute(condition, sizes) == 1 for condition in conditions):
                return sizes
        return self._settled(after(fraction), limits)

    def _settled(self, sizes: Sizes, limits: Iterable[Dim]) -> Sizes:
        if (found := self.nearest(sizes, limits)) is None:
            raise InputError("found no sizes that run; narrow the ranges, or bind some symbols")
        return found

    def to_dict(self) -> dict[str, Any]:
        symbols = {}
        for symbol, found in self.progressions.items():
            entry: dict[str, Any] = {"min": found.least, "max": found.greatest, "step": found.step}
            symbols[show(symbol)] = entry if found.is_complete else entry | {"more": True}
        return {
            "format": FORMAT,
            "symbols": symbols,
            "constraints": [{key: text for key, text in vars(tie).items() if text} for tie in self.ties],
            "unchecked": list(map(vars, self.analysis.unchecked)),
        }
