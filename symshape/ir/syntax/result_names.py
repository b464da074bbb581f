"""The names before an op's `=`. xDSL's parser keeps them to itself, so they are read from the text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from symshape.ir import xdsl_private

if TYPE_CHECKING:
    from xdsl.parser import Parser

_GAP = r"(?:\s|//.*\n)*"
_RESULT = rf"%([\w$.-]+)(?:{_GAP}:{_GAP}(\d{{1,6}}))?"
_BINDING = re.compile(rf"{_RESULT}(?:{_GAP},{_GAP}{_RESULT})*{_GAP}=")
_RESULT_OR_COMMENT = re.compile(rf"{_RESULT}|//.*")
_BEFORE_COMMENT = re.compile(r'(?:[^"/]++|/(?!/)|"(?:[^"\\]++|\\.)*+")*+')
_REVERSED_TOKEN = re.compile(r"[\w$.-]+%?|\S")


def binding_ahead(parser: Parser) -> str:
    """Return the `%a, %b =` that the parser stands on, or nothing."""
    match = _BINDING.match(xdsl_private.source_text(parser), parser.pos)
    return match[0] if match else ""


def names_behind(parser: Parser) -> list[str]:
    """Return the names that an op binds, when the parser has just read the op's own name."""
    tokens = _tokens_before(xdsl_private.source_text(parser), parser.pos)
    next(tokens, "")
    if next(tokens, "") != "=":
        return []
    binding = []
    for token in tokens:
        binding.append(token)
        if token.startswith("%") and next(tokens, "") != ",":
            break
    return names_in("".join(reversed(binding)))


def names_in(binding: str) -> list[str]:
    """Return a name for each result in `%a, %b:2`."""
    names = []
    for name, count in _RESULT_OR_COMMENT.findall(binding):
        if count:
            names += [f"{name}#{index}" for index in range(int(count))]
        elif name:
            names.append(name)
    return names


def _tokens_before(text: str, position: int) -> Iterator[str]:
    """Yield the tokens from the last to the first, without comments."""
    end = position
    while end >= 0:
        start = text.rfind("\n", 0, end) + 1
        # On the parser's own line, a `//` that it has passed can only be a division.
        code = _BEFORE_COMMENT.match(text, start, end) if end < position else None
        line = code[0] if code else text[start:end]
        yield from (token[0][::-1] for token in _REVERSED_TOKEN.finditer(line[::-1]))
        end = start - 1
