"""Freeing the sizes that an export baked into an ONNX model.

A plan's changes are made in a copy, which is then inferred anew: at the frozen sizes it must be the original, and its
symbols must be free. Where one is a batch, a run must confirm the plan, or else other readings are tried.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from onnx import ModelProto

from symshape import api
from symshape.analyses.baked.diagnosis import describe_change, describe_pins, pinned_symbols
from symshape.analyses.baked.freezing import Freezing
from symshape.analyses.baked.planning import Plan, Planner
from symshape.analyses.baked.readings import PerSample, Reading, Repeated, Sizes, listed_sizes
from symshape.dims import Dim, Symbol, eq, symbols_of
from symshape.editors.confirming import NotRunError, batch_symbol, stacks_samples
from symshape.editors.draft import Draft
from symshape.editors.formulas import UnwritableError
from symshape.editors.unfreezing import apply_plan
from symshape.errors import InputError, RepairError, ShapeError
from symshape.importers.onnx.export import annotate_outputs
from symshape.inference import Analysis
from symshape.ir import Tensor, Type
from symshape.ir.provenance import describe, name_of

_MAX_PLANS_RUN = 12


class Change(NamedTuple):
    text: str
    is_confirmed: bool
    """By a run. Otherwise it is only consistent with the frozen model."""


@dataclass(frozen=True)
class Repaired:
    _draft: Draft
    analysis: Analysis
    changes: list[Change]
    notes: list[str]

    @property
    def model(self) -> ModelProto:
        return self._draft.model

    def write(self, path: str | Path) -> None:
        """External weights follow the model to another folder."""
        self._draft.write(Path(path))


def repair(source: Any, inputs: Mapping[str, str | Sequence[Any]] | None = None) -> Repaired:
    """Return a copy of an ONNX model that runs at other sizes of the symbols in `inputs`, and of its own pinned ones.

    Raises:
        RepairError: naming the constants that cannot be freed.
    """
    _, shapes = api.read_options((), None, inputs)
    return _Repair(Draft(source), shapes).run()


class _Repair:
    def __init__(self, original: Draft, shapes: Mapping[str, Sequence[Dim]]) -> None:
        self._original = original
        self._shapes = shapes
        self._analysis = original.analyse((), shapes)
        self._freezing = Freezing(self._analysis)
        if not self._freezing.sizes:
            raise InputError("no size is frozen: put symbols in place of an input's fixed sizes, as in x=B,3,H,W")
        self._planner = Planner(self._analysis, self._freezing)
        self._batch = batch_symbol(self._analysis, self._freezing.sizes)

    def run(self) -> Repaired:
        first = self._planner.plan()
        draft, repaired = self._applied(first)
        if self._batch is None:
            return self._result(first, draft, repaired, "no freed symbol is a batch, so nothing was run")
        try:
            if stacks_samples(repaired, self._batch, self._freezing.sizes):
                return self._result(first, draft, repaired, None)
        except NotRunError as why:
            return self._result(first, draft, repaired, f"no run confirms this: {why}")
        if not first.changes and not first.readings:
            return self._result(first, draft, repaired, f"its samples affect each other along {self._batch}")
        return self._confirmed_otherwise(first, self._batch)

    def _confirmed_otherwise(self, first: Plan, batch: Symbol) -> Repaired:
        for plan in islice(self._other_plans(first), _MAX_PLANS_RUN):
            try:
                draft, repaired = self._applied(plan)
                if stacks_samples(repaired, batch, self._freezing.sizes):
                    return self._result(plan, draft, repaired, None)
            except (RepairError, NotRunError):
                continue
        tried = [describe_change(first, use, "may stand for") for use in first.changes]
        raise RepairError(f"with no reading of its constants does a batch of {batch} give its samples' results", tried)

    def _other_plans(self, first: Plan) -> Iterator[Plan]:
        """Layers repeat, so the uses that have the same readings change together."""
        alike: dict[tuple[Reading | None, ...], list[Any]] = {}
        for use, readings in first.readings.items():
            alike.setdefault(tuple(readings), []).append(use)
        for rank in range(max(map(len, alike), default=0)):
            for readings, uses in alike.items():
                if rank < len(readings) and readings[rank] != first.changes.get(uses[0]):
                    yield self._planner.plan(dict.fromkeys(uses, readings[rank]))

    def _applied(self, plan: Plan) -> tuple[Draft, Analysis]:
        """Return the changed model and its analysis, once it is proved."""
        if lines := describe_pins(self._analysis, plan):
            raise RepairError("some constants cannot be freed", lines)
        draft = self._original.copy()
        try:
            apply_plan(draft, self._analysis, plan)
            draft.declare_inputs(self._shapes, self._analysis)
            draft.forget_sizes()
            draft.tidy(name for node in draft.graph.node if node.op_type == "Constant" for name in node.output)
            repaired = draft.analyse()
            self._prove_unchanged(plan, repaired)
            self._prove_followed(plan, repaired)
        except (UnwritableError, ShapeError) as error:
            raise RepairError("the changes cannot be made", [str(error)]) from None
        if pinned := pinned_symbols(repaired, self._freezing):
            pairs = zip(repaired.constraints, repaired.reduced_facts, strict=True)
            about = [str(shown) for shown, fact in pairs if set(pinned).intersection(symbols_of([fact.condition]))]
            raise RepairError(f"{' and '.join(map(str, pinned))} cannot be freed", about)
        annotate_outputs(draft.model, repaired)
        return draft, repaired

    def _prove_followed(self, plan: Plan, repaired: Analysis) -> None:
        """An op pins nothing once inference gives it up, as when its list of axes is repeated for each sample."""
        types = repaired.types()
        unchecked = {entry.source: entry.reason for entry in repaired.unchecked}
        for use in plan.changes:
            source = describe(use.op)
            results = [types[name] for name in map(name_of, use.op.results) if name in types]
            if source in unchecked and not all(_is_formula(repaired, found) for found in results):
                raise UnwritableError(f"{source} would no longer be followed: {unchecked[source]}")

    def _prove_unchanged(self, plan: Plan, repaired: Analysis) -> None:
        """At the frozen sizes each repetition is by 1 or of equal slices, so equal sizes mean equal values."""
        frozen = [eq(symbol, size) for symbol, size in self._freezing.sizes.items()]
        before = self._analysis.assuming(frozen).types()
        after = repaired.assuming(frozen).types()
        differing = [name for name in before.keys() & after.keys() if _outline(before[name]) != _outline(after[name])]
        for use, reading in plan.changes.items():
            sizes = listed_sizes(plan.given[use])
            if isinstance(reading, Sizes) and not use.op.declaration.traits.keeps_order:
                frozen_sizes = [list(map(self._freezing.frozen, given)) for given in (reading.sizes, sizes or ())]
                differing += [] if frozen_sizes[0] == frozen_sizes[1] else [self._analysis.name(use.value)]
        if differing:
            raise UnwritableError(f"at the frozen sizes, {min(differing)!r} would change")

    def _result(self, plan: Plan, draft: Draft, repaired: Analysis, doubt: str | None) -> Repaired:
        changes = []
        for use, reading in plan.changes.items():
            is_run = doubt is None and _guessed_symbols(reading).intersection(self._freezing.sizes) <= {self._batch}
            changes.append(Change(describe_change(plan, use, "becomes"), is_run))
        notes = [doubt] if doubt else []
        if others := [symbol.name for symbol in self._freezing.sizes if symbol is not self._batch and not doubt]:
            notes.append(f"no run can confirm what a constant meant for {', '.join(others)}: test it at other sizes")
        return Repaired(draft, repaired, list(dict.fromkeys(changes)), notes)


def _guessed_symbols(reading: Reading) -> set[Symbol]:
    match reading:
        case Sizes(sizes):
            return set(symbols_of(sizes))
        case Repeated(_, size) | PerSample(size):
            return set(symbols_of([size]))


def _is_formula(analysis: Analysis, found: Type) -> bool:
    return isinstance(found, Tensor) and found.dims is not None and all(map(analysis.symbols.are_inputs, found.dims))


def _outline(found: Type) -> object:
    """Symbols for sizes that depend on data may have other names by now."""
    if not isinstance(found, Tensor) or found.dims is None:
        return type(found)
    return found.dtype, [size if isinstance(size, int) else None for size in found.dims]
