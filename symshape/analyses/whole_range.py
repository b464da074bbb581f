"""Proving that a program runs at every size in some ranges, or finding one at which it does not."""

from __future__ import annotations

from symshape.analyses.sizes import ValidSizes
from symshape.constraints.counterexamples import Domain
from symshape.dims import Dim, Symbol, eq, show
from symshape.errors import ShapeError
from symshape.inference import Analysis


def doubts_about(valid: ValidSizes) -> list[str]:
    """Return why the proof fails, or nothing if it holds.

    Raises:
        ShapeError: for sizes at which the program fails, with a note that names them.
    """
    analysis = valid.analysis
    given = [fact.condition for fact in valid.facts if fact.reason == "user"]
    conditions = [*given, *(found.condition_on(symbol) for symbol, found in valid.whole_ranges.items())]
    if Domain(analysis.symbols, conditions).is_empty:
        return ["the ranges have no size that meets your assumptions"]
    doubts = _doubts(analysis, conditions, list(valid.ranges))
    if doubts and any(fact.kind == "assumed" and fact.reason != "user" for fact in valid.facts):
        analysis = analysis.assuming(conditions).without_assumptions()
        doubts = _doubts(analysis, conditions, list(valid.ranges)) or analysis.refusals
    return doubts + [f"{entry.source} is unchecked: {entry.reason}" for entry in analysis.unchecked]


def _doubts(analysis: Analysis, conditions: list[Dim], shown: list[Symbol]) -> list[str]:
    known = [fact.condition for fact in analysis.reduced_facts if fact.kind == "bound" or fact.reason == "user"]
    domain = Domain(analysis.symbols, [*conditions, *known])
    doubts = []
    for fact, constraint in zip(analysis.reduced_facts, analysis.constraints, strict=True):
        proved, sizes = domain.settle(fact.condition, shown)
        if sizes is None or not analysis.symbols.are_inputs(fact.condition):
            doubts += [] if proved else [f"it is not shown that {constraint}"]
            continue
        sizes = {symbol: size for symbol, size in sizes.items() if analysis.symbols.are_inputs(symbol)}
        at = ", ".join(f"{show(symbol)}={size}" for symbol, size in sizes.items())
        try:
            refusals = analysis.assuming(eq(symbol, size) for symbol, size in sizes.items()).refusals
        except ShapeError as error:
            error.add_note(f"Not every size runs: it fails at {at}.")
            raise
        return [f"at {at}, {why}" for why in refusals or [f"{constraint}, does not hold"]]
    return doubts
