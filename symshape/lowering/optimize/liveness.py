"""The passes that follow from which variables each statement reads and writes: dropping dead lines, and freeing memory.

A variable is written once, unless it is an argument or a loop carries it. So within a block it lives until the last
statement that mentions it, and a branch or a loop counts as one statement that reads all that its clauses read. Any
result that is not fresh may be a view of whatever its statement reads.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from symshape.lowering.codegen.code import fill, listed, variable
from symshape.lowering.codegen.statements import Compound, Line, Statement, lines_of


def drop_dead(block: list[Statement]) -> None:
    """Keep the statements that lead to a check or out of the block, by one walk from its end."""
    live: set[str] = set()
    kept: list[Statement] = []
    for statement in reversed(block):
        if not statement.needed and not statement.escapes and live.isdisjoint(statement.writes):
            continue
        if isinstance(statement, Compound):
            for clause in statement.clauses:
                drop_dead(clause.body)
        live |= statement.reads
        kept.append(statement)
    block[:] = reversed(kept)


def reuse_buffers(block: Sequence[Statement]) -> None:
    """Let a line overwrite an operand that this block made fresh, if it dies there and no view of it is alive."""
    last_use = _last_uses(block)
    last_view_use = _last_view_uses(block, last_use)
    fresh: set[str] = set()
    for position, statement in enumerate(block):
        if isinstance(statement, Line):
            for name, code in statement.in_place.items():
                if name in fresh and last_use[name] == position and last_view_use[name] < position:
                    statement.code = code
                    break
        if statement.fresh:
            fresh.update(statement.writes)


def free_buffers(block: list[Statement]) -> None:
    """Delete each array that this block made after its last use, unless that hands it to another block."""
    last_use = _last_uses(block)
    made_here: set[str] = set()
    result: list[Statement] = []
    for position, statement in enumerate(block):
        result.append(statement)
        if statement.escapes:
            continue
        reads = statement.reads
        if statement.holds_arrays:
            made_here.update(set(statement.writes) - reads)  # an argument is converted from itself
        mentioned = made_here.intersection([*reads, *statement.writes])
        if dying := sorted(name for name in mentioned if last_use[name] == position):
            result.append(Line((), fill("del {}", listed(map(variable, dying)))))
    block[:] = result


def shared_values(block: Sequence[Statement]) -> set[str]:
    """Return the variables whose memory may be a weight's, or may not be written to."""
    shared: set[str] = set()
    for statement in block:
        is_source = any(line.read_only or line.code.weights for line in lines_of([statement]))
        if is_source or not shared.isdisjoint(statement.reads):
            shared.update(_possible_views(statement))
    return shared


def _last_uses(block: Sequence[Statement]) -> dict[str, int]:
    last_use = {}
    for position, statement in enumerate(block):
        for name in (*statement.reads, *statement.writes):
            last_use[name] = position
    return last_use


def _last_view_uses(block: Sequence[Statement], last_use: dict[str, int]) -> dict[str, float]:
    """Return, for each variable that is read, where a view of it, or a view of such a view, is last used."""
    last_view_use: dict[str, float] = {}
    for statement in reversed(block):
        end = math.inf if statement.escapes else -1
        for view in _possible_views(statement):
            end = max(end, last_use[view], last_view_use.get(view, -1))
        for name in statement.reads:
            last_view_use[name] = max(end, last_view_use.get(name, -1))
    return last_view_use


def _possible_views(statement: Statement) -> Sequence[str]:
    return statement.writes if statement.holds_arrays and not statement.fresh else ()
