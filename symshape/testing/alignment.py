"""Writing two snapshots over one set of symbols, so that what a symbol is called no longer matters.

The shared input symbols are the sizes at each place in the inputs' shapes. Each snapshot's own symbols are solved for
those: from `x[2*N]` comes `N = x.shape[0] // 2`, with the demand that `x.shape[0]` is even.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from symshape.constraints import SymbolInfo, SymbolTable
from symshape.dims import Dim, Expr, Symbol, all_of, eq, ge, show, substitute, symbols_of
from symshape.dims.polynomial import terms_of
from symshape.ir import Type
from symshape.ir.provenance import describe_source
from symshape.testing.aspects import paired_sizes
from symshape.testing.snapshot import Snapshot


class Pair(NamedTuple):
    """A value in both snapshots."""

    name: str
    old: Type
    new: Type


class Condition(NamedTuple):
    shared: Dim
    """In the shared symbols."""
    kind: str
    words: str
    """As its own snapshot says it."""


class Side:
    """One snapshot in the shared symbols."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.meanings: dict[Symbol, Dim] = {}
        self.loose: set[Symbol] = set()
        """Shared symbols that stand for its own ones which no input size determines, such as N and M in `x[N*M]`."""
        self.conditions: list[Condition] = []

    def translate(self, dim: Dim) -> Dim:
        return substitute(dim, self.meanings)

    def knows(self, dim: Dim | None) -> bool:
        return dim is not None and all(self.snapshot.symbols.get(symbol) != "unknown" for symbol in symbols_of([dim]))

    def unmatched(self, dims: Iterable[Dim]) -> list[Symbol]:
        return [symbol for symbol in symbols_of(dims) if symbol not in self.meanings]

    def solve(self, dim: Dim, size: Dim) -> bool:
        """Give a meaning to the one new symbol in an input's dim, if the dim is linear in it."""
        if len(unmatched := self.unmatched([dim])) != 1:
            return False
        (symbol,) = unmatched
        factor = terms_of(dim)[0].get(symbol, 0)
        if not factor or symbol in symbols_of([rest := dim - factor * symbol]):
            return False
        self.meanings[symbol] = (size - self.translate(rest)) // factor
        return True


class _Place(NamedTuple):
    label: str
    size: Dim
    dims: tuple[Dim, Dim]


class Alignment:
    def __init__(self, old: Snapshot, new: Snapshot, inputs: Sequence[Pair], results: Sequence[Pair]) -> None:
        self.symbols = SymbolTable()
        self.old, self.new = self._sides = Side(old), Side(new)
        places = self._match_input_symbols(inputs)
        self._match_data_symbols(results)
        for which, side in enumerate(self._sides):
            for label, size, dims in places:
                is_a_size = [ge(side.meanings[symbol], 0) for symbol in symbols_of([dims[which]])]
                demand = all_of(eq(size, side.translate(dims[which])), *is_a_size)
                side.conditions.append(Condition(demand, "required", f"{label} == {show(dims[which])}"))
            for fact in side.snapshot.constraints:
                source = "" if fact.source is None else f" ({describe_source(fact.source)})"
                side.conditions.append(
                    Condition(side.translate(fact.condition), fact.kind, show(fact.condition) + source)
                )

    def _declare(self, names: Iterable[str], kind: str) -> Symbol:
        """Declare a shared symbol under the first of these names that is free."""
        *preferred, name = names
        name = next((option for option in preferred if Symbol(option) not in self.symbols), name)
        while Symbol(name) in self.symbols:
            name += "'"
        return self.symbols.declare(Symbol(name), SymbolInfo(kind))

    def _match_input_symbols(self, inputs: Sequence[Pair]) -> list[_Place]:
        found = [
            (_label(pair.name, place), (old, new))
            for pair in inputs
            for place, old, new in paired_sizes(pair.old, pair.new)
            if old is not None and new is not None
        ]
        places = []
        for label, dims in sorted(found, key=lambda entry: not any(isinstance(dim, Symbol) for dim in entry[1])):
            sides = list(zip(self._sides, dims, strict=True))
            is_settled = not any(side.unmatched([dim]) for side, dim in sides)
            if is_settled and self.old.translate(dims[0]) == self.new.translate(dims[1]):
                continue
            names = [dim.name for side, dim in sides if isinstance(dim, Symbol) and dim not in side.meanings]
            places.append(_Place(label, size := self._declare([*names, label], "input"), dims))
            for side, dim in sides:
                if isinstance(dim, Symbol):
                    side.solve(dim, size)
        for which, side in enumerate(self._sides):
            while any(side.solve(place.dims[which], place.size) for place in places):
                pass
        rest = [
            side.unmatched(dim for _, given in side.snapshot.inputs for dim in given.all_dims()) for side in self._sides
        ]
        self._pair_up(*rest, kind="input")
        for side, symbols in zip(self._sides, rest, strict=True):
            self._keep_apart(side, symbols, "input")
        return places

    def _match_data_symbols(self, results: Sequence[Pair]) -> None:
        """Two symbols are the same if they first appear at the same place."""
        types = dict.fromkeys((pair.old, pair.new) for pair in results)
        sizes = [
            (old, new)
            for pair in types
            for _, old, new in paired_sizes(*pair)
            if isinstance(old, Expr) and isinstance(new, Expr) and self.old.knows(old) and self.new.knows(new)
        ]
        for old, new in sorted(sizes, key=lambda dims: not all(isinstance(dim, Symbol) for dim in dims)):
            self._pair_up(self._in_order(self.old, [old]), self._in_order(self.new, [new]), kind="data")
        shown = [symbols_of(dim for pair in types for dim in pair[which].all_dims()) for which in (0, 1)]
        inner = [
            self._in_order(side, side.snapshot.symbols.keys() - symbols)
            for side, symbols in zip(self._sides, shown, strict=True)
        ]
        self._pair_up(*inner, kind="data")
        for side in self._sides:
            self._keep_apart(side, list(side.snapshot.symbols), "data")

    @staticmethod
    def _in_order(side: Side, dims: Iterable[Dim]) -> list[Symbol]:
        unmatched = set(side.unmatched(dims))
        return [symbol for symbol in side.snapshot.symbols if symbol in unmatched] if unmatched else []

    def _pair_up(self, old: Sequence[Symbol], new: Sequence[Symbol], *, kind: str) -> None:
        """Match the symbols in order if they are as many, and otherwise those that have the same name."""
        pairs = zip(old, new, strict=True) if len(old) == len(new) else ((same, same) for same in old if same in new)
        for before, after in pairs:
            self.old.meanings[before] = self.new.meanings[after] = shared = self._declare([before.name], kind)
            if kind == "input":
                self.old.loose.add(shared)
                self.new.loose.add(shared)

    def _keep_apart(self, side: Side, symbols: Sequence[Symbol], kind: str) -> None:
        for symbol in symbols:
            if symbol not in side.meanings:
                side.meanings[symbol] = shared = self._declare([symbol.name], kind)
                side.loose.add(shared)


def _label(name: str, place: str) -> str:
    return f"{name}.shape[{place.removeprefix('dim ')}]" if place.startswith("dim ") else f"{name}.{place}"
