"""The result of inference: making it, explaining it, and keeping it up to date."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any

from xdsl.ir import Operation, SSAValue

from symshape.constraints.claims import read_expression
from symshape.constraints.graph import constraint_graph
from symshape.dims import Dim, eq, show
from symshape.errors import InputError, ShapeError
from symshape.findings import Chain
from symshape.inference.explain.contradictions import contradictions
from symshape.inference.explain.derivation import Derivation, derive
from symshape.inference.giving_way import walk_giving_way
from symshape.inference.program import Request
from symshape.inference.queries import Queries
from symshape.inference.report import build_report
from symshape.inference.results import Value
from symshape.inference.revising import Reviser
from symshape.inference.ties.collect import End
from symshape.inference.walk.declared_types import authors_names, stale_types, written_types
from symshape.inference.walk.incremental import Changes, update_in_place
from symshape.inference.walk.records import Failure
from symshape.inference.walk.walker import Walker
from symshape.ir import Tensor, Type
from symshape.ir.gc_pause import collector_paused
from symshape.ir.provenance import describe_source, origin_of

if TYPE_CHECKING:
    import networkx

    from symshape.inference.ties.graph import TieGraph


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
        """The constraint graph: symbols, facts and the ops that bring them, and the ties between values' axes."""
        graph = constraint_graph(self.symbols, self.reduced_facts, describe_source)
        graph.update(self._ties.graph)
        return graph

    @cached_property
    def _ties(self) -> TieGraph:
        from symshape.inference.ties.graph import TieGraph

        return TieGraph(self._walker, self._named)

    def equal_axes(self, value: Value, axis: int, *, tied: bool = False) -> list[tuple[str, int]]:
        """Return the names and axes of all that provably have this axis's size.

        Args:
            tied: leave out those that no chain of ops ties to it, as two unrelated axes of 64.
        """
        end, size = self._axis(value, axis)
        is_equal = cache(lambda other: other == size or self._facts.holds(eq(other, size)))
        shapes = {name: found.dims or () for name, found in self.types().items() if isinstance(found, Tensor)}
        equal = [(name, at) for name, dims in shapes.items() for at, other in enumerate(dims) if is_equal(other)]
        return list(filter(self._ties.tied_to(end).__contains__, equal)) if tied else equal

    def explain_tie(self, first: tuple[Value, int], second: tuple[Value, int]) -> Chain:
        """Return the shortest chain of ops that ties two axes, each given as `(value, axis)`."""
        start, start_size = self._axis(*first)
        end, end_size = self._axis(*second)
        ends = f"{self._name(first[0])}:{start.position}", f"{self._name(second[0])}:{end.position}"
        are_equal = self._facts.holds(eq(start_size, end_size))
        return Chain(ends, (show(start_size), show(end_size)), are_equal, self._ties.chain(start, end))

    def _axis(self, value: Value, axis: int) -> tuple[End, Dim]:
        found = self.type(value)
        dims = (found.dims or ()) if isinstance(found, Tensor) else ()
        if not isinstance(axis, Integral) or not -len(dims) <= axis < len(dims):
            raise InputError(f"{self._name(value)!r} is a {found}, which has no axis {axis!r}")
        return End(*self._locate(value), axis % len(dims)), dims[axis]

    def _name(self, value: Value) -> str:
        return value if isinstance(value, str) else self.name(value)

    def explain(self, value: SSAValue | str, axis: int | None = None) -> list[Derivation]:
        """Return how one dim of the value, or each of them, came about."""
        return derive(self, self._request, self._walker, value, self._locate(value), axis)

    def without_narrow_assumptions(self) -> Analysis:
        """Return an analysis in which the engine assumes nothing that leaves out sizes that people do use."""
        if not any(self._walker.assuming.values()):
            return self
        return analyse(replace(self._request, may_assume=None, may_narrow=False))

    def without_assumptions(self) -> Analysis:
        """Return an analysis in which the engine assumes nothing of its own."""
        return analyse(replace(self._request, may_assume=()))

    def assuming(self, conditions: Iterable[Dim]) -> Analysis:
        """Infer the program again with these as the user's assumptions too."""
        claims = [read_expression(condition) for condition in conditions]
        return analyse(replace(self._request, assumptions=[*self.assumptions, *claims], may_assume=None))

    def revised_types(self, revise: Reviser) -> Mapping[SSAValue, Type]:
        """Return the types that values would have if their ops took other operands. The analysis stays as it is."""
        return self._request.walk_revising(revise).frame.types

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
        for cached in ("graph", "_ties", "_prover"):
            self.__dict__.pop(cached, None)
        walker = self._forget_walk()
        has_given_way = self._request.may_assume is not None
        if ops is None or walker is None or has_given_way or not update_in_place(walker, ops):
            self._request, walker = _checked_walk(replace(self._request, preferred_names={}, may_assume=None))
        self._current_walker = walker

    def to_dict(self) -> dict[str, Any]:
        """Return the report."""
        with collector_paused():
            return build_report(self)
