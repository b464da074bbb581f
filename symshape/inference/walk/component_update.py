"""Bringing a walk up to date after a rewrite that has changed its facts.

A changed fact affects the symbols in its component of the constraint graph, and no others. So go through the ops in
order, with a new store. Infer an op again if it was rewritten, or if an operand has a new type or an affected symbol.
Any other keeps its outcome, and its facts are copied. An op that brings other facts than before affects their
components too, which matters only to the ops after it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator

from xdsl.ir import Operation, SSAValue

from symshape.constraints import ClashError, Fact, Facts
from symshape.constraints.components import Components
from symshape.dims import Symbol, symbols_of
from symshape.inference.walk.data_dependence import sources_of
from symshape.inference.walk.elements import may_be_traced
from symshape.inference.walk.memo import Memo
from symshape.inference.walk.state import Scope
from symshape.inference.walk.walker import Walker
from symshape.ir import Type
from symshape.ir.literals import has_dims, value_of
from symshape.ir.structure import AssumeOp
from symshape.ir.xdsl_private import operands_of, ops_of


class NeedsWalkError(Exception):
    """The change cannot be followed op by op."""


def check_plain(walker: Walker, op: Operation) -> None:
    """Refuse an op that has regions or a callee, lies in one, or has an outcome that its types do not decide."""
    frame = walker.frame
    outcome = frame.steps.get(op)
    is_structure = op.regions or op in frame.calls or op.parent not in (None, frame.body)
    if is_structure or (outcome is not None and not outcome.is_cacheable):
        raise NeedsWalkError


def run_plain_op(walker: Walker, op: Operation) -> list[SSAValue]:
    """Infer an op again, and return the results whose types have changed."""
    frame = walker.frame
    check_plain(walker, op)
    if isinstance(op, AssumeOp) and not _are_input_sizes(walker, symbols_of([op.condition])):
        raise NeedsWalkError
    old_types = [frame.types.get(result) for result in op.results]
    walker.run_op(op)
    check_plain(walker, op)
    # A later op's symbols may rest on where these elements come from, which no type shows.
    for result in op.results:
        old_sources = frame.sources.pop(result, None)
        if old_sources is not None and old_sources != sources_of([result], frame, walker):
            raise NeedsWalkError
        if frame.atoms and may_be_traced(frame.types[result]):
            raise NeedsWalkError
    return [result for result, old in zip(op.results, old_types, strict=True) if frame.types[result] is not old]


def _are_input_sizes(walker: Walker, symbols: Collection[Symbol]) -> bool:
    """An assumption on any other symbol changes what the op that makes it does."""
    return all(symbol in walker.symbols for symbol in symbols) and walker.symbols.are_inputs(*symbols)


def update_component(walker: Walker, log: list[Fact], rewritten: Collection[Operation]) -> None:
    """`log` has the facts from before the rewrite. Some of the `rewritten` ops may be erased."""
    try:
        _Sweep(walker, log, rewritten).run()
    except ClashError:
        raise NeedsWalkError from None


class _Sweep:
    def __init__(self, walker: Walker, log: list[Fact], rewritten: Collection[Operation]) -> None:
        self._walker = walker
        self._log = log
        self._read = 0
        """How much of the log belongs to the ops so far."""
        self._rewritten = rewritten
        self._components = Components(fact.condition for fact in log)
        self._affected: set[Symbol] = set()
        self._retyped: set[SSAValue] = set()
        self._is_affected: dict[Type, bool] = {}

    def run(self) -> None:
        walker = self._walker
        if not _are_input_sizes(walker, walker.options.mentioned):
            raise NeedsWalkError
        self._affect([fact for fact in self._log if fact.source in self._rewritten])
        self._start_scope()
        self._copy(None)
        for op in ops_of(walker.frame.body)[:-1]:
            if op in self._rewritten or self._reads_affected(op):
                self._infer(op)
            else:
                self._copy(op)

    def _start_scope(self) -> None:
        walker = self._walker
        scope = Scope(Facts(walker.symbols), Memo(walker.options.lasting))
        scope.element_symbols = walker.scope.element_symbols
        walker.scope = scope
        walker.facts = scope.facts
        walker.frame.scopes[walker.frame.body] = scope

    def _old_facts(self, op: Operation | None) -> list[Fact]:
        """A rewritten op has no place in the log, and all that it brought is affected already."""
        if op in self._rewritten or (end := self._walker.facts_after[op]) <= self._read:
            return []
        facts = [fact for fact in self._log[self._read : end] if fact.source not in self._rewritten]
        self._read = end
        return facts

    def _copy(self, op: Operation | None) -> None:
        for fact in self._old_facts(op):
            self._walker.scope.add(fact)
        self._walker.facts_after[op] = len(self._walker.facts.log)

    def _infer(self, op: Operation) -> None:
        old_facts = self._old_facts(op)
        known = len(self._walker.facts.log)
        self._retyped.update(run_plain_op(self._walker, op))
        new_facts = self._walker.facts.log[known:]
        if new_facts != old_facts:
            self._affect([*old_facts, *new_facts])

    def _affect(self, facts: list[Fact]) -> None:
        conditions = [fact.condition for fact in facts]
        if not self._affected.issuperset(symbols_of(conditions)):
            self._affected |= self._components.around(conditions)
            self._is_affected.clear()

    def _reads_affected(self, op: Operation) -> bool:
        types = self._walker.frame.types
        for value in _values_read_by(op) if op.regions else operands_of(op):
            if value in self._retyped or (value in types and self._has_affected_symbol(types[value])):
                return True
        readers = op.walk() if op.regions else [op]
        return any(has_dims(value_of(given)) for reader in readers for given in reader.properties.values())

    def _has_affected_symbol(self, given: Type) -> bool:
        if given not in self._is_affected:
            self._is_affected[given] = not self._affected.isdisjoint(symbols_of(given.all_dims()))
        return self._is_affected[given]


def _values_read_by(op: Operation) -> Iterator[SSAValue]:
    for inner in op.walk():
        yield from inner.operands
