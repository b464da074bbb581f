"""Dropping those of the engine's own assumptions that clash with the program, or with the user's sizes.

A rule learns at once if its assumption clashes with what is known. A later op's demand may clash with it too. Then the
program is walked without any, and if it runs so, the fewest are left out with which it still does.
"""

from __future__ import annotations

from dataclasses import replace

from xdsl.ir import Operation

from symshape.constraints.minimal import minimal_subset
from symshape.inference.program import Request
from symshape.inference.walk.walker import Walker

_OP_VISITS = 400_000
"""How much walking one search through subsets may take. Past it, the result may have more than it needs."""


def attempts_for(walker: Walker) -> int:
    """Return how many more walks like this one a search may take."""
    return _OP_VISITS // (len(walker.facts_after) + 20 * len(walker.facts.log) + 50)


def walk_giving_way(request: Request) -> tuple[Request, Walker]:
    """Return the request with the assumptions that may stand, and its walk. If that fails, it does so without any."""
    walker = request.walk()
    if not walker.assuming or _is_clean(walker):
        return request, walker
    exact = replace(request, may_assume=())
    exact_walker = exact.walk()
    if exact_walker.failures:
        return exact, exact_walker

    def without(dropped: list[Operation]) -> Request:
        return replace(request, may_assume=walker.assuming.keys() - dropped)

    dropped = minimal_subset(list(walker.assuming), lambda ops: _is_clean(without(ops).walk()), attempts_for(walker))
    fewer = without(dropped)
    fewer_walker = fewer.walk()
    return (fewer, fewer_walker) if _is_clean(fewer_walker) else (exact, exact_walker)


def _is_clean(walker: Walker) -> bool:
    return not walker.failures and not walker.suspects
