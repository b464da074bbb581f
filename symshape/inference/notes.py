"""What an analysis has to say besides its result: the demands that it left, where it gave up, and what looks wrong."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import compress
from operator import attrgetter

from xdsl.ir import Operation

from symshape.findings import Unchecked
from symshape.inference.control_flow.branches import RANKS_DIFFER
from symshape.inference.walk.data_dependence import DATA, SIZES, sources_of
from symshape.inference.walk.declared_types import stale_types, written_types
from symshape.inference.walk.records import Note
from symshape.inference.walk.state import Frame
from symshape.inference.walk.walker import Walker
from symshape.ir import Tensor
from symshape.ir.context import CONTRADICTION
from symshape.ir.provenance import describe, describe_source, name_of


def _notes(walker: Walker, *kinds: str) -> Iterator[tuple[Frame, Operation, Note]]:
    for frame in walker.frame.with_callees():
        for op, outcome in compress(frame.steps.items(), map(attrgetter("notes"), frame.steps.values())):
            if not _is_ruled_out(frame, op):
                yield from ((frame, op, note) for note in outcome.notes if note.kind in kinds)


def _is_ruled_out(frame: Frame, op: object) -> bool:
    if not isinstance(op, Operation) or (block := op.parent) is None:
        return False
    scopes = [found.scopes[block] for found in frame.frames_of(block)]
    return bool(scopes) and all(scope.is_ruled_out for scope in scopes)


def surely_runs(walker: Walker) -> bool:
    return not walker.failures and not collect_unchecked(walker) and not collect_refusals(walker)


def collect_refusals(walker: Walker) -> list[str]:
    return list(dict.fromkeys(f"{describe(op)}: {note.text}" for _, op, note in _notes(walker, "refusal")))


def collect_unchecked(walker: Walker) -> list[Unchecked]:
    """Name each op once, in the program's order, with its first reason."""
    reasons: dict[Operation, str] = {}
    for frame, op, note in _notes(walker, "unchecked"):
        if not note.unless_data or not all(_is_callers_data(walker, frame, op, at) for at in note.unless_data):
            reasons.setdefault(note.about or op, note.text)
    by_source: dict[str, str] = {}
    in_order = filter(reasons.__contains__, walker.module.walk()) if len(reasons) > 1 else ()
    for op in (*in_order, *reasons):  # the ops of a translation are not in the module
        by_source.setdefault(describe(op), reasons[op])
    return [Unchecked(source, reason) for source, reason in by_source.items()]


def _is_callers_data(walker: Walker, frame: Frame, op: Operation, position: int) -> bool:
    sources = sources_of([op.operands[position]], frame, walker)
    return DATA in sources and SIZES not in sources


def collect_warnings(walker: Walker, *, compare_written: bool) -> list[str]:
    warnings = [f"gave up at {_first_of(places)}: {why}" for why, places in _gaps(walker).items()]
    by_text: dict[str, dict[object, None]] = {}
    for _, op, note in _notes(walker, "warning", "refusal"):
        by_text.setdefault(note.text, {})[op] = None
    warnings += [f"{_first_of(places)}: {text}" for text, places in by_text.items()]
    for failure in walker.failures_if_reached:
        warnings.append(f"{describe_source(failure.source)} fails whenever it is reached: {failure.problem}")
    for value, theirs, ours, _ in stale_types(walker, written_types(walker)) if compare_written else ():
        warnings.append(f"stale shape: '{name_of(value) or value.name_hint}' is written as {theirs}, but is {ours}")
    return warnings


def _gaps(walker: Walker) -> dict[str, dict[object, None]]:
    """Return the places where the engine gave up, by reason."""
    places: dict[str, dict[object, None]] = {}
    for frame, op, note in _notes(walker, "gave up"):
        if note.text != RANKS_DIFFER or _has_unknown_rank(walker, frame, op):
            places.setdefault(note.text, {})[op] = None
    infos = [walker.symbols[symbol] for symbol in walker.symbols.unknown_symbols]
    for info in sorted(infos, key=lambda info: info.serial):
        if info.why != CONTRADICTION and not _is_ruled_out(walker.frame, info.source):
            places.setdefault(info.why, {})[info.source] = None
    return places


def _has_unknown_rank(walker: Walker, frame: Frame, op: Operation) -> bool:
    """A later op may have settled which side runs."""
    types = [walker.scope.simplified[frame.types[result]] for result in op.results]
    return any(isinstance(found, Tensor) and found.dims is None for found in types)


def _first_of(places: dict[object, None]) -> str:
    first = describe_source(next(iter(places)))
    return f"{first} and {len(places) - 1} more" if len(places) > 1 else first
