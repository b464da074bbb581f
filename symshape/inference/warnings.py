"""What an analysis has to say besides its result: where it gave up, and what looks wrong in the source."""

from __future__ import annotations

from symshape.inference.walk.declared_types import stale_types, written_types
from symshape.inference.walk.walker import Walker
from symshape.ir.provenance import describe_source, name_of


def collect_warnings(walker: Walker, *, compare_written: bool) -> list[str]:
    places: dict[str, dict[object, None]] = {}
    for gap in walker.gaps:
        places.setdefault(gap.why, {})[gap.op] = None
    for info in walker.symbols.values():
        if info.kind == "unknown":
            places.setdefault(info.why, {})[info.source] = None
    warnings = []
    for why, ops in places.items():
        more = f" and {len(ops) - 1} more" if len(ops) > 1 else ""
        warnings.append(f"gave up at {describe_source(next(iter(ops)))}{more}: {why}")
    for failure in walker.failures_if_reached:
        warnings.append(f"{describe_source(failure.source)} fails whenever it is reached: {failure.problem}")
    for value, theirs, ours, _ in stale_types(walker, written_types(walker)) if compare_written else ():
        warnings.append(f"stale shape: '{name_of(value) or value.name_hint}' is written as {theirs}, but is {ours}")
    return warnings
