"""Bringing a walk up to date after a rewrite, without walking the program again.

A rewrite that changes no fact is applied locally: each changed op is inferred under the facts that held at its place,
and its users follow only if its types changed. One that changes a fact goes on in `component_update.py`. One that
reaches a region, a call or an op that makes symbols takes a new walk, in which remembered outcomes are reused.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from xdsl.ir import Operation, OpResult, SSAValue
from xdsl.pattern_rewriter import PatternRewriterListener

from symshape.constraints import Fact, Facts
from symshape.errors import InputError
from symshape.inference.walk.component_update import NeedsWalkError, check_plain, run_plain_op, update_component
from symshape.inference.walk.memo import Memo
from symshape.inference.walk.state import Frame, Scope
from symshape.inference.walk.walker import Walker


class Changes(PatternRewriterListener):
    """Notes which ops a rewriter touches."""

    def __init__(self) -> None:
        self._ops: dict[Operation, None] = {}
        super().__init__(
            operation_insertion_handler=[self.note],
            operation_removal_handler=[self.note],
            operation_modification_handler=[self.note],
            operation_replacement_handler=[self._note_replacement],
        )

    def note(self, op: Operation) -> None:
        self._ops[op] = None

    def drain(self) -> list[Operation]:
        ops = list(self._ops)
        self._ops = {}
        return ops

    def _note_replacement(self, op: Operation, _new_results: Iterable[SSAValue | None]) -> None:
        self._ops.update(dict.fromkeys([op, *(use.operation for result in op.results for use in result.uses)]))


def update_in_place(walker: Walker, changed: Iterable[Operation]) -> bool:
    """Return False, and leave the walker of no use, if the change takes a new walk."""
    try:
        log = list(walker.facts.log)
        if unsettled := _LocalUpdate(walker, log).run(list(changed)):
            update_component(walker, log, unsettled)
    except (NeedsWalkError, InputError):  # a new walk gives an error in its own words
        return False
    walker.frame.in_order = False
    return True


class _LocalUpdate:
    def __init__(self, walker: Walker, log: list[Fact]) -> None:
        self._walker = walker
        self._body = walker.frame.body
        self._log = log
        self._brought = Counter(fact.source for fact in self._log)
        self._scopes = {len(self._log): walker.scope}
        """The scope at each place, by the number of facts that it has."""
        self._waiting: dict[Operation, None] = {}

    def run(self, changed: list[Operation]) -> set[Operation]:
        """Return the ops that are left to do, if one of them has changed the facts."""
        for op in changed:
            self._forget(op)
        erased_with_facts = {op for op in changed if op.parent is None and self._brought[op]}
        final_scope = self._walker.scope
        if not erased_with_facts:
            self._infer_waiting()
        self._walker.scope = final_scope
        self._walker.facts = final_scope.facts
        return erased_with_facts | self._waiting.keys()

    def _forget(self, op: Operation) -> None:
        walker = self._walker
        check_plain(walker, op)
        walker.facts_after.pop(op, None)
        walker.assuming.pop(op, None)
        if op.parent is not None:
            self._enqueue(op)
            return
        walker.frame.steps.pop(op, None)
        for result in op.results:
            walker.frame.types.pop(result, None)

    def _infer_waiting(self) -> None:
        """Infer each op after those that give it operands, until one changes the facts."""
        while self._waiting:
            path = [next(iter(self._waiting))]
            while (producer := self._waiting_producer(path[-1])) is not None and len(path) <= len(self._waiting):
                path.append(producer)
            for op in reversed(path):
                if op in self._waiting and self._waiting_producer(op) is None and not self._infer(op):
                    return
            if path[-1] in self._waiting:  # the ops use each other in a circle
                raise NeedsWalkError

    def _enqueue(self, op: Operation) -> None:
        if op is not self._body.last_op:
            self._waiting[op] = None

    def _waiting_producer(self, op: Operation) -> Operation | None:
        return next((x.op for x in op.operands if isinstance(x, OpResult) and x.op in self._waiting), None)

    def _scope_with(self, known: int) -> Scope:
        scope = Scope(Facts(self._walker.symbols, self._log[:known]), Memo(self._walker.options.lasting))
        scope.element_symbols = self._walker.scope.element_symbols
        return scope

    def _infer(self, op: Operation) -> bool:
        """Return whether the op brings the facts that it did before. If not, it goes on waiting."""
        walker = self._walker
        earlier = op.prev_op
        while earlier not in walker.facts_after:
            assert earlier is not None
            earlier = earlier.prev_op
        known = walker.facts_after[earlier]
        scope = self._scopes.pop(known, None) or self._scope_with(known)
        walker.scope = scope
        walker.facts = scope.facts
        for result in run_plain_op(walker, op):
            for use in result.uses:
                self._enqueue(use.operation)
        brought = scope.facts.log[known:]
        if len(brought) != self._brought[op] or brought != self._log[known : known + len(brought)]:
            return False
        self._scopes.setdefault(len(scope.facts.log), scope)
        del self._waiting[op]
        return True


def restore_order(frame: Frame) -> None:
    """Put the values back in the program's order, on which the names in a report depend."""
    positions: dict[Operation | None, int] = {op: position for position, op in enumerate(frame.body.ops)}

    def position(value: SSAValue) -> int:
        op = value.op if isinstance(value, OpResult) else value.owner.parent_op()
        while op is not None and op not in positions:
            op = op.parent_op()
        return positions.get(op, -1)

    frame.types = {value: frame.types[value] for value in sorted(frame.types, key=position)}
    frame.in_order = True
