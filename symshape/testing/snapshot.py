"""A snapshot of a program's shapes, and its file."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from symshape import files
from symshape.constraints import Fact
from symshape.constraints.claims import read_claim
from symshape.dims import Dim, Symbol, show, symbols_of
from symshape.errors import InputError
from symshape.ir import Type
from symshape.ir.syntax.types import parse_type
from symshape.ir.types import ANY_SIZE
from symshape.testing.details import details_of, read_details
from symshape.testing.options import Options, check_among, read_options

T = TypeVar("T")
Named = tuple[str, Type]

FORMAT = 1
_CONSTRAINT_KINDS = ("required", "assumed", "bound")


class UncheckedOp(NamedTuple):
    text: str
    """The op with its operands' types, for people to read."""
    fingerprint: str
    finding: str = ""
    """Where it is, and why it is unchecked. The file does not keep this."""


@dataclass(frozen=True)
class Snapshot:
    options: Options
    inputs: Sequence[Named]
    """As declared. Each symbol in them is an input symbol."""
    outputs: Sequence[Named]
    values: Sequence[Named]
    symbols: Mapping[Symbol, str]
    """The other symbols, each `data` or `unknown`, in the order in which the program makes them."""
    constraints: Sequence[Fact]
    unchecked: Sequence[UncheckedOp] | None = ()
    """None in a snapshot of the first release, which also has no details, origins or fingerprints."""
    origins: Mapping[Symbol, str] = field(default_factory=dict)
    """What tells a data symbol from the others, where its place in a shape cannot."""
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    """Of the outputs whose types leave a part of their shapes open."""
    defaults: Sequence[str] = ()
    """The inputs that a caller may leave out."""

    @property
    def is_of_first_release(self) -> bool:
        return self.unchecked is None

    def without_details(self) -> Snapshot:
        outputs = [(name, found.as_written()) for name, found in self.outputs]
        values = [(name, found.as_written()) for name, found in self.values]
        return replace(self, outputs=outputs, values=values)

    def text(self) -> str:
        """The file has one line for each thing, and no source positions."""
        constraints = {(fact.kind, show(fact.condition)) for fact in self.constraints}
        details = {name: details_of(found) for name, found in [*self.outputs, *self.values]}
        document = {
            "format": FORMAT,
            "options": {name: given for name, given in asdict(self.options).items() if given},
            "inputs": _lines(self.inputs),
            "defaults": list(self.defaults),
            "outputs": _lines(self.outputs),
            "details": {name: found for name, found in details.items() if found},
            "fingerprints": _lines(self.fingerprints.items()),
            "symbols": _lines((symbol.name, kind) for symbol, kind in self.symbols.items()),
            "origins": _lines((symbol.name, origin) for symbol, origin in self.origins.items()),
            "constraints": _lines(sorted(constraints, key=_line_order)),
            "unchecked": sorted(_lines((op.text, op.fingerprint) for op in self.unchecked or ())),
            "values": _lines(self.values),
        }
        always = ["inputs", "outputs", "constraints"]
        if not self.is_of_first_release:
            always.append("unchecked")
        return files.json_text({key: part for key, part in document.items() if part or key in always})


def _lines(entries: Iterable[tuple[str, object]]) -> list[str]:
    return [f"{label}: {entry}" for label, entry in entries]


def _line_order(line: tuple[str, str]) -> tuple[int, str]:
    return _CONSTRAINT_KINDS.index(line[0]), line[1]


def symbols_in(named: Iterable[Named]) -> set[Symbol]:
    types = {found for _, found in named}
    return set(symbols_of(dim for found in types for dim in found.all_dims()))


def read_snapshot(path: Path) -> Snapshot:
    text = files.read_text(path)
    if re.search(r"^<{7} ", text, re.MULTILINE):
        raise InputError(f"{files.label(path)} has a merge conflict; take either side, and run check with --update")
    document = files.parse_json(text, path)
    try:
        return _from_document(document)
    except InputError as error:
        raise type(error)(f"{files.label(path)} is not a valid snapshot: {error}") from None


def _from_document(document: Any) -> Snapshot:
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise InputError('it has no "format" number')
    if document["format"] != FORMAT:
        raise InputError(f"it has format {document['format']}, and this version of symshape reads format {FORMAT}")
    document = {"options": {}, "details": {}, "fingerprints": [], "symbols": [], "origins": [], "values": []} | document
    unchecked = None
    if "unchecked" in document:
        unchecked = [UncheckedOp(*line) for line in _section(document, "unchecked", str)]
    inputs = _section(document, "inputs", parse_type)
    snapshot = Snapshot(
        options=read_options(document["options"]),
        inputs=inputs,
        outputs=_results(document, "outputs"),
        values=_results(document, "values"),
        symbols={Symbol(name): kind for name, kind in _section(document, "symbols", str)},
        constraints=[Fact(condition, kind, None) for kind, condition in _section(document, "constraints", _condition)],
        unchecked=unchecked,
        origins={Symbol(name): origin for name, origin in _section(document, "origins", str)},
        fingerprints=dict(_section(document, "fingerprints", str)),
        defaults=_defaults(document, inputs),
    )
    check_among(snapshot.symbols.values(), ("data", "unknown"), "kind of symbol")
    check_among((fact.kind for fact in snapshot.constraints), _CONSTRAINT_KINDS, "kind of constraint")
    return _with_checked_symbols(snapshot)


def _with_checked_symbols(snapshot: Snapshot) -> Snapshot:
    used = symbols_in([*snapshot.outputs, *snapshot.values])
    used.update(symbols_of(fact.condition for fact in snapshot.constraints))
    of_inputs = symbols_in(snapshot.inputs)
    symbols = dict(snapshot.symbols)
    if ANY_SIZE in used - of_inputs:  # the first release wrote it without listing it
        symbols.setdefault(ANY_SIZE, "unknown")
    if strays := symbols_of(used - of_inputs - symbols.keys()):
        raise InputError(f"the symbol {strays[0].name!r} is neither in an input's shape nor among its symbols")
    if doubles := symbols_of(of_inputs & symbols.keys()):
        raise InputError(f"the symbol {doubles[0].name!r} is both in an input's shape and among its symbols")
    if strays := symbols_of(snapshot.origins.keys() - symbols.keys()):
        raise InputError(f"the symbol {strays[0].name!r} has an origin, but is not among its symbols")
    return replace(snapshot, symbols=symbols)


def _defaults(document: Mapping[str, Any], inputs: Sequence[Named]) -> list[str]:
    defaults = document.get("defaults", [])
    names = [name for name, _ in inputs]
    if not isinstance(defaults, list) or not all(name in names for name in defaults):
        raise InputError('its "defaults" must be a list of its inputs\' names')
    return defaults


def _results(document: Mapping[str, Any], title: str) -> list[Named]:
    details = document["details"]
    if not isinstance(details, dict):
        raise InputError('its "details" must be an object')
    written = _section(document, title, parse_type)
    return [(name, read_details(found, details.get(name, {}))) for name, found in written]


def _condition(text: str) -> Dim:
    return read_claim(text).value


def _section(document: Mapping[str, Any], title: str, read: Callable[[str], T]) -> list[tuple[str, T]]:
    lines = document.get(title)
    if not isinstance(lines, list) or not all(isinstance(line, str) and ": " in line for line in lines):
        raise InputError(f'its "{title}" must be a list of strings of the form "label: text"')
    pairs = [line.rsplit(": ", 1) for line in lines]
    meanings = {text: read(text.strip()) for text in dict.fromkeys(text for _, text in pairs)}
    return [(label, meanings[text]) for label, text in pairs]
