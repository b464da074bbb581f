"""The result of inference, and the questions that it answers."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from symshape.constraints import Fact
from symshape.constraints.claims import read_claim
from symshape.constraints.graph import constraint_graph
from symshape.constraints.reduction import reduce_facts
from symshape.errors import Constraint, InputError, ShapeError, did_you_mean
from symshape.inference.blame import as_constraint, contradictions
from symshape.inference.names import Located, name_values
from symshape.inference.program import Request
from symshape.inference.report import build_report
from symshape.inference.state import Failure, Frame, describe_source
from symshape.inference.walker import Walker
from symshape.inference.warnings import collect_warnings
from symshape.inference.written import authors_names, stale_types, written_types
from symshape.ir import Type
from symshape.ir.provenance import origin_of
from symshape.ir.structure import yielded
from symshape.ir.types import UNKNOWN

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
    return Analysis(request, walker)


class Analysis:
    """The types of a program's values, and the facts about its sizes. A value is an SSA value or its name."""

    def __init__(self, request: Request, walker: Walker) -> None:
        self.request, self.walker = request, walker

    @property
    def program(self) -> ModuleOp:
        """The xDSL module. Inference leaves it as it is."""
        return self.request.module

    @property
    def inputs(self) -> list[str]:
        return self.request.input_names()

    @property
    def outputs(self) -> list[str]:
        results = yielded(self.request.body)
        wanted = set(results)
        names = {value: name for name, (_, value) in self._named.items() if value in wanted}
        return [names[value] for value in results]

    @cached_property
    def _named(self) -> dict[str, Located]:
        body = self.request.body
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
        return reduce_facts(self.walker.scope.facts) + self.walker.inner_bounds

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

    def to_dict(self) -> dict[str, Any]:
        """Return the report."""
        return build_report(self)
