"""The fact store: what is known about sizes at one point of a program, and the prover over it.

An equality is solved for a symbol where it can be, and every other fact is held. A question goes to the cheapest source
that has an answer: the normal form, known ranges, witnesses, and at last isl. Every change is noted on a trail, so that
a region's facts, or a fact that clashes, are taken back at the cost of adding them.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from symshape.constraints import presburger, residues
from symshape.constraints.equations import Bindings, solve
from symshape.constraints.held import MAX_CONSULTED_SIZE, HeldFacts
from symshape.constraints.ranges import Congruence, Ranges
from symshape.constraints.simplifier import Simplifier
from symshape.constraints.symbols import SymbolTable
from symshape.constraints.trail import Trail
from symshape.constraints.witnesses import Witnesses
from symshape.dims import Dim, Expr, Symbol, all_of, eq, ge, negate
from symshape.dims.conditions import conjuncts, truth
from symshape.dims.intervals import Interval
from symshape.dims.nodes import AllOf, AnyOf, Comparison, order_of

_MAX_CONSULTED_FACTS = 32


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
    def __init__(self, symbols: SymbolTable, log: Iterable[Fact] = ()) -> None:
        self.symbols = symbols
        self.log: list[Fact] = []
        """Each fact that said something new, simplified by those before it."""
        self._trail = Trail()
        self.bindings = Bindings(self._trail)
        self._held = HeldFacts(self._trail)
        self._ranges = Ranges(self._trail)
        self._witnesses = Witnesses(self._trail, self._held.about)
        self._start_afresh()
        for fact in log:
            self._learn(fact.condition)
            self.log.append(fact)

    def _start_afresh(self) -> None:
        self._proofs: dict[Expr, bool] = {}
        self._tidy = Simplifier(self.bindings, self._ranges, self._held.all)
        self.simplify = self.simplifier_with(self.holds)
        """Returns the simplest form of a dim."""

    def fork(self) -> Facts:
        """Return a copy. It costs as much as all the facts did, so prefer `scoped`."""
        other = Facts(self.symbols)
        for fact in self.log:
            with suppress(ClashError):  # one that only this order brings out
                other._learn(fact.condition)
            other.log.append(fact)
        return other

    @contextmanager
    def scoped(self) -> Iterator[None]:
        """Take back, at the end, the facts that are added inside."""
        mark = self._mark()
        memos = self._proofs, self._tidy, self.simplify
        self._start_afresh()
        try:
            yield
        finally:
            self._undo(mark)
            self._proofs, self._tidy, self.simplify = memos

    def admits(self, *conditions: Dim) -> bool:
        """Whether the conditions are not shown to clash with the facts."""
        with self.scoped():
            return all(self.try_add(Fact(condition, "assumed", None)) for condition in conditions)

    def _mark(self) -> tuple[int, int]:
        return self._trail.mark(), len(self.log)

    def _undo(self, mark: tuple[int, int]) -> None:
        self._trail.undo(mark[0])
        del self.log[mark[1] :]
        self._ranges.forget()
        self._witnesses.forget()
        self._forget()

    def holds(self, claim: Dim) -> bool:
        """Whether the claim is shown to hold wherever the facts do."""
        claim = self._tidy(truth(claim))
        if isinstance(claim, int):
            return bool(claim)
        if (proved := self._proofs.get(claim)) is None:
            proved = self._is_for_isl(claim) and not self._witnesses.refute(claim) and self._excludes(negate(claim))
            self._proofs[claim] = proved
        return proved

    def decide(self, claim: Dim) -> bool | None:
        """True if the claim holds at every size that the facts allow, False if at none, and otherwise None."""
        if self.holds(claim):
            return True
        return False if self.holds(negate(claim)) else None

    def bounds(self, dim: Dim) -> Interval:
        return self._ranges.bounds(self.simplify(dim))

    def congruence(self, dim: Dim) -> Congruence:
        return self._ranges.congruences.get(dim, (1, 0))

    def refutes(self, claim: Expr) -> bool:
        """Whether sizes are at hand that meet the facts and not the claim."""
        return self._witnesses.refute(claim)

    def simplifier_with(self, prover: Callable[[Dim], bool]) -> Simplifier:
        """Return a `simplify` that asks another prover. It holds until the facts change."""
        return Simplifier(self.bindings, self._ranges, self._held.all, prover)

    def known_of(self, symbol: Symbol) -> Dim:
        """Return what is held of this symbol alone."""
        return all_of(*(fact for fact in self._held.near(symbol) if len(fact.symbols) == 1))

    def add(self, fact: Fact) -> None:
        condition = self._tidy(truth(fact.condition))
        if condition == 1:
            return
        mark = self._mark()
        try:
            for part in conjuncts(condition):
                for piece in conjuncts(self.simplify(part) if type(part) is AnyOf else self._tidy(part)):
                    self._learn(piece)
                    self.log.append(fact._replace(condition=piece))
        except ClashError:
            self._undo(mark)
            raise

    def try_add(self, fact: Fact) -> bool:
        """Add a fact unless it clashes, and return whether it was added."""
        try:
            self.add(fact)
        except ClashError:
            return False
        return True

    def _learn(self, condition: Dim) -> None:
        work = [condition]
        new = []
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
        if not self._witnesses and any(condition in self._held.all and self._excludes(condition) for condition in new):
            raise ClashError

    def _bind(self, symbol: Symbol, value: Dim) -> list[Dim]:
        """Solve a symbol, and return the facts to look at again."""
        reopened = self._release(self._held.about(symbol))
        self.bindings.bind(symbol, value)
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
        self._held.add(condition)
        self._forget()
        if type(condition) is AnyOf and condition.size > MAX_CONSULTED_SIZE:
            return []
        self._witnesses.admit(condition)
        if not isinstance(condition, Comparison):
            return []
        neighbours = self._held.revisable_near(condition)
        lifted = [found for fact in neighbours if (found := self._ranges.lifted(fact)) is not None]
        narrowed = [fact for fact in neighbours if type(fact) is AnyOf and self._is_narrowed(fact)]
        return [*self._release(narrowed), *lifted]

    def _is_narrowed(self, choice: Expr) -> bool:
        return any(self._tidy(option) is not option for option in choice.operands)

    def _release(self, facts: Collection[Expr]) -> list[Expr]:
        released = list(facts)
        for fact in released:
            self._held.remove(fact)
        self._forget()
        return released

    def _forget(self) -> None:
        self._tidy.forget()
        self.simplify.forget()
        self._proofs.clear()

    def _is_for_isl(self, condition: Expr) -> bool:
        return condition.size <= MAX_CONSULTED_SIZE and self.symbols.unknown_symbols.isdisjoint(condition.symbols)

    def _excludes(self, condition: Dim) -> bool:
        """Ask isl whether the nearest facts rule the condition out."""
        if isinstance(condition, int) or not self._is_for_isl(condition):
            return condition == 0
        if residues.never_holds(condition):
            return True
        consulted = [condition]
        seen = {condition}
        for near in consulted:
            if len(consulted) >= _MAX_CONSULTED_FACTS:
                break
            found = [fact for fact in self._held.near(near) if fact not in seen and self._is_for_isl(fact)]
            seen.update(found)
            consulted += sorted(found, key=order_of)
        return presburger.impossible(*consulted[:_MAX_CONSULTED_FACTS])
