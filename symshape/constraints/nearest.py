"""The sizes nearest to given ones that meet some conditions.

Nearest means the least sum of differences, and then the smaller sizes. A size is not moved to 0 if that can be helped.
Each component of the constraint graph is solved alone, and exactly by isl if it is linear. Otherwise one symbol at a
time is moved, while the others stay at the nearest sizes that their own conditions allow.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from symshape.constraints.components import Components
from symshape.constraints.counterexamples import Domain
from symshape.constraints.facts import Fact
from symshape.constraints.isl_space import Space, solved
from symshape.constraints.symbols import SymbolTable
from symshape.dims import Dim, Symbol, all_of, evaluate, ge, substitute, symbols_of, total

Sizes = Mapping[Symbol, int]
_MAX_DISTANCE_SCANNED = 4096


def conditions_on_inputs(table: SymbolTable, facts: Iterable[Fact]) -> list[Dim]:
    return [fact.condition for fact in facts if table.are_inputs(fact.condition)]


def nearest_sizes(table: SymbolTable, conditions: Sequence[Dim], given: Sizes) -> dict[Symbol, int] | None:
    """Return a size for each given symbol, with which the others can meet the conditions, or None if none are found."""
    if 0 in conditions:
        return None
    components = Components(conditions)
    chosen: dict[Symbol, int] = {}
    for symbol in given:
        if symbol in chosen:
            continue
        members = components.around([symbol])
        own = [condition for condition in conditions if not members.isdisjoint(symbols_of([condition]))]
        wanted = {member: size for member, size in given.items() if member in members}
        positive = [ge(member, 1) for member, size in wanted.items() if size]
        found = _nearest(table, [*own, *positive], wanted) or _nearest(table, own, wanted)
        if found is None:
            return None
        chosen |= found
    return {symbol: chosen[symbol] for symbol in given}


def _nearest(table: SymbolTable, conditions: Sequence[Dim], wanted: Sizes) -> Sizes | None:
    condition = all_of(*conditions)
    if substitute(condition, wanted) == 1:
        return wanted
    if (found := _by_isl(condition, wanted)) is not None:
        return found or None
    candidates = [sizes for sizes in _by_single_moves(conditions, wanted) if _can_meet(table, conditions, sizes)]
    if not candidates and (example := Domain(table, conditions).example(list(wanted))) is not None:
        candidates.append({symbol: example[symbol] for symbol in wanted})
    return min(candidates, key=lambda sizes: _distance(sizes, wanted), default=None)


def _distance(sizes: Sizes, wanted: Sizes) -> tuple[int, ...]:
    return sum(abs(sizes[symbol] - size) for symbol, size in wanted.items()), *sizes.values()


def _by_isl(condition: Dim, wanted: Sizes) -> Sizes | None:
    """Return no sizes if the condition never holds, and None if it is beyond isl."""
    distance = Symbol("?distance")
    moves = {symbol: Symbol(f"?{symbol.name}") for symbol in wanted}
    limits = [ge(moves[symbol], sign * (symbol - size)) for symbol, size in wanted.items() for sign in (1, -1)]
    problem = all_of(condition, *limits, ge(distance, total(moves.values())))
    subjects = list(dict.fromkeys([distance, *wanted, *symbols_of([problem])]))

    def solve(space: Space) -> Sizes:
        point = space.least_point(space.set_of(problem) & space.possible)
        return {} if point is None else dict(zip(wanted, point[1:], strict=False))

    return solved(subjects, problem, solve)


def _by_single_moves(conditions: Sequence[Dim], wanted: Sizes) -> Iterator[Sizes]:
    start = dict(wanted)
    for symbol, size in wanted.items():
        own = all_of(*(condition for condition in conditions if symbols_of([condition]) == [symbol]))
        start |= _moved(own, symbol, size)
    yield start
    for symbol, size in wanted.items():
        others = {other: fixed for other, fixed in start.items() if other is not symbol}
        yield start | _moved(substitute(all_of(*conditions), others), symbol, size)


def _moved(condition: Dim, symbol: Symbol, size: int) -> dict[Symbol, int]:
    if (found := _by_isl(condition, {symbol: size})) is not None:
        return dict(found)
    if symbols_of([condition]) == [symbol]:
        for distance in range(_MAX_DISTANCE_SCANNED):
            for candidate in (size - distance, size + distance):
                if candidate >= 0 and evaluate(condition, {symbol: candidate}):
                    return {symbol: candidate}
    return {}


def _can_meet(table: SymbolTable, conditions: Sequence[Dim], sizes: Sizes) -> bool:
    rest = substitute(all_of(*conditions), sizes)
    if isinstance(rest, int):
        return bool(rest)
    return Domain(table, [rest]).example([rest]) is not None
