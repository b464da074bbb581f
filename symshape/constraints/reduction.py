"""From a log of facts to the list that an engineer would write: each demand once, and none that others imply."""

from __future__ import annotations

from collections.abc import Iterator
from math import lcm

from symshape.constraints import integer_sets
from symshape.constraints.facts import Fact, Facts
from symshape.constraints.progressions import periods_in
from symshape.constraints.symbols import SymbolTable
from symshape.dims import Dim, Expr, Symbol, eq, symbols_of
from symshape.dims.conditions import conjuncts
from symshape.dims.nodes import Comparison, Equal, Remainder


def reduce_facts(facts: Facts) -> list[Fact]:
    """Return facts that say what the store's log says, in the log's order."""
    if all(_is_plain(fact.condition) for fact in facts.log) and _are_unrelated(facts.log):
        return list(facts.log)
    solving = _solving_facts(facts)
    rest = [(position, fact) for position, fact in enumerate(facts.log) if position not in solving]
    # A demand may have been worked out under one of the engine's assumptions, so neither stands in for the other.
    demands = [entry for entry in rest if not _is_the_engines(entry[1])]
    store = Facts(facts.symbols, solving.values())
    kept = list(_strongest(store, demands))
    if _has_become_plain(kept, demands):
        store = Facts(facts.symbols, solving.values())
        kept = list(_strongest(store, kept))
    kept += solving.items()
    if len(demands) < len(rest):
        assumptions = [entry for entry in rest if entry[1].kind != "required"]
        kept += [entry for entry in _strongest(Facts(facts.symbols), assumptions) if _is_the_engines(entry[1])]
    return _merge_remainders([fact for _, fact in sorted(kept, key=lambda entry: entry[0])], store)


def _has_become_plain(kept: list[tuple[int, Fact]], given: list[tuple[int, Fact]]) -> bool:
    """Whether a fact was restated as a range or a step, which may imply one that was kept before it."""
    before = {fact.condition for _, fact in given}
    conditions = [fact.condition for _, fact in kept]
    return not all(map(_is_plain, conditions)) and any(_is_plain(new) for new in conditions if new not in before)


def _is_the_engines(fact: Fact) -> bool:
    return fact.kind == "assumed" and fact.reason != "user"


def _strongest(store: Facts, entries: list[tuple[int, Fact]]) -> Iterator[tuple[int, Fact]]:
    """Add the facts to the store, the strongest first, where they simplify or absorb the others. Yield what is left."""
    for position, fact in sorted(entries, key=lambda entry: _strength(store.symbols, *entry)):
        if not _is_plain(fact.condition):
            if store.holds(fact.condition):
                continue
            fact = fact._replace(condition=_restate(store, store.simplify(fact.condition)))
        known = len(store.log)
        if not store.try_add(fact):  # a contradiction that only this order brings out; the fact says so as it stands
            yield position, fact
        yield from [(position, new) for new in store.log[known:]]


def _are_unrelated(facts: list[Fact]) -> bool:
    return len(symbols_of(fact.condition for fact in facts)) == len(facts)


def _solving_facts(facts: Facts) -> dict[int, Fact]:
    """The linear equalities that solved a symbol. They keep their wording: `K2 == K`, though `K` is 3 by now."""
    return {
        position: fact
        for position, fact in enumerate(facts.log)
        if isinstance(fact.condition, Equal)
        and fact.condition.depth == 1
        and not facts.bindings.keys().isdisjoint(fact.condition.symbols)
    }


def _strength(symbols: SymbolTable, position: int, fact: Fact) -> tuple[object, ...]:
    """The user's facts stand as given, and none about data may stand in for one that the inputs' sizes decide."""
    assert isinstance(fact.condition, Expr)
    if fact.kind == "bound" or fact.reason == "user":
        standing = 0
    elif fact.kind == "required":
        standing = 1 if symbols.are_inputs(fact.condition) else 2
    else:
        standing = 3
    return standing, not _is_plain(fact.condition), fact.condition.size, -position


def _is_plain(condition: Dim) -> bool:
    """Whether it bounds one symbol, or gives its remainder."""
    if not isinstance(condition, Comparison):
        return False
    core = condition.core
    if isinstance(condition, Equal) and isinstance(core, Remainder):
        return isinstance(core.operands[0], Symbol) and isinstance(core.operands[1], int)
    return isinstance(core, Symbol)


def _merge_remainders(facts: list[Fact], store: Facts) -> list[Fact]:
    """Write `n % 2 == 0` and `n % 3 == 0` as `n % 6 == 0`, at the last op that has a part in it."""

    def subject(fact: Fact) -> tuple[Dim, str] | None:
        condition = fact.condition
        if _is_plain(condition) and isinstance(condition, Equal) and isinstance(condition.core, Remainder):
            return condition.core.operands[0], fact.kind
        return None

    moduli: dict[tuple[Dim, str], int] = {}
    last: dict[tuple[Dim, str], Fact] = {}
    for fact in facts:
        if key := subject(fact):
            moduli[key] = lcm(moduli.get(key, 1), *periods_in(fact.condition))
            last[key] = fact
    merged = []
    for fact in facts:
        key = subject(fact)
        if key is None or not isinstance(remainder := store.simplify(key[0] % moduli[key]), int):
            merged.append(fact)
        elif last[key] is fact:
            merged.append(fact._replace(condition=eq(key[0] % moduli[key], remainder)))
    return merged


def _restate(store: Facts, condition: Dim) -> Dim:
    """Restate a condition on one symbol as ranges and steps, where that is no longer."""
    if not isinstance(condition, Expr) or len(condition.symbols) > 1 or _is_plain(condition):
        return condition
    (symbol,) = condition.symbols
    restated = integer_sets.plainest(symbol, condition, store.known_of(symbol))
    if not isinstance(restated, Expr):
        return condition
    is_plainer = all(map(_is_plain, conjuncts(restated))) or restated.size < condition.size
    return restated if is_plainer else condition
