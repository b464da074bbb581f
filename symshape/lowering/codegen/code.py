"""Python expressions that know what they refer to, so that no pass has to read it out of their text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class Code:
    text: str
    reads: tuple[str, ...] = ()
    """The variables of the emitted function. Each value has one of its own, by a name that nothing else has."""
    weights: tuple[str, ...] = ()
    definitions: tuple[str, ...] = ()
    """What it needs at the module's top level, such as kernels."""


Part: TypeAlias = Code | str
"""A string is text that refers to nothing, such as a literal."""


def variable(name: str) -> Code:
    return Code(name, reads=(name,))


def top_level(name: str) -> Code:
    return Code(name, definitions=(name,))


def fill(template: str, *parts: Part) -> Code:
    """Put the parts in place of the template's `{}`."""
    return _made_of(template.format(*map(_text, parts)), parts)


def listed(parts: Iterable[Part]) -> Code:
    items = list(parts)
    return _made_of(", ".join(map(_text, items)), items)


def tuple_of(parts: Iterable[Part]) -> Code:
    items = list(parts)
    return fill("({},)" if len(items) == 1 else "({})", listed(items))


def call(function: Part, /, *arguments: Part, **keywords: Part) -> Code:
    texts = [*map(_text, arguments), *(f"{name}={_text(value)}" for name, value in keywords.items())]
    return _made_of(f"{_text(function)}({', '.join(texts)})", [function, *arguments, *keywords.values()])


def library_call(function: str, /, *arguments: Part, **keywords: Part) -> Code:
    """Call a function that the module must define, such as a kernel."""
    return call(top_level(function), *arguments, **keywords)


def _text(part: Part) -> str:
    return part if isinstance(part, str) else part.text


def _made_of(text: str, parts: Sequence[Part]) -> Code:
    reads: list[str] = []
    weights: list[str] = []
    definitions: list[str] = []
    for part in parts:
        if isinstance(part, Code):
            reads += part.reads
            weights += part.weights
            definitions += part.definitions
    return Code(text, tuple(reads), tuple(weights), tuple(definitions))
