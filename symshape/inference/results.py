"""What a walk found, as its clients read it: names, types, symbols, constraints and steps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, OpResult, SSAValue

from symshape.constraints import Fact, Facts, SymbolTable
from symshape.constraints.claims import Claim
from symshape.constraints.reduction import reduce_facts
from symshape.dims import Dim
from symshape.errors import InputError
from symshape.findings import Constraint, Unchecked
from symshape.inference.explain.causes import as_constraint
from symshape.inference.inputs import input_names
from symshape.inference.names import Located, name_values, output_names
from symshape.inference.notes import collect_refusals, collect_unchecked, collect_warnings
from symshape.inference.program import Request
from symshape.inference.steps import Activation
from symshape.inference.walk.incremental import restore_order
from symshape.inference.walk.walker import Walker
from symshape.ir import Type
from symshape.ir.provenance import describe
from symshape.ir.structure import yielded
from symshape.ir.types import UNKNOWN
from symshape.wording import did_you_mean

Value = SSAValue | str


class Results:
    def __init__(self, request: Request, walker: Walker) -> None:
        self._request = request
        self._current_walker: Walker | None = walker

    @property
    def _walker(self) -> Walker:
        if self._current_walker is None:
            raise InputError("the analysis has no answers, as its last update() failed; mend the program, and update")
        return self._current_walker

    def _forget_walk(self) -> Walker | None:
        """Drop the walk and all that was read from it, and return it."""
        for cached in ("_named", "_names", "reduced_facts"):
            self.__dict__.pop(cached, None)
        walker = self._current_walker
        self._current_walker = None
        return walker

    # What it was asked.

    @property
    def program(self) -> ModuleOp:
        """The xDSL module. Inference leaves it as it is."""
        return self._request.module

    @property
    def assumptions(self) -> Sequence[Claim]:
        """The user's."""
        return self._request.assumptions

    @property
    def overrides(self) -> Mapping[str, Sequence[Dim]]:
        """The shapes that the user gave to inputs."""
        return self._request.overrides

    # Values.

    @property
    def main(self) -> Activation:
        """The program's function, to read op by op."""
        return Activation(self._walker, self._walker.frame)

    @property
    def inputs(self) -> list[str]:
        return input_names(self._request.body)

    @property
    def input_types(self) -> dict[str, Type]:
        """Each input's type as it is declared, before any constraint simplifies it."""
        return dict(zip(self.inputs, map(self.main.given_type, self._request.body.args), strict=True))

    @property
    def outputs(self) -> list[str]:
        body = self._request.body
        found = []
        for value, name in zip(yielded(body), output_names(body), strict=True):
            keeps_name = name is not None and name in self._named and self._named[name][1] is value
            found.append(str(name) if keeps_name else self._names[value])
        return found

    @cached_property
    def _named(self) -> dict[str, Located]:
        frame = self._walker.frame
        if not frame.in_order:
            restore_order(frame)
        return name_values(frame, dict(zip(self.inputs, frame.body.args, strict=True)), yielded(frame.body))

    @cached_property
    def _names(self) -> dict[SSAValue, str]:
        return {value: name for name, (_, value) in reversed(self._named.items())}

    def name(self, value: SSAValue) -> str:
        """Return the value's name in the report. A value that an importer added is named after its op."""
        return self._names.get(value) or (describe(value.op) if isinstance(value, OpResult) else "an argument")

    def value(self, name: str) -> SSAValue:
        """Return the value that has this name in the report."""
        return self._locate(name)[1]

    def _locate(self, value: Value) -> Located:
        if isinstance(value, SSAValue):
            if value not in self._walker.frame.types:
                self._check_seen(value.owner if isinstance(value.owner, Operation) else value.owner.parent_op(), value)
            return self._walker.frame, value
        if value not in self._named:
            raise InputError(f"the program has no value {value!r}{did_you_mean(value, self._named)}")
        return self._named[value]

    def _check_seen(self, op: Operation | None, value: SSAValue | None = None) -> None:
        """Refuse an op, or a value of it, that is newer than the last walk or is no part of the program."""
        if value is None and op in self._walker.frame.steps:
            return None
        if op is not None and self.program.is_ancestor(op):
            block = value.owner if value is not None and isinstance(value.owner, Block) else op.parent
            frames = self._walker.frame.frames_of(block)
            if value is None and any(op in frame.steps for frame in frames):
                return None
            if not frames:  # in a callee, or in a region that is never entered
                around = block.parent_op() if block else None
                if around is None or around.parent is self.program.body.block or around is self.program:
                    return None
                return self._check_seen(around)
            if value is None and op.next_op is None:  # a terminator has no step
                return None
        what = "this value" if op is None else describe(op)
        raise InputError(f"the analysis has not seen {what}: call update() after a rewrite, or pass it to ops.building")

    def type(self, value: Value) -> Type:
        """Return the value's type, in its simplest form."""
        frame, located = self._locate(value)
        return self._walker.scope.simplified[frame.types.get(located, UNKNOWN)]

    def types(self) -> dict[str, Type]:
        """Return the type of every named value."""
        simplified = self._walker.scope.simplified
        return {name: simplified[frame.types[value]] for name, (frame, value) in self._named.items()}

    # Sizes.

    @property
    def symbols(self) -> SymbolTable:
        return self._walker.symbols

    def facts(self) -> Facts:
        """Return a copy of the fact store, as it is at the program's end."""
        return self._walker.facts.fork()

    @cached_property
    def reduced_facts(self) -> list[Fact]:
        """Those on unknown symbols are left out, as nobody can check them. An assumption that makes two equal stays."""
        facts = reduce_facts(self._walker.facts) + self._walker.inner_bounds
        return [fact for fact in facts if fact.reason == "nonzero-reshape" or not self.symbols.is_lost(fact.condition)]

    @property
    def constraints(self) -> list[Constraint]:
        """What the program demands of its sizes, what was assumed, and what is known of its data symbols."""
        return list(map(as_constraint, self.reduced_facts))

    @property
    def unchecked(self) -> list[Unchecked]:
        """The ops whose demands on sizes were not followed. With none, the constraints are exact."""
        return collect_unchecked(self._walker)

    @property
    def refusals(self) -> list[str]:
        """Those of the warnings that say that a runtime may refuse an op."""
        return collect_refusals(self._walker)

    @property
    def warnings(self) -> list[str]:
        return collect_warnings(self._walker, compare_written=not self.overrides)
