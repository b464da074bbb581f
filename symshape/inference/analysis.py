"""The result of inference: making it, explaining it, and keeping it up to date."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from xdsl.ir import Operation, SSAValue

from symshape.constraints.graph import constraint_graph
from symshape.errors import ShapeError
from symshape.inference.explain.contradictions import contradictions
from symshape.inference.explain.derivation import Derivation, derive
from symshape.inference.giving_way import walk_giving_way
from symshape.inference.program import Request
from symshape.inference.queries import Queries
from symshape.inference.report import build_report
from symshape.inference.walk.declared_types import authors_names, stale_types, written_types
from symshape.inference.walk.incremental import Changes, update_locally
from symshape.inference.walk.records import Failure
from symshape.inference.walk.walker import Walker
from symshape.ir.gc_pause import collector_paused
from symshape.ir.provenance import describe_source, origin_of

if TYPE_CHECKING:
    import networkx


def analyse(request: Request, *, check_written: bool = False) -> Analysis:
    """Infer a program. With `check_written`, a written result type that cannot be right is a contradiction."""
    return Analysis(*_checked_walk(request, check_written))


def _checked_walk(request: Request, check_written: bool = False) -> tuple[Request, Walker]:
    request, walker = walk_giving_way(request)
    if not walker.failures and (written := written_types(walker)):
        if names := authors_names(walker, written):
            request.preferred_names = names
            walker = request.walk()
        if check_written:
            _refuse_false_types(walker)
    if walker.failures:
        raise ShapeError(contradictions(request, walker))
    for claim in walker.awaited.values():
        claim.check_symbols(walker.symbols)
    return request, walker


def _refuse_false_types(walker: Walker) -> None:
    for value, theirs, ours, never_holds in stale_types(walker, written_types(walker)):
        if never_holds and origin_of(value.op) is None:  # an imported model's stale shapes only get a warning
            walker.fail(Failure(value.op, f"its result is written as {theirs}, but is {ours}", number=-1))


class Analysis(Queries):
    """The types of a program's values, and the facts about its sizes. A value is an SSA value or its name."""

    @cached_property
    def graph(self) -> networkx.DiGraph:
        """The constraint graph, of symbols, facts and the ops that bring them."""
        return constraint_graph(self.symbols, self.reduced_facts, describe_source)

    def explain(self, value: SSAValue | str, axis: int | None = None) -> list[Derivation]:
        """Return how one dim of the value, or each of them, came about."""
        return derive(self, self._request, self._walker, value, self._locate(value), axis)

    def without_narrow_assumptions(self) -> Analysis:
        """Return an analysis in which the engine assumes nothing that leaves out sizes that people do use."""
        if not any(self._walker.assuming.values()):
            return self
        return analyse(replace(self._request, may_assume=None, may_narrow=False))

    @cached_property
    def listener(self) -> Changes:
        """Give this to a `PatternRewriteWalker`, and `update` knows which ops it changed."""
        return Changes()

    def update(self, changed: Iterable[Operation] | None = None) -> None:
        """Catch up with a rewrite, so that the result equals a fresh run's. Only what changed is inferred again.

        Args:
            changed: the ops that were inserted, erased or given other operands or attributes. They add to those
                that `listener` saw. With neither, every op is looked at, and rules run for those that differ.
        """
        ops = None if changed is None else list(changed)
        if "listener" in self.__dict__:
            ops = [*self.listener.drain(), *(ops or ())]
        self.__dict__.pop("graph", None)
        walker = self._forget_walk()
        is_plain = walker is not None and self._request.may_assume is None
        if not (ops is not None and walker and is_plain and update_locally(walker, ops)):
            self._request, walker = _checked_walk(replace(self._request, preferred_names={}, may_assume=None))
        self._current_walker = walker

    def to_dict(self) -> dict[str, Any]:
        """Return the report."""
        with collector_paused():
            return build_report(self)
