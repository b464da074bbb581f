"""Result types that were written in the source. They are never trusted, only compared with what is inferred."""

from __future__ import annotations

from collections.abc import Iterator

from xdsl.ir import OpResult

from symshape.constraints.counterexamples import Domain
from symshape.dims import Dim, Expr, Symbol, eq, ge, symbols_of
from symshape.inference.walk.walker import Walker
from symshape.ir import Tensor
from symshape.ir.provenance import origin_of
from symshape.ir.types import ANY_SIZE, UNKNOWN
from symshape.ir.xdsl_private import type_of


def written_types(walker: Walker) -> list[tuple[OpResult, Tensor, Tensor]]:
    """Return each result that has a written tensor type, with that type and the inferred one."""
    triples = ((v, type_of(v), walker.type_of(v)) for v in walker.frame.types if type_of(v) is not UNKNOWN)
    return [
        (value, written, inferred)
        for value, written, inferred in triples
        if isinstance(value, OpResult) and isinstance(written, Tensor) and isinstance(inferred, Tensor)
        if written is not inferred
    ]


def _paired_sizes(theirs: Tensor, ours: Tensor) -> Iterator[tuple[Dim, Dim]]:
    yield from zip(theirs.dims or (), ours.dims or (), strict=False)
    if theirs.nnz is not None and ours.nnz is not None:
        yield theirs.nnz, ours.nnz


def authors_names(walker: Walker, written: list[tuple[OpResult, Tensor, Tensor]]) -> dict[str, str]:
    """Return the names that the source gives to data symbols, by the names that the engine gave them."""
    names: dict[str, str] = {}
    for _, theirs, ours in reversed(written):  # outputs come last, and their names matter most
        for given, found in _paired_sizes(theirs, ours):
            if not (isinstance(given, Symbol) and isinstance(found, Symbol)) or given is ANY_SIZE:
                continue
            if (
                walker.symbols[found].kind == "data"
                and given not in walker.symbols
                and given.name not in names.values()
            ):
                names.setdefault(found.name, given.name)
    return names


def stale_types(
    walker: Walker, written: list[tuple[OpResult, Tensor, Tensor]]
) -> Iterator[tuple[OpResult, Tensor, Tensor, bool]]:
    """Yield the written types that do not always hold, and whether each never does."""
    for value, theirs, ours in written:
        verdicts = list(_compare(walker, theirs, ours, is_imported=origin_of(value.op) is not None))
        if not all(verdicts):
            yield value, theirs, ours, False in verdicts


def _compare(walker: Walker, theirs: Tensor, ours: Tensor, *, is_imported: bool) -> Iterator[bool | None]:
    if theirs.dtype and ours.dtype:
        yield theirs.dtype == ours.dtype
    if theirs.dims is None or ours.dims is None:
        return
    yield len(theirs.dims) == len(ours.dims)
    yield theirs.layout == "dense" or (theirs.layout, theirs.sparse_dims) == (ours.layout, ours.sparse_dims)
    for given, found in _paired_sizes(theirs, ours):
        is_foreign = isinstance(given, Expr) and not all(symbol in walker.symbols for symbol in given.symbols)
        if given is ANY_SIZE or (is_foreign and is_imported):  # exporters make names up; by hand, one is a slip
            continue
        verdict = None if is_foreign else walker.facts.decide(eq(given, found))
        if verdict is not None:
            yield verdict
        elif walker.symbols.are_inputs(found) and (not is_imported or _differ_somewhere(walker, given, found)):
            yield None


def _differ_somewhere(walker: Walker, given: Dim, found: Dim) -> bool:
    """Exporters write their shapes as if no symbol were 0 or 1."""
    usual = [ge(symbol, 2) for symbol in symbols_of([given, found])]
    domain = Domain(walker.symbols, [*(fact.condition for fact in walker.facts.log), *usual])
    return domain.settle(eq(given, found)).counterexample is not None
