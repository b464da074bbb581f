"""A snapshot of a program's shapes, and its file."""

from __future__ import annotations

import operator
import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from symshape import api, files
from symshape.constraints import Fact
from symshape.constraints.claims import read_claim, read_claims
from symshape.dims import Dim, Symbol, show, symbols_of
from symshape.errors import InputError
from symshape.inference import Analysis
from symshape.ir import Type
from symshape.ir.syntax.types import parse_shape, parse_type

T = TypeVar("T")
Named = tuple[str, Type]

FORMAT = 1
_CONSTRAINT_KINDS = ("required", "assumed", "bound")


@dataclass(frozen=True)
class Options:
    """What a snapshot is taken with."""

    assume: Sequence[str] = ()
    bind: Mapping[str, int] = field(default_factory=dict)
    inputs: Mapping[str, str] = field(default_factory=dict)
    all_values: bool = False

    @classmethod
    def of(cls, assume: Any, bind: Mapping[str, Any], inputs: Mapping[str, Any], all_values: bool) -> Options:
        """Write the arguments of `symshape.infer` in one way, however they are spelt."""
        return cls(
            [claim.text if isinstance(claim.value, int) else show(claim.value) for claim in read_claims(assume)],
            {name: operator.index(bind[name]) for name in sorted(bind)},
            {name: ", ".join(map(show, parse_shape(inputs[name]))) for name in sorted(inputs)},
            all_values,
        )

    def flags(self) -> str:
        """Return the options that bear on inference, as a command line gives them."""
        given = [("--assume", text) for text in self.assume]
        given += [("--bind", f"{name}={size}") for name, size in self.bind.items()]
        given += [("--input", f"{name}={shape}") for name, shape in self.inputs.items()]
        return shlex.join(word for pair in given for word in pair)

    def over(self, recorded: Options) -> Options:
        """Return these options, with the recorded ones for each kind that is not given."""
        return Options(**{name: given or getattr(recorded, name) for name, given in asdict(self).items()})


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

    def text(self) -> str:
        """The file has one line for each thing, and no source positions, so that it changes only with the shapes."""
        sections = {
            "inputs": self.inputs,
            "outputs": self.outputs,
            "symbols": [(symbol.name, kind) for symbol, kind in self.symbols.items()],
            "constraints": sorted({(fact.kind, show(fact.condition)) for fact in self.constraints}, key=_line_order),
            "values": self.values,
        }
        options = {name: given for name, given in asdict(self.options).items() if given}
        document: dict[str, object] = {"format": FORMAT} | ({"options": options} if options else {})
        for title, entries in sections.items():
            if entries or title not in ("symbols", "values"):
                document[title] = [f"{label}: {entry}" for label, entry in entries]
        return files.json_text(document)


def _line_order(line: tuple[str, str]) -> tuple[int, str]:
    return _CONSTRAINT_KINDS.index(line[0]), line[1]


def take_snapshot(program: api.Source, options: Options) -> Snapshot:
    """Infer a program with the options, unless it is an `Analysis` already."""
    if not isinstance(program, Analysis):
        analysis = api.infer(program, options.assume, bind=options.bind, inputs=options.inputs)
    elif options.assume or options.bind or options.inputs:
        raise InputError("an Analysis is inferred already: give assume, bind and inputs to symshape.infer")
    else:
        analysis = program
    types, ends = analysis.types(), {*analysis.inputs, *analysis.outputs}
    inputs = [(name, found.as_written()) for name, found in analysis.input_types.items()]
    outputs = [(name, types[name].as_written()) for name in analysis.outputs]
    values = [(name, found.as_written()) for name, found in types.items() if options.all_values and name not in ends]
    kinds = {symbol: info.kind for symbol, info in analysis.symbols.items()}
    shown = _symbols_in([*outputs, *values])
    constraints = _worth_keeping(analysis.reduced_facts, kinds, shown)
    used = shown.union(symbols_of(fact.condition for fact in constraints)) - _symbols_in(inputs)
    symbols = {symbol: "unknown" if kind == "unknown" else "data" for symbol, kind in kinds.items() if symbol in used}
    return Snapshot(options, inputs, outputs, values, symbols, constraints)


def _symbols_in(named: Iterable[Named]) -> set[Symbol]:
    return set(symbols_of(dim for found in {found for _, found in named} for dim in found.all_dims()))


def _worth_keeping(facts: Sequence[Fact], kinds: Mapping[Symbol, str], shown: set[Symbol]) -> list[Fact]:
    """Leave out what is said of unknown sizes, and the bounds of data symbols that nothing recorded rests on."""
    facts = [fact for fact in facts if all(kinds[symbol] != "unknown" for symbol in symbols_of([fact.condition]))]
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
    document = {"options": {}, "symbols": [], "values": []} | document
    inputs, outputs, values = (_section(document, title, parse_type) for title in ("inputs", "outputs", "values"))
    symbols = {Symbol(name): kind for name, kind in _section(document, "symbols", str)}
    constraints = [Fact(condition, kind, None) for kind, condition in _section(document, "constraints", _condition)]
    _check_among(symbols.values(), ("data", "unknown"), "kind of symbol")
    _check_among((fact.kind for fact in constraints), _CONSTRAINT_KINDS, "kind of constraint")
    used = _symbols_in([*outputs, *values]).union(symbols_of(fact.condition for fact in constraints))
    of_inputs = _symbols_in(inputs)
    if strays := symbols_of(used - of_inputs - symbols.keys()):
        raise InputError(f"the symbol {strays[0].name!r} is neither in an input's shape nor among its symbols")
    if doubles := symbols_of(of_inputs & symbols.keys()):
        raise InputError(f"the symbol {doubles[0].name!r} is both in an input's shape and among its symbols")
    return Snapshot(_options(document["options"]), inputs, outputs, values, symbols, constraints)


def _condition(text: str) -> Dim:
    return read_claim(text).value


def _section(document: Mapping[str, Any], title: str, read: Callable[[str], T]) -> list[tuple[str, T]]:
    lines = document.get(title)
    if not isinstance(lines, list) or not all(isinstance(line, str) and ": " in line for line in lines):
        raise InputError(f'its "{title}" must be a list of strings of the form "label: text"')
    pairs = [line.rsplit(": ", 1) for line in lines]
    meanings = {text: read(text.strip()) for text in dict.fromkeys(text for _, text in pairs)}
    return [(label, meanings[text]) for label, text in pairs]


def _check_among(found: Iterable[str], allowed: Sequence[str], what: str) -> None:
    for word in found:
        if word not in allowed:
            raise InputError(f"{word!r} is no {what}; those are {', '.join(allowed)}")


def _options(given: Any) -> Options:
    if not isinstance(given, dict):
        raise InputError('its "options" must be an object')
    _check_among(given, list(asdict(Options())), "option")
    options = Options(**given)
    well_formed = {
        "assume": isinstance(options.assume, list | tuple) and all(isinstance(text, str) for text in options.assume),
        "bind": isinstance(options.bind, dict) and all(type(size) is int for size in options.bind.values()),
        "inputs": isinstance(options.inputs, dict) and all(isinstance(text, str) for text in options.inputs.values()),
        "all_values": isinstance(options.all_values, bool),
    }
    for name, is_fine in well_formed.items():
        if not is_fine:
            raise InputError(f"its option {name!r} cannot be {given[name]!r:.80}")
    return Options.of(**asdict(options))
