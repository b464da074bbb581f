"""The sizes at which a program runs: a progression for each input symbol, and the constraints that those leave over."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from symshape.constraints import Fact
from symshape.constraints.claims import USER
from symshape.constraints.components import Components
from symshape.constraints.counterexamples import Domain
from symshape.constraints.nearest import Sizes, nearest_sizes
from symshape.constraints.progressions import Progression, progression_of
from symshape.dims import MAX_SIZE, Dim, Symbol, ge, le, show, substitute, symbols_of
from symshape.errors import InputError, ShapeError
from symshape.findings import Constraint, Contradiction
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
        self.analysis = analysis
        self._table = analysis.symbols
        self.symbols = [symbol for symbol, info in self._table.items() if info.kind == "input"]
        self.ranges = {self.symbol_named(name): given for name, given in (ranges or {}).items()}
        self.facts = [fact for fact in analysis.reduced_facts if self._table.are_inputs(fact.condition)]
        asked = [given.condition_on(symbol) for symbol, given in self.ranges.items()]
        self._conditions = [*(fact.condition for fact in self.facts), *asked]

    def symbol_named(self, name: str) -> Symbol:
        if Symbol(name) not in self.symbols:
            names = [symbol.name for symbol in self.symbols]
            raise InputError(f"the inputs have no symbol {name!r}{did_you_mean(name, names)}")
        return Symbol(name)

    @cached_property
    def progressions(self) -> dict[Symbol, Progression]:
        """Each has sizes for which the other symbols can meet the linear constraints."""
        if self.ranges and self.nearest({symbol: given.least for symbol, given in self.ranges.items()}) is None:
            raise self._empty_ranges()
        components = Components(self._conditions)
        return {symbol: self._progression(symbol, components.around([symbol])) for symbol in self.symbols}

    def _progression(self, symbol: Symbol, component: set[Symbol]) -> Progression:
        near = [condition for condition in self._conditions if not component.isdisjoint(symbols_of([condition]))]
        if not near:
            return Progression(0, None, 1)
        if found := progression_of(symbol, near):
            return found
        own = [condition for condition in near if symbols_of([condition]) == [symbol]]
        low, high = self.analysis.bounds(symbol, near)
        limits = [ge(symbol, low or 0), le(symbol, MAX_SIZE if high is None else high)]
        linear = [condition for condition in own if progression_of(symbol, [condition])]
        return progression_of(symbol, [*linear, *limits]) or Progression(low or 0, high, 1)

    def _empty_ranges(self) -> ShapeError:
        about = [fact for fact in self.facts if not self.ranges.keys().isdisjoint(symbols_of([fact.condition]))]
        causes = tuple(map(self._constraint, about))
        return ShapeError([Contradiction(USER, "the ranges have no sizes that run", causes=causes)])

    def _constraint(self, fact: Fact) -> Constraint:
        return self.analysis.constraints[self.analysis.reduced_facts.index(fact)]

    @cached_property
    def ties(self) -> list[Constraint]:
        """The constraints that the progressions do not imply."""
        domain = Domain(self._table, [found.condition_on(symbol) for symbol, found in self.progressions.items()])
        return [self._constraint(fact) for fact in self.facts if not domain.settle(fact.condition).proved]

    def nearest(self, sizes: Sizes, also: Iterable[Dim] = ()) -> Sizes | None:
        return nearest_sizes(self._table, [*self._conditions, *also], sizes)

    def greatest_up_to(self, symbol: Symbol, size: int) -> int | None:
        found = self.nearest({symbol: max(size, 0)}, [le(symbol, size)])
        return None if found is None else found[symbol]

    def profile(self) -> Profile:
        """Choose sizes for an engine that is built for a range, as TensorRT's is."""
        if endless := [symbol.name for symbol, found in self.progressions.items() if found.greatest is None]:
            raise InputError(f"there is no greatest size of {', '.join(endless)}: give a range, as {endless[0]}=1:64")
        lows = {symbol: max(found.least, 1) for symbol, found in self.progressions.items()}
        least = self._settled(lows, [])
        highs = {symbol: found.greatest or 0 for symbol, found in self.progressions.items()}
        greatest = self._between(least, highs, _FRACTIONS_TRIED)
        return Profile(least, self._between(least, greatest, _FRACTIONS_TRIED // 2), greatest)

    def _between(self, low: Sizes, high: Sizes, fraction: int) -> Sizes:
        """Go a fraction of the way with every symbol. Where they limit each other, all go less far alike."""
        limits = [limit for symbol in low for limit in (ge(symbol, low[symbol]), le(symbol, high[symbol]))]

        def after(steps: int) -> Sizes:
            sizes = {symbol: size + (high[symbol] - size) * steps // _FRACTIONS_TRIED for symbol, size in low.items()}
            return {symbol: max(self.progressions[symbol].at_most(size), low[symbol]) for symbol, size in sizes.items()}

        for sizes in map(after, range(fraction, 0, -1)):
            if sizes != low and all(substitute(condition, sizes) == 1 for condition in self._conditions):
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
