"""The fact store: what is known about sizes at one point of a program, and the prover over it."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable
from typing import NamedTuple

from symshape.constraints import presburger, residues
from symshape.constraints.equations import Bindings, solve
from symshape.constraints.ranges import Ranges
from symshape.constraints.simplifier import Simplifier
from symshape.constraints.symbols import SymbolTable
from symshape.constraints.witnesses import Witnesses
from symshape.dims import Dim, Expr, Symbol, eq, ge, negate
from symshape.dims.bounds import Interval
from symshape.dims.conditions import conjuncts, truth
from symshape.dims.nodes import AllOf, AnyOf, Comparison, order_of

_MAX_CONSULTED_FACTS = 32
_MAX_CONSULTED_SIZE = 200


class Fact(NamedTuple):
    condition: Dim
    kind: str
    """`required`, `assumed` or `bound`."""
    source: Hashable
    """The op that brought it, or words for where else it came from."""
    number: int = 0
    """Which of its source's demands it is."""
    reason: str | None = None


class ClashError(Exception):
    """A new fact cannot hold together with the others. The store is left as it was."""


class Facts:
    """Answers come from the cheapest source that has them: the normal form, ranges, witnesses, and at last isl."""

    def __init__(self, symbols: SymbolTable, log: Iterable[Fact] = ()) -> None:
        self.symbols = symbols
        self._replay(log)

    def _replay(self, log: Iterable[Fact]) -> None:
        self.log: list[Fact] = []
        """Each fact that said something new, simplified by those before it."""
        self.bindings = Bindings()
        self._held: dict[Expr, None] = {}
        """The facts that are not solved for a symbol."""
        self._held_about: dict[Symbol, dict[Expr, None]] = {}
        self._ranges, self._witnesses = Ranges(), Witnesses()
        self._start_afresh()
        for fact in log:
            self._learn(fact.condition)
            self.log.append(fact)

    def _start_afresh(self) -> None:
        self._proofs: dict[Expr, bool] = {}
        self._tidy = Simplifier(self.bindings, self._ranges, self._held)
        self.simplify = Simplifier(self.bindings, self._ranges, self._held, self.holds)
        """Returns the simplest form of a dim."""

    def fork(self) -> Facts:
        """Return a copy for a branch, whose own facts stay inside it."""
        other = object.__new__(Facts)
        other.symbols, other.log, other.bindings = self.symbols, list(self.log), Bindings(self.bindings)
        other._held = dict(self._held)
        other._held_about = {symbol: dict(facts) for symbol, facts in self._held_about.items()}
        other._ranges, other._witnesses = self._ranges.copy(), self._witnesses.copy()
        other._start_afresh()
        return other

    def holds(self, claim: Dim) -> bool:
        """Whether the claim is shown to hold wherever the facts do."""
        claim = self._tidy(truth(claim))
        if isinstance(claim, int):
            return bool(claim)
        if (proved := self._proofs.get(claim)) is None:
            proved = (
                self._is_for_isl(claim)
                and not self._witnesses.refute(claim, self._facts_about)
                and self._excludes(negate(claim))
            )
            self._proofs[claim] = proved
        return proved

    def decide(self, claim: Dim) -> bool | None:
        """True if the claim holds at every size that the facts allow, False if at none, and otherwise None."""
        return True if self.holds(claim) else False if self.holds(negate(claim)) else None

    def bounds(self, dim: Dim) -> Interval:
        return self._ranges.bounds(self.simplify(dim))

    def add(self, fact: Fact) -> None:
        condition = self._tidy(truth(fact.condition))
        if condition == 1:
            return
        size = len(self.log)
        try:
            for part in conjuncts(condition):
                for piece in conjuncts(self.simplify(part) if type(part) is AnyOf else self._tidy(part)):
                    self._learn(piece)
                    self.log.append(fact._replace(condition=piece))
        except ClashError:
            if condition != 0:
                self._replay(self.log[:size])
            raise

    def _learn(self, condition: Dim) -> None:
        work, new = [condition], []
        while work:
            condition = self._tidy(work.pop())
            if isinstance(condition, int):
                if not condition:
                    raise ClashError
            elif type(condition) is AllOf:
                work += condition.operands
            elif solution := solve(condition, self.symbols):
                work += self._bind(*solution)
            else:
                new.append(condition)
                work += self._hold(condition)
        if not self._witnesses and any(condition in self._held and self._excludes(condition) for condition in new):
            raise ClashError

    def _bind(self, symbol: Symbol, value: Dim) -> list[Dim]:
        """Solve a symbol, and return the facts to look at again."""
        reopened = self._release(self._facts_about(symbol))
        self.bindings[symbol] = value
        self._forget()
        return [*reopened, ge(value, 0)]

    def _hold(self, condition: Expr) -> list[Dim]:
        """Keep a fact that solves no symbol, and return what follows from it."""
        if isinstance(condition, Comparison):
            low, high = self._ranges.learn(condition)
            if low > high:
                raise ClashError
            if low == high and (solution := solve(eq(condition.core, low), self.symbols)):
                return self._bind(*solution)
        self._held[condition] = None
        if type(condition) is AnyOf and condition.size > _MAX_CONSULTED_SIZE:
            self._forget()
            return []  # too long to reason with, so it is only kept
        for symbol in condition.symbols:
            self._held_about.setdefault(symbol, {})[condition] = None
        self._witnesses.admit(condition, self._facts_about)
        self._forget()
        if not isinstance(condition, Comparison):
            return []
        neighbours = self._neighbours(condition)
        lifted = [found for fact in neighbours if (found := self._ranges.lifted(fact)) is not None]
        narrowed = [fact for fact in neighbours if type(fact) is AnyOf and self._is_narrowed(fact)]
        return [*self._release(narrowed), *lifted]

    def _is_narrowed(self, choice: Expr) -> bool:
        return any(self._tidy(option) is not option for option in choice.operands)

    def _release(self, facts: Collection[Expr]) -> list[Expr]:
        released = list(facts)
        for fact in released:
            del self._held[fact]
            for symbol in fact.symbols:
                del self._held_about[symbol][fact]
        self._forget()
        return released

    def _forget(self) -> None:
        self._tidy.forget()
        self.simplify.forget()
        self._proofs.clear()

    def _facts_about(self, symbol: Symbol) -> Collection[Expr]:
        return self._held_about.get(symbol, ())

    def _neighbours(self, condition: Expr) -> dict[Expr, None]:
        return {fact: None for symbol in sorted(condition.symbols, key=order_of) for fact in self._facts_about(symbol)}

    def _is_for_isl(self, condition: Expr) -> bool:
        return condition.size <= _MAX_CONSULTED_SIZE and self.symbols.unknown_symbols.isdisjoint(condition.symbols)

    def _excludes(self, condition: Dim) -> bool:
        """Ask isl whether the nearest facts rule the condition out."""
        if isinstance(condition, int) or not self._is_for_isl(condition):
            return condition == 0
        if residues.never_holds(condition):
            return True
        consulted, seen = [condition], {condition}
        for near in consulted:
            if len(consulted) >= _MAX_CONSULTED_FACTS:
                break
            found = [fact for fact in self._neighbours(near) if fact not in seen and self._is_for_isl(fact)]
            seen.update(found)
            consulted += sorted(found, key=order_of)
        return presburger.impossible(*consulted[:_MAX_CONSULTED_FACTS])
