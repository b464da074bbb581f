"""The result of inference, and the questions that it answers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, OpResult, SSAValue

from symshape.constraints import Fact, Facts, SymbolTable
from symshape.constraints.claims import Claim, read_claim
from symshape.constraints.graph import constraint_graph
from symshape.constraints.reduction import reduce_facts
from symshape.dims import Dim, symbols_of
from symshape.errors import InputError, ShapeError
from symshape.findings import Constraint
from symshape.inference.explain.contradictions import as_constraint, contradictions
from symshape.inference.explain.derivation import Derivation, derive
from symshape.inference.names import Located, name_values, output_names
from symshape.inference.program import Request
from symshape.inference.queries import Queries
from symshape.inference.report import build_report
from symshape.inference.steps import Activation
from symshape.inference.walk.declared_types import authors_names, stale_types, written_types
from symshape.inference.walk.incremental import Changes, restore_order, update_locally
from symshape.inference.walk.state import Failure, Frame
from symshape.inference.walk.walker import Walker
from symshape.inference.warnings import collect_warnings
from symshape.ir import Type
from symshape.ir.gc_pause import collector_paused
from symshape.ir.provenance import describe, describe_source, origin_of
from symshape.ir.structure import yielded
from symshape.ir.types import UNKNOWN
from symshape.wording import did_you_mean

if TYPE_CHECKING:
    import networkx


def analyse(request: Request, *, check_written: bool = False) -> Analysis:
    """Infer a program. With `check_written`, a written result type that cannot be right is a contradiction."""
    walker = request.walk()
    if not walker.failures and (written := written_types(walker)):
        if names := authors_names(walker, written):
            request.preferred_names = names
            walker = request.walk()
        for value, theirs, ours, never in stale_types(walker, written_types(walker)) if check_written else ():
            if never and origin_of(value.op) is None:  # an imported model's stale shapes only get a warning
                walker.failures.append(
                    Failure(value.op, f"its result is written as {theirs}, but is {ours}", number=-1)
                )
    if walker.failures:
        raise ShapeError(contradictions(request, walker))
    for claim in walker.awaited.values():
        claim.check_symbols(walker.symbols)
    return Analysis(request, walker)


class Analysis(Queries):
    """The types of a program's values, and the facts about its sizes. A value is an SSA value or its name."""

    def __init__(self, request: Request, walker: Walker) -> None:
        self.request, self.walker = request, walker
        self._is_current = True
        """False after an update that met a contradiction."""

    @property
    def program(self) -> ModuleOp:
        """The xDSL module. Inference leaves it as it is."""
        return self.request.module

    @property
    def main(self) -> Activation:
        """The program's function, to read op by op."""
        return Activation(self.walker, self.walker.frame)

    @property
    def symbols(self) -> SymbolTable:
        return self.walker.symbols

    def facts(self) -> Facts:
        """Return a copy of the fact store, as it is at the program's end."""
        return self.walker.scope.facts.fork()

    @property
    def assumptions(self) -> Sequence[Claim]:
        """The user's."""
        return self.request.assumptions

    @property
    def overrides(self) -> Mapping[str, Sequence[Dim]]:
        """The shapes that the user gave to inputs."""
        return self.request.overrides

    @property
    def inputs(self) -> list[str]:
        return self.request.input_names()

    @property
    def input_types(self) -> dict[str, Type]:
        """Each input's type as it is declared, before any constraint simplifies it."""
        types = self.walker.frame.types
        return {name: types[value] for name, value in zip(self.inputs, self.request.body.args, strict=True)}

    @property
    def outputs(self) -> list[str]:
        pairs = zip(yielded(self.request.body), output_names(self.request.body), strict=True)
        return [
            name if name is not None and self._is_named(value, name) else self._names[value] for value, name in pairs
        ]

    def _is_named(self, value: SSAValue, name: str) -> bool:
        return name in self._named and self._named[name][1] is value

    @cached_property
    def _names(self) -> dict[SSAValue, str]:
        return {value: name for name, (_, value) in reversed(self._named.items())}

    def name(self, value: SSAValue) -> str:
        """Return the value's name in the report. A value that an importer added is named after its op."""
        return self._names.get(value) or (describe(value.op) if isinstance(value, OpResult) else "an argument")

    @cached_property
    def _named(self) -> dict[str, Located]:
        body = self.request.body
        if not self.walker.frame.in_order:
            restore_order(self.walker.frame)
        return name_values(self.walker.frame, dict(zip(self.inputs, body.args, strict=True)), yielded(body))

    def locate(self, value: SSAValue | str) -> Located:
        if isinstance(value, SSAValue):
            return self.walker.frame, value
        if value not in self._named:
            raise InputError(f"the program has no value {value!r}{did_you_mean(value, self._named)}")
        return self._named[value]

    def type(self, value: SSAValue | str) -> Type:
        """Return the value's type, in its simplest form."""
        return self.type_in(*self.locate(value))

    def type_in(self, frame: Frame, value: SSAValue) -> Type:
        return self.walker.scope.simplified[frame.types.get(value, UNKNOWN)]

    def types(self) -> dict[str, Type]:
        """Return the type of every named value."""
        simplified = self.walker.scope.simplified
        return {name: simplified[frame.types[value]] for name, (frame, value) in self._named.items()}

    @cached_property
    def reduced_facts(self) -> list[Fact]:
        """Those about unknown symbols are left out, as nobody can check them."""
        facts, lost = (
            reduce_facts(self.walker.scope.facts) + self.walker.inner_bounds,
            self.walker.symbols.unknown_symbols,
        )
        return [fact for fact in facts if lost.isdisjoint(symbols_of([fact.condition]))] if lost else facts

    @property
    def constraints(self) -> list[Constraint]:
        """What the program demands of its sizes, what was assumed, and what is known of its data symbols."""
        return list(map(as_constraint, self.reduced_facts))

    @property
    def warnings(self) -> list[str]:
        return collect_warnings(self.walker, compare_written=not self.request.overrides)

    def prove(self, claim: Any) -> bool | None:
        """Return True if the claim holds wherever the program runs, False if nowhere, and otherwise None."""
        return read_claim(claim).check_symbols(self.walker.symbols).decide(self.walker.scope.facts)

    @cached_property
    def graph(self) -> networkx.DiGraph:
        """The constraint graph, of symbols, facts and the ops that bring them."""
        return constraint_graph(self.walker.symbols, self.reduced_facts, describe_source)

    def explain(self, value: SSAValue | str, axis: int | None = None) -> list[Derivation]:
        """Return how one dim of the value, or each of them, came about."""
        return derive(self, value, axis)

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
        noted = self.listener.drain() if "listener" in self.__dict__ else None
        ops = None if changed is None and noted is None else [*(noted or ()), *(changed or ())]
        for cached in ("_named", "_names", "reduced_facts", "graph"):
            self.__dict__.pop(cached, None)
        is_current, self._is_current = self._is_current, False
        if ops is None or not is_current or not update_locally(self.walker, ops):
            fresh = analyse(replace(self.request, preferred_names={}))
            self.request, self.walker = fresh.request, fresh.walker
        self._is_current = True

    def to_dict(self) -> dict[str, Any]:
        """Return the report."""
        with collector_paused():
            return build_report(self)
