"""Taking a snapshot of a program."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from symshape import api
from symshape.constraints import Fact
from symshape.dims import Dim, Symbol, symbols_of
from symshape.errors import InputError
from symshape.inference import Analysis
from symshape.ir import SymOp, Type
from symshape.ir.provenance import describe, full_name
from symshape.ir.structure import defaults_of
from symshape.ir.types import ANY_SIZE
from symshape.rules.constants import unknown_op
from symshape.testing.details import with_details
from symshape.testing.fingerprints import Fingerprints, Visited, is_element, is_open
from symshape.testing.options import Options
from symshape.testing.snapshot import Named, Snapshot, UncheckedOp, symbols_in


def take_snapshot(program: api.Source, options: Options) -> Snapshot:
    """Infer a program with the options, unless it is an `Analysis` already."""
    if not isinstance(program, Analysis):
        analysis = api.infer(
            program, options.assume, bind=options.bind, inputs=options.inputs, ignore_guards=options.ignore_guards
        )
    elif options.assume or options.bind or options.inputs or options.ignore_guards:
        raise InputError(
            "an Analysis is inferred already: give assume, bind, inputs and ignore_guards to symshape.infer"
        )
    else:
        analysis = program
    inputs = [(name, found.as_written()) for name, found in analysis.input_types.items()]
    outputs = [(name, with_details(analysis.type(name))) for name in analysis.outputs]
    values = _inner_values(analysis) if options.all_values else []

    kinds = {symbol: info.kind for symbol, info in analysis.symbols.items()}
    shown = symbols_in([*outputs, *values])
    known = [fact for fact in analysis.reduced_facts if not analysis.symbols.is_lost(fact.condition)]
    constraints = _worth_keeping(known, kinds, shown)
    used = shown.union(symbols_of(fact.condition for fact in constraints)) - symbols_in(inputs)
    symbols = {symbol: "unknown" if kind == "unknown" else "data" for symbol, kind in kinds.items() if symbol in used}
    # A missing optional has the sizes that its op declares, which inference never meets.
    symbols |= dict.fromkeys(symbols_of(used - kinds.keys()), "unknown")

    snapshot = Snapshot(options, inputs, outputs, values, symbols, constraints, defaults=_optional_inputs(analysis))
    if symbols or analysis.unchecked or any(is_open(found) for _, found in outputs):
        return _with_fingerprints(snapshot, analysis)
    return snapshot


def _with_fingerprints(snapshot: Snapshot, analysis: Analysis) -> Snapshot:
    """Only the symbols that need an origin get one, as it changes with all that they are computed from."""
    prints = Fingerprints(analysis)
    results = [*snapshot.outputs, *snapshot.values]
    placed = symbols_in((name, found.as_written()) for name, found in results)
    demanded = symbols_of(fact.condition for fact in snapshot.constraints if fact.kind != "bound")
    unplaced = symbols_in(results).union(demanded) - placed
    origins = {}
    for symbol, origin in prints.origins().items():
        if snapshot.symbols.get(symbol) == "data" and (is_element(origin) or symbol in unplaced):
            origins[symbol] = origin
    fingerprints = {name: found for name in analysis.outputs if (found := prints.of_shape(analysis.value(name)))}
    unchecked = list(_unchecked_ops(analysis, prints))
    return replace(snapshot, unchecked=unchecked, origins=origins, fingerprints=fingerprints)


def _optional_inputs(analysis: Analysis) -> list[str]:
    body = analysis.main.body
    defaults = defaults_of(body)
    return [name for name, argument in zip(analysis.inputs, body.args, strict=True) if argument in defaults]


def _inner_values(analysis: Analysis) -> list[Named]:
    ends = {*analysis.inputs, *analysis.outputs}
    return [(name, found.as_written()) for name, found in analysis.types().items() if name not in ends]


def _worth_keeping(facts: Sequence[Fact], kinds: Mapping[Symbol, str], shown: set[Symbol]) -> list[Fact]:
    """Leave out the bounds of data symbols that nothing recorded rests on."""
    kept = [fact for fact in facts if fact.kind != "bound"]
    needed = shown.union(symbols_of(fact.condition for fact in kept))
    age = {symbol: position for position, symbol in enumerate(kinds)}
    bounds: dict[Symbol, list[Fact]] = {}
    for fact in facts:
        if fact.kind == "bound" and (symbols := symbols_of([fact.condition])):
            bounds.setdefault(max(symbols, key=age.__getitem__), []).append(fact)
    for symbol in reversed(age):  # a bound speaks of its newest symbol in terms of older ones
        if kinds[symbol] == "input" or symbol in needed:
            kept += bounds.get(symbol, ())
            needed.update(symbols_of(fact.condition for fact in bounds.get(symbol, ())))
    return kept


def _unchecked_ops(analysis: Analysis, prints: Fingerprints) -> Iterator[UncheckedOp]:
    """A finding names a node of the source. That may be several ops, of which the pure ones demand nothing."""
    findings = {finding.source: str(finding) for finding in analysis.unchecked}
    if not findings:
        return
    for visited in prints.visited:
        is_pure = isinstance(visited.op, SymOp) and visited.op.declaration.traits.pure
        if not is_pure and (finding := findings.get(describe(visited.op))):
            yield UncheckedOp(_signature(analysis, visited), visited.fingerprint, finding)


def _signature(analysis: Analysis, visited: Visited) -> str:
    """Write an op as `gather(float32[1024, 64], int64[seq, _])`. Other symbols' names shift as a program changes."""

    def of_inputs(dim: Dim) -> Dim:
        is_of_inputs = all(symbol in analysis.symbols for symbol in symbols_of([dim]))
        return dim if is_of_inputs and analysis.symbols.are_inputs(dim) else ANY_SIZE

    op = visited.op
    kind = full_name(op).removeprefix("sym.")
    if isinstance(op, SymOp) and op.declaration is unknown_op:
        kind = op.given_attributes["kind"]
    operands: list[Type] = [operand.as_written().map_dims(of_inputs) for operand in visited.operands]
    return f"{kind}({', '.join(map(str, operands))})"
