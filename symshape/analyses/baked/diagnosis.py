"""Saying which symbols are pinned, and by which constants."""

from __future__ import annotations

from collections.abc import Iterator

from xdsl.ir import SSAValue

from symshape.analyses.baked.freezing import Freezing
from symshape.analyses.baked.planning import Pin, Plan, Planner, Use
from symshape.analyses.baked.readings import PerSample, Repeated, Sizes, listed_sizes
from symshape.analyses.values import bookkeeping_in
from symshape.dims import Dim, Symbol, show
from symshape.inference import Analysis
from symshape.ir import Tensor
from symshape.ir.provenance import describe, name_of


def pinned_symbols(analysis: Analysis, freezing: Freezing) -> list[Symbol]:
    facts = [fact for fact in analysis.reduced_facts if fact.kind == "required"]
    return freezing.pinned_by([fact.condition for fact in facts if analysis.symbols.are_inputs(fact.condition)])


def diagnose(analysis: Analysis) -> list[str]:
    """Return a line for each pinned symbol, and one for each constant that is to blame."""
    freezing = Freezing(analysis)
    if not freezing.sizes or not (pinned := pinned_symbols(analysis, freezing)):
        return []
    plan = Planner(analysis, freezing).plan()
    blamed = [describe_change(plan, use, "probably stands for") for use in plan.changes]
    blamed += describe_pins(analysis, plan)
    sizes = ", ".join(f"{symbol} is pinned to {freezing.sizes[symbol]}" for symbol in pinned)
    return [f"{sizes}, by:", *dict.fromkeys(blamed)] if blamed else []


def describe_change(plan: Plan, use: Use, verb: str) -> str:
    given = plan.given[use]
    assert isinstance(given, Tensor)
    subject = f"'{name_of(use.value)}' of {describe(use.op)}"
    match plan.changes[use]:
        case Sizes(sizes, order):
            first = "" if order is None else f", after a transpose by {list(order)}"
            return f"{subject}: {_listed(listed_sizes(given) or [])} {verb} {_listed(list(sizes))}{first}"
        case Repeated(axis, size):
            shape = [*given.shape[:axis], size, *given.shape[axis + 1 :]]
            return f"{subject}: its shape {_listed(list(given.shape))} {verb} {_listed(shape)}"
        case PerSample(samples):
            return f"{subject}: the indices of one sample, which {verb} those of each of {samples}"


def describe_pins(analysis: Analysis, plan: Plan) -> list[str]:
    """Name the constants that no formula can replace."""
    fixed = bookkeeping_in(analysis)
    lines = []
    for pin in plan.pins.values():
        constants = ", ".join(f"'{name_of(value)}' ({plan.types[value]})" for value in _constants_at(pin, fixed))
        symbols = " and ".join(map(show, pin.symbols))
        lines += [f"{constants} of {describe(pin.op)}: it fits only one size of {symbols}"] if constants else []
    return lines


def _constants_at(pin: Pin, fixed: set[SSAValue]) -> Iterator[SSAValue]:
    return (value for value in pin.op.operands if value in fixed and name_of(value) is not None)


def _listed(sizes: list[Dim]) -> str:
    return f"[{', '.join(map(show, sizes))}]"
