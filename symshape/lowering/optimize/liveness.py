"""The passes that follow from who reads what: dropping dead lines, and freeing or reusing buffers."""

from __future__ import annotations

import math
from collections.abc import Sequence

from symshape.lowering.codegen.statements import Compound, Line, Statement, lines_of


def drop_dead(block: list[Statement], live: set[str]) -> None:
    """Keep the statements that lead to a check, or to a name in `live`, which gains what those read."""
    kept: list[Statement] = []
    for statement in reversed(block):
        if statement.needed or _exits(statement) or live.intersection(statement.targets):
            if isinstance(statement, Compound):
                for clause in statement.clauses:
                    drop_dead(clause.body, set())
            live |= statement.reads()
            kept.append(statement)
    block[:] = reversed(kept)


def manage_buffers(block: list[Statement]) -> None:
    """Let lines overwrite an operand that dies with them, and delete each array after its last use.

    Only arrays that this block made are touched, and only those that no live value may be a view of are overwritten.
    """
    reads = [statement.reads() for statement in block]
    last_use = {name: position for position, statement in enumerate(block) for name in statement.targets}
    last_use |= {name: position for position, names in enumerate(reads) for name in names}
    last_view_use = _last_view_uses(block, reads, last_use)
    own: dict[str, None] = {}
    fresh: set[str] = set()
    managed: list[Statement] = []
    for position, statement in enumerate(block):
        managed.append(statement)
        if isinstance(statement, Line):
            for name in statement.reusable:
                if name in fresh and last_use[name] == position and last_view_use.get(name, -1) < position:
                    statement.code = f"{statement.code[:-1]}, out={name})"
                    break
            fresh |= statement.fresh
            if statement.exits:
                continue
        if isinstance(statement, Compound) or statement.holds_arrays:
            own |= dict.fromkeys(name for name in statement.targets if name not in reads[position] or name in own)
        touched = {*reads[position], *statement.targets}
        if dying := sorted(name for name in touched if name in own and last_use[name] == position):
            managed.append(Line((), f"del {', '.join(dying)}"))
    block[:] = managed


def _last_view_uses(block: Sequence[Statement], reads: list[set[str]], last_use: dict[str, int]) -> dict[str, float]:
    """Return, for each name, where a value that may share its memory is last used."""
    until: dict[str, float] = {}
    for statement, names in zip(reversed(block), reversed(reads), strict=True):
        views = _possible_views(statement)
        end = max((max(last_use[view], until.get(view, -1)) for view in views), default=-1)
        for name in names:
            until[name] = math.inf if _exits(statement) else max(end, until.get(name, -1))
    return until


def _exits(statement: Statement) -> bool:
    return isinstance(statement, Line) and statement.exits


def _possible_views(statement: Statement) -> list[str]:
    if isinstance(statement, Compound):
        return list(statement.targets)
    return [name for name in statement.targets if name not in statement.fresh] if statement.holds_arrays else []


def shared_values(block: Sequence[Statement]) -> set[str]:
    """Return the names whose memory may be a weight's, or may not be written to."""
    shared = {"weights"}
    for statement in block:
        if any(line.read_only for line in lines_of([statement])) or not shared.isdisjoint(statement.reads()):
            shared.update(_possible_views(statement))
    return shared
