"""Leaving out the guards that plainer ones imply.

Tracing guards each stride that it compares, so beside `h % 8 == 0` and `h >= 10` come many conditions on products.
The linear guards on `h` alone say that `h` is `16 + 8*n` for some size `n`. One that is true of that form says no more.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from symshape.constraints.progressions import progression_of
from symshape.dims import Dim, Symbol, substitute, symbols_of
from symshape.dims.conditions import conjuncts


def without_implied(guards: Iterable[Dim]) -> list[Dim]:
    parts = list(dict.fromkeys(part for guard in guards for part in conjuncts(guard) if part != 1))
    on_several = [part for part in parts if len(symbols_of([part])) > 1]
    forms = {symbol: _form_of(symbol, parts) for symbol in symbols_of(on_several)}
    implied = {part for part in on_several if substitute(part, forms) == 1}
    return [part for part in parts if part not in implied]


def _form_of(symbol: Symbol, guards: Sequence[Dim]) -> Dim:
    """Return a formula that takes each size that the guards leave to the symbol, as the symbol runs from 0."""
    own = [guard for guard in guards if list(symbols_of([guard])) == [symbol]]
    linear = [guard for guard in own if progression_of(symbol, [guard])]
    if linear and (sizes := progression_of(symbol, linear)) and sizes.is_complete:
        return sizes.least + sizes.step * symbol
    return symbol
