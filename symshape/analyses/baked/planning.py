"""Working out which constants to change, so that frozen symbols come free.

One walk gives each op the likeliest reading of its constants. Where an op still pins a symbol, the constant that is to
blame lies before it. So try the other readings of the ops that lead to it, and formulas in the sizes that made its
operands, with a new walk for each. Failing that, a constant operand may be repeated for each sample.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice, product
from typing import Any, NamedTuple

from xdsl.ir import Operation, SSAValue

from symshape.analyses.baked.freezing import Freezing
from symshape.analyses.baked.readings import (
    MAKING_SIZES,
    OF_INDICES,
    OF_SIZES,
    PerSample,
    Reading,
    Readings,
    Repeated,
    Scene,
    Sizes,
    listed_sizes,
)
from symshape.analyses.values import bookkeeping_in
from symshape.dims import Dim, Symbol
from symshape.dims.polynomial import exact_quotient
from symshape.inference import Analysis
from symshape.inference.revising import Attempt
from symshape.ir import Shape, SymOp, Tensor, Type
from symshape.ir.provenance import name_of
from symshape.rules.constants import constant

_MAX_ANCESTORS = 40
_MAX_WALKS = 400
_MAX_REPEATS_TRIED = 64


class Use(NamedTuple):
    op: SymOp
    position: int

    @property
    def value(self) -> SSAValue:
        return self.op.operands[self.position]


Choices = Mapping[Use, Reading | None]


class Pin(NamedTuple):
    op: SymOp
    symbols: list[Symbol]
    operands: Sequence[Type]
    mended_by: Choices
    """Repetitions of its own operands that would free them, if there are such."""


@dataclass
class Plan:
    chosen: Choices
    """What was settled before the walk."""
    changes: dict[Use, Reading] = field(default_factory=dict)
    readings: dict[Use, Readings] = field(default_factory=dict)
    """All that fit, where there are several."""
    given: dict[Use, Type] = field(default_factory=dict)
    pins: dict[SymOp, Pin] = field(default_factory=dict)
    types: Mapping[SSAValue, Type] = field(default_factory=dict)


class Planner:
    def __init__(self, analysis: Analysis, freezing: Freezing) -> None:
        self._analysis = analysis
        self._freezing = freezing
        self._fixed = bookkeeping_in(analysis)
        self._walks = 0

    def plan(self, chosen: Choices | None = None) -> Plan:
        """Return a plan that keeps to these choices. Its pins are those that nothing frees."""
        self._walks = 0
        plan = self._walk(chosen or {})
        hopeless: set[SymOp] = set()
        while (pin := next((pin for op, pin in plan.pins.items() if op not in hopeless), None)) is not None:
            attempts = (self._walk({**plan.chosen, **remedy}) for remedy in self._remedies(plan, pin, chosen or {}))
            better = next((new for new in attempts if _frees(new, pin, hopeless)), None)
            if better is None:
                hopeless.add(pin.op)
            plan = better or plan
        return plan

    def _remedies(self, plan: Plan, pin: Pin, settled: Choices) -> Iterator[Choices]:
        wanted = self._wanted_sizes(pin.operands)
        ancestors = list(islice(_ancestors(pin.op), _MAX_ANCESTORS))
        remedies: list[Choices] = []
        for op in ancestors:
            remedies += [{use: reading} for use, reading in self._with_formulas(plan, op, wanted)]
        remedies += [pin.mended_by] if pin.mended_by else []
        for use, readings in reversed(plan.readings.items()):
            if use.op is pin.op or use.op in ancestors:
                remedies += [{use: reading} for reading in readings if reading != plan.changes.get(use)]
        for remedy in remedies:
            if self._walks < _MAX_WALKS and settled.keys().isdisjoint(remedy):
                yield remedy

    def _wanted_sizes(self, operands: Sequence[Type]) -> list[Dim]:
        sizes = (size for given in operands if isinstance(given, Tensor) for size in given.dims or ())
        return list(dict.fromkeys(filter(self._freezing.varies, sizes)))

    def _with_formulas(self, plan: Plan, op: SymOp, wanted: Sequence[Dim]) -> Iterator[tuple[Use, Reading]]:
        """Yield the op's sizes with a formula in place of some that equal its frozen value."""
        if op.declaration not in MAKING_SIZES or (use := _use_of(op, MAKING_SIZES[op.declaration])) is None:
            return
        current = plan.changes.get(use)
        sizes = list(current.sizes) if isinstance(current, Sizes) else listed_sizes(plan.types[use.value]) or []
        for formula in wanted:
            places = [place for place, size in enumerate(sizes) if size == self._freezing.value(formula)]
            for some in (*combinations(places, 1), *combinations(places, 2)):
                yield use, Sizes(tuple(formula if place in some else size for place, size in enumerate(sizes)))

    def _walk(self, chosen: Choices) -> Plan:
        self._walks += 1
        plan = Plan(chosen)
        seen: dict[Shape, None] = {}

        def revise(op: SymOp, operands: list[Type], attempt: Attempt) -> Sequence[Type]:
            shapes = [given.dims for given in operands if isinstance(given, Tensor) and given.dims]
            symbolic = [shape for shape in shapes if any(map(self._freezing.varies, shape))]
            seen.update(dict.fromkeys(symbolic))
            uses = [Use(op, position) for position in range(len(operands))]
            choices = {use: chosen[use] for use in uses if use in chosen}
            if symbolic and (found := self._readings(op, operands, seen)):
                use, readings = found
                choices.setdefault(use, readings[0])
                if len(readings) > 1:
                    plan.readings[use] = readings
            changes = {use: reading for use, reading in choices.items() if reading is not None}
            plan.changes |= changes
            plan.given |= {use: operands[use.position] for use in changes}
            operands = _revised(operands, changes)
            if (symbolic or changes) and (pinned := self._freezing.pinned_by(attempt(operands))):
                plan.pins[op] = Pin(op, pinned, operands, self._repetitions(op, operands, attempt, pinned))
            return operands

        plan.types = self._analysis.revised_types(revise)
        return plan

    def _readings(self, op: SymOp, operands: list[Type], seen: Mapping[Shape, None]) -> tuple[Use, Readings] | None:
        name, read = OF_SIZES.get(op.declaration) or OF_INDICES.get(op.declaration) or ("", None)
        x = operands[0]
        if read is None or (use := _use_of(op, name)) is None or not isinstance(x, Tensor) or x.dims is None:
            return None
        given: Any = operands[use.position]
        if op.declaration in OF_SIZES:
            given = listed_sizes(given)
        elif use.value not in self._fixed or given.dims is None:
            given = None
        if given is None:
            return None
        attributes = op.declaration.with_defaults(op.given_attributes)
        readings = read(Scene(self._freezing, op.with_gaps(operands), attributes, seen), x.dims, given)
        return (use, readings) if readings else None

    def _repetitions(self, op: SymOp, operands: Sequence[Type], attempt: Attempt, pinned: list[Symbol]) -> Choices:
        wanted = self._wanted_sizes(operands)
        options = [
            [None, *self._ways_to_repeat(value, given, wanted)]
            for value, given in zip(op.operands, operands, strict=True)
        ]
        tried = sorted(islice(product(*options), _MAX_REPEATS_TRIED), key=lambda ways: -ways.count(None))
        for ways in tried[1:]:
            changes: dict[Use, Reading] = {Use(op, position): way for position, way in enumerate(ways) if way}
            if set(self._freezing.pinned_by(attempt(_revised(operands, changes)))) < set(pinned):
                return changes
        return {}

    def _ways_to_repeat(self, value: SSAValue, given: Type, wanted: Sequence[Dim]) -> Iterator[Repeated]:
        """Only a batch of 1 leaves no trace. Any other size is let go only where all slices along it are equal."""
        if value not in self._fixed or name_of(value) is None or not isinstance(given, Tensor):
            return
        for (axis, size), formula in product(enumerate(given.dims or ()), wanted):
            if size == self._freezing.value(formula):
                if size == 1 or _is_uniform(value, axis):
                    yield Repeated(axis, formula)
                elif (times := exact_quotient(formula, size)) is not None:
                    yield Repeated(axis, formula, times)


def _frees(plan: Plan, pin: Pin, hopeless: set[SymOp]) -> bool:
    """Whether a plan frees a symbol at the op, and pins none before it."""
    first = next((op for op in plan.pins if op not in hopeless), None)
    if first is pin.op:
        return set(plan.pins[pin.op].symbols) < set(pin.symbols)
    return first is None or pin.op.is_before_in_block(first)


def _use_of(op: SymOp, operand: str) -> Use | None:
    """One that an importer made up, as from an attribute, cannot be changed in the file."""
    (at,) = op.declaration.positions_of([operand], len(op.declaration.operands))
    arguments = op.arguments
    if at >= len(arguments) or (value := arguments[at]) is None or name_of(value) is None:
        return None
    return Use(op, sum(argument is not None for argument in arguments[:at]))


def _ancestors(op: Operation) -> Iterator[SymOp]:
    """Yield the nearest first."""
    queue = [op]
    for user in queue:
        for maker in (operand.owner for operand in user.operands):
            if isinstance(maker, SymOp) and maker.operands and maker not in queue:
                queue.append(maker)
                yield maker


def _is_uniform(value: SSAValue, axis: int) -> bool:
    op = value.owner
    array = op.given_attributes["value"].available() if isinstance(op, SymOp) and op.declaration is constant else None
    return array is not None and bool((array == array.take([0], axis)).all())


def _revised(operands: Sequence[Type], changes: Mapping[Use, Reading]) -> list[Type]:
    revised: list[Any] = list(operands)
    for use, reading in changes.items():
        given = revised[use.position]
        if isinstance(reading, Sizes):
            revised[use.position] = Tensor(given.dtype, given.dims, reading.sizes)
            if reading.order is not None:
                revised[0] = Tensor(revised[0].dtype, tuple(revised[0].dims[axis] for axis in reading.order))
        else:
            axis, size = (0, reading.samples) if isinstance(reading, PerSample) else reading[:2]
            revised[use.position] = Tensor(given.dtype, (*given.dims[:axis], size, *given.dims[axis + 1 :]))
    return revised
