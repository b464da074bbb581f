"""Proving that a program runs at every size in some ranges, or finding one at which it does not."""

from __future__ import annotations

from symshape.analyses.sizes import ValidSizes
from symshape.constraints.counterexamples import Domain
from symshape.dims import Dim, Symbol, show
from symshape.errors import ShapeError
from symshape.inference import Analysis


def doubts_about(valid: ValidSizes) -> list[str]:
    """Return why the proof fails, or nothing if it holds. A symbol without a range takes its progression.

    Raises:
        ShapeError: for sizes at which the program fails, with a note that names them.
    """
    analysis = valid.analysis
    ranges = ValidSizes(analysis).progressions | valid.ranges
    given = [fact.condition for fact in valid.facts if fact.reason == "user"]
    conditions = [*given, *(found.condition_on(symbol) for symbol, found in ranges.items())]
    if Domain(analysis.symbols, conditions).is_empty:
        return ["the ranges have no size that meets your assumptions"]
    doubts = _doubts(analysis, conditions, list(valid.ranges))
    if doubts and any(fact.kind == "assumed" and fact.reason != "user" for fact in valid.facts):
        analysis = analysis.without_assumptions()
        doubts = _doubts(analysis, conditions, list(valid.ranges)) or analysis.refusals
    return doubts + [f"{entry.source} is unchecked: {entry.reason}" for entry in analysis.unchecked]


def _doubts(analysis: Analysis, conditions: list[Dim], shown: list[Symbol]) -> list[str]:
    domain = Domain(analysis.symbols, conditions)
    doubts = []
    for fact, constraint in zip(analysis.reduced_facts, analysis.constraints, strict=True):
        if not analysis.symbols.are_inputs(fact.condition):
            continue
        proved, sizes = domain.settle(fact.condition, shown)
        if sizes is None:
            doubts += [] if proved else [f"it is not shown that {constraint}"]
            continue
        at = ", ".join(f"{show(symbol)}={size}" for symbol, size in sizes.items())
        try:
            refusals = analysis.at_sizes(sizes).refusals
        except ShapeError as error:
            error.add_note(f"the program does not run at {at}")
            raise
        return [f"at {at}, {why}" for why in refusals or [f"{constraint}, does not hold"]]
    return doubts
