"""The sizes at which a model was frozen, and whether some demands hold a symbol there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symshape.constraints import Fact, Facts
from symshape.dims import Dim, Expr, Symbol, all_of, eq, ge, le, substitute, symbols_of
from symshape.inference import Analysis
from symshape.ir import Tensor

_USUAL_SIZES = (96, 160, 224, 352, 416, 544, 608, 736)
"""For the symbols that were never frozen. They differ from each other, and from most constants."""


class Freezing:
    def __init__(self, analysis: Analysis) -> None:
        self._symbols = analysis.symbols
        self.sizes = _frozen_sizes(analysis)
        """Of the symbols that take the place of a fixed size, or that can have only one."""
        others = [s for s, info in analysis.symbols.items() if info.kind == "input" and s not in self.sizes]
        usual = {symbol: _USUAL_SIZES[number % len(_USUAL_SIZES)] for number, symbol in enumerate(others)}
        self._everything: dict[Symbol, Dim] = {**usual, **self.sizes}
        self._pinned: dict[tuple[Dim, ...], list[Symbol]] = {}

    def value(self, size: Dim) -> int | None:
        """Return a formula's value in the frozen model, unless data decides it."""
        found = substitute(size, self._everything)
        return found if isinstance(found, int) else None

    def frozen(self, size: Dim) -> Dim:
        return substitute(size, self.sizes)

    def varies(self, size: Dim) -> bool:
        """Whether it has a symbol that was frozen, and no other."""
        return isinstance(size, Expr) and self.sizes.keys() >= size.symbols

    def pinned_by(self, demands: Sequence[Dim]) -> list[Symbol]:
        """Return the symbols that can be neither doubled nor halved, alone or along with the others."""
        key = tuple(demands)
        if key not in self._pinned:
            symbols = [symbol for symbol in symbols_of(demands) if symbol in self.sizes]
            known = [demand for demand in demands if all(symbol in self._symbols for symbol in symbols_of([demand]))]
            held = [symbol for symbol in symbols if not self._moves(symbol, symbols, known)]
            self._pinned[key] = list(self.sizes) if 0 in demands else held
        return self._pinned[key]

    def _moves(self, symbol: Symbol, symbols: Sequence[Symbol], demands: Sequence[Dim]) -> bool:
        return any(Facts(self._symbols).admits(*move, *demands) for move in self._ways_to_move(symbol, symbols))

    def _ways_to_move(self, symbol: Symbol, symbols: Sequence[Symbol]) -> Iterator[list[Dim]]:
        sizes = self.sizes
        doubled = {s: ge(s, max(2 * sizes[s], 2)) for s in symbols}
        halved = {s: all_of(ge(s, 2), le(s, sizes[s] // 2)) for s in symbols}
        staying = [eq(other, sizes[other]) for other in symbols if other is not symbol]
        yield [*staying, doubled[symbol]]
        yield [*staying, halved[symbol]]
        yield [doubled[symbol], *(ge(other, sizes[other]) for other in symbols)]
        yield [halved[symbol], *(le(other, sizes[other]) for other in symbols)]


def _frozen_sizes(analysis: Analysis) -> dict[Symbol, int]:
    asked = {symbol for claim in analysis.assumptions for symbol in claim.symbols}
    equations = []
    for argument, given in zip(analysis.main.body.args, analysis.input_types.values(), strict=True):
        declared = argument.type
        if isinstance(declared, Tensor) and isinstance(given, Tensor) and declared.dims and given.dims:
            pairs = zip(given.dims, declared.dims, strict=True) if given.rank == declared.rank else ()
            equations += [eq(new, old) for new, old in pairs if isinstance(old, int) and isinstance(new, Expr)]
    facts = analysis.facts()
    if not facts.admits(*equations):
        return {}
    inputs = [symbol for symbol, info in analysis.symbols.items() if info.kind == "input" and symbol not in asked]
    for equation in equations:
        facts.add(Fact(equation, "assumed", None))
    return {symbol: size for symbol in inputs if isinstance(size := facts.simplify(symbol), int)}
