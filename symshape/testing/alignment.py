"""Writing two snapshots over one set of symbols, so that what a symbol is called no longer matters.

The shared input symbols are the sizes at each place in the inputs' shapes. Each snapshot's own symbols are solved for
those: from `x[2*N]` comes `N = x.shape[0] // 2`, with the demand that `x.shape[0]` is even.

Data symbols are matched in turn: an input's element by its input and position, a size by its place in the results, and
what is left by its origin. One without a match stays *loose*: a claim about it is proved only if it holds whatever its
value, so a demand under a condition that the other snapshot may not share is never taken for granted.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from symshape.constraints import Fact, SymbolInfo, SymbolTable
from symshape.dims import Dim, Symbol, all_of, eq, ge, show, substitute, symbols_of
from symshape.dims.polynomial import terms_of
from symshape.ir import Type
from symshape.ir.provenance import describe_source
from symshape.testing.aspects import cases_of, paired_details, paired_items, paired_sizes
from symshape.testing.fingerprints import is_element
from symshape.testing.snapshot import Snapshot, symbols_in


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

    def cases_of(self, found: Type) -> list[tuple[Dim, Type]]:
        """Return a type's cases with their shared conditions. A condition that was lost tells nothing apart."""
        cases = cases_of(found)
        if not all(self.knows(condition) for condition, _ in cases):
            return [(1, found.as_written())]
        return [(self.translate(condition), case) for condition, case in cases]

    def condition_of(self, fact: Fact) -> Condition:
        words = show(fact.condition)
        if fact.source is not None:
            words += f" ({describe_source(fact.source)})"
        return Condition(self.translate(fact.condition), fact.kind, words)

    def demands(self) -> list[Condition]:
        return [condition for condition in self.conditions if condition.kind != "bound"]

    def matched_bounds(self) -> list[Condition]:
        """Return the bounds on sizes that both snapshots have. For any other, the dim that shows it has changed."""
        bounds = [fact for fact in self.snapshot.constraints if fact.kind == "bound"]
        matched = [fact for fact in bounds if any(map(self._is_matched_size, symbols_of([fact.condition])))]
        return list(map(self.condition_of, matched))

    def _is_matched_size(self, symbol: Symbol) -> bool:
        if self.snapshot.symbols.get(symbol) != "data" or is_element(self.snapshot.origins.get(symbol, "")):
            return False
        return self.meanings[symbol] not in self.loose

    def unmatched(self, dims: Iterable[Dim]) -> list[Symbol]:
        return [symbol for symbol in symbols_of(dims) if symbol not in self.meanings]

    def unmatched_in_order(self, dims: Iterable[Dim]) -> list[Symbol]:
        """Return the data symbols among those, in the order in which the program makes them."""
        unmatched = set(self.unmatched(dims))
        if not unmatched:
            return []
        return [symbol for symbol, kind in self.snapshot.symbols.items() if symbol in unmatched and kind == "data"]

    def solve(self, dim: Dim, size: Dim) -> bool:
        """Give a meaning to the one new symbol in a dim, if the dim is linear in it."""
        unmatched = self.unmatched([dim])
        if len(unmatched) != 1:
            return False
        (symbol,) = unmatched
        factor = terms_of(dim)[0].get(symbol, 0)
        rest = dim - factor * symbol
        if not factor or symbol in symbols_of([rest]):
            return False
        self.meanings[symbol] = (size - self.translate(rest)) // factor
        return True


class _Place(NamedTuple):
    """One dim of an input."""

    label: str
    size: Dim
    """The shared symbol for it."""
    dims: dict[Side, Dim]


class Alignment:
    def __init__(self, old: Snapshot, new: Snapshot, inputs: Sequence[Pair], results: Sequence[Pair]) -> None:
        self.symbols = SymbolTable()
        self.old = Side(old)
        self.new = Side(new)
        self._sides = self.old, self.new
        places = self._match_input_symbols(inputs)
        self._match_data_symbols(results)
        for side in self._sides:
            side.conditions += [_demand_at(place, side) for place in places]
            side.conditions += map(side.condition_of, side.snapshot.constraints)

    def _declare(self, names: Sequence[str], kind: str) -> Symbol:
        """Declare a shared symbol under the first of these names that is free."""
        name = next((option for option in names if Symbol(option) not in self.symbols), names[-1])
        while Symbol(name) in self.symbols:
            name += "'"
        return self.symbols.declare(Symbol(name), SymbolInfo(kind))

    def _match_input_symbols(self, inputs: Sequence[Pair]) -> list[_Place]:
        """Return the places at which the two snapshots do not plainly agree."""
        found = [
            (_label(pair.name, place), {self.old: old, self.new: new})
            for pair in inputs
            for place, old, new in paired_sizes(pair.old, pair.new)
            if old is not None and new is not None
        ]
        # Bare symbols go first, as the others may be written in terms of them.
        found.sort(key=lambda entry: not any(isinstance(dim, Symbol) for dim in entry[1].values()))
        places = []
        for label, dims in found:
            is_settled = not any(side.unmatched([dim]) for side, dim in dims.items())
            if is_settled and self.old.translate(dims[self.old]) == self.new.translate(dims[self.new]):
                continue
            bare = {side: dim for side, dim in dims.items() if isinstance(dim, Symbol) and dim not in side.meanings}
            size = self._declare([*(symbol.name for symbol in bare.values()), label], "input")
            places.append(_Place(label, size, dims))
            for side, symbol in bare.items():
                side.meanings[symbol] = size
        for side in self._sides:
            while any(side.solve(place.dims[side], place.size) for place in places):
                pass
        rest = {side: side.unmatched(symbols_in(side.snapshot.inputs)) for side in self._sides}
        for shared in self._pair_up(rest[self.old], rest[self.new], "input"):
            self.old.loose.add(shared)
            self.new.loose.add(shared)
        for side in self._sides:
            self._keep_apart(side, rest[side], "input")
        return places

    def _match_data_symbols(self, results: Sequence[Pair]) -> None:
        types = dict.fromkeys((pair.old, pair.new) for pair in results)
        sizes = [
            (old, new)
            for pair in types
            for old, new in _sizes_side_by_side(*pair)
            if old is not None and new is not None and self.old.knows(old) and self.new.knows(new)
        ]
        sizes.sort(key=lambda dims: not all(isinstance(dim, Symbol) for dim in dims))
        self._match_elements()
        for old, new in sizes:
            self._pair_up(self.old.unmatched_in_order([old]), self.new.unmatched_in_order([new]), "data")
        if self.old.snapshot.is_of_first_release:
            self._solve_old_symbols(sizes)
        self._match_by_origin(lambda origin: not is_element(origin), "data")
        self._pair_up(self._without_identity(self.old), self._without_identity(self.new), "data")
        for side in self._sides:
            self._keep_apart(side, side.snapshot.symbols, "data")

    def _match_elements(self) -> None:
        """The caller chooses an element, as it does a size, even if only one snapshot speaks of it."""
        self._match_by_origin(is_element, "input")
        for side in self._sides:
            for symbol, origin in side.snapshot.origins.items():
                if is_element(origin) and symbol not in side.meanings:
                    side.meanings[symbol] = self._declare([symbol.name], "input")

    def _match_by_origin(self, is_wanted: Callable[[str], bool], kind: str) -> None:
        by_origin = {origin: symbol for symbol, origin in self.new.snapshot.origins.items() if is_wanted(origin)}
        for before, origin in self.old.snapshot.origins.items():
            if origin in by_origin:
                self._pair_up(self.old.unmatched([before]), self.new.unmatched([by_origin[origin]]), kind)

    def _solve_old_symbols(self, sizes: Sequence[tuple[Dim, Dim]]) -> None:
        """The first release gave a data symbol to each size that it lost, and to each reading of an element."""
        for old, new in sizes:
            if self.old.unmatched([old]) and not self.new.unmatched([new]):
                self.old.solve(old, self.new.translate(new))

    def _without_identity(self, side: Side) -> list[Symbol]:
        """Return the data symbols that have neither a place nor an origin. Only bounds speak of them."""
        snapshot = side.snapshot
        identified = symbols_in([*snapshot.outputs, *snapshot.values])
        if not self.old.snapshot.is_of_first_release:
            identified.update(snapshot.origins)
        return side.unmatched_in_order(snapshot.symbols.keys() - identified)

    def _pair_up(self, old: Sequence[Symbol], new: Sequence[Symbol], kind: str) -> list[Symbol]:
        """Match the symbols in order if they are as many, and otherwise those that have the same name."""
        if len(old) != len(new):
            old = new = [symbol for symbol in old if symbol in new]
        shared = [self._declare([symbol.name], kind) for symbol in old]
        self.old.meanings.update(zip(old, shared, strict=True))
        self.new.meanings.update(zip(new, shared, strict=True))
        return shared

    def _keep_apart(self, side: Side, symbols: Iterable[Symbol], kind: str) -> None:
        for symbol in symbols:
            if symbol not in side.meanings:
                shared = self._declare([symbol.name], kind)
                side.meanings[symbol] = shared
                side.loose.add(shared)


def _sizes_side_by_side(old: Type, new: Type) -> Iterator[tuple[Dim | None, Dim | None]]:
    cases = [(before, after) for (_, before), (_, after) in zip(cases_of(old), cases_of(new), strict=False)]
    for before, after in [*cases, *paired_items(old, new)]:
        for _, was, now in [*paired_sizes(before, after), *paired_details(before, after)]:
            yield was, now


def _demand_at(place: _Place, side: Side) -> Condition:
    """Return what it takes for an input's size to be of the form in which the snapshot writes it."""
    dim = place.dims[side]
    are_sizes = [ge(side.meanings[symbol], 0) for symbol in symbols_of([dim])]
    demand = all_of(eq(place.size, side.translate(dim)), *are_sizes)
    return Condition(demand, "required", f"{place.label} == {show(dim)}")


def _label(name: str, place: str) -> str:
    if place.startswith("dim "):
        return f"{name}.shape[{place.removeprefix('dim ')}]"
    return f"{name}.{place}"
