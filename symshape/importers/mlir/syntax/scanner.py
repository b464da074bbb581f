"""A cursor in MLIR's text, which reads words, numbers and lists, and says where it stands."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn, TypeVar

from symshape.errors import InputError, LimitError
from symshape.ir.syntax.program import point_at
from symshape.limits import MAX_EXPRESSION_DEPTH, MAX_REGION_DEPTH

T = TypeVar("T")

STRING = r'"(?:[^"\\\n]++|\\.)*+"'
WORD = re.compile(r"[A-Za-z_][\w$.]*")
_GAP = re.compile(r"(?:\s+|//[^\n]*)*+")
_STRING = re.compile(STRING)
_INTEGER = re.compile(r"-?(?:0x[0-9A-Fa-f]{1,32}|\d{1,40})(?![\w.])")
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)")
_BRACKET = re.compile(rf"{STRING}|->|[<>]=|[<>()\[\]{{}}]")
_MAX_DEPTH = MAX_REGION_DEPTH + MAX_EXPRESSION_DEPTH


class Scanner:
    """It always stands before a token: what reads one also skips the gap after it."""

    def __init__(self, text: str, filename: str) -> None:
        self.text = text
        self.filename = filename
        self.at = 0
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self._depth = 0
        self.move_to(0)

    def move_to(self, at: int) -> None:
        gap = _GAP.match(self.text, at)
        self.at = gap.end() if gap else at

    def position(self, at: int) -> str:
        line = bisect_right(self._line_starts, at)
        return f"{self.filename}:{line}:{at - self._line_starts[line - 1] + 1}"

    def fail(self, problem: str, at: int | None = None, kind: type[InputError] = InputError) -> NoReturn:
        raise kind(point_at(self.text, self.filename, self.at if at is None else at, problem))

    @contextmanager
    def nested(self) -> Iterator[None]:
        if self._depth == _MAX_DEPTH:
            self.fail("its brackets nest too deeply", kind=LimitError)
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def sees(self, token: str) -> bool:
        """A word must be whole."""
        if not token[-1].isalnum():
            return self.text.startswith(token, self.at)
        word = WORD.match(self.text, self.at)
        return word is not None and word[0] == token

    def take(self, token: str) -> bool:
        if is_there := self.sees(token):
            self.move_to(self.at + len(token))
        return is_there

    def expect(self, *tokens: str) -> None:
        for token in tokens:
            if not self.take(token):
                self.fail(f"expected '{token}'")

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.move_to(found.end())
        return found

    def word(self) -> str:
        return (self.match(WORD) or self.fail("expected a word"))[0]

    def integer(self) -> int:
        digits = (self.match(_INTEGER) or self.fail("expected an integer"))[0]
        return int(digits, 16 if "x" in digits else 10)

    def string(self) -> str:
        body = (self.match(_STRING) or self.fail("expected a string"))[0][1:-1]
        return _ESCAPE.sub(_unescaped, body.encode()).decode(errors="backslashreplace") if "\\" in body else body

    def symbol(self) -> str:
        """Read `@name`, and return the name."""
        self.expect("@")
        return self.string() if self.sees('"') else self.word()

    def separated(self, read: Callable[[], T]) -> list[T]:
        items = [read()]
        while self.take(","):
            items.append(read())
        return items

    def listed(self, brackets: str, read: Callable[[], T]) -> list[T]:
        """Read any number of items between a pair of brackets, such as "[]"."""
        self.expect(brackets[0])
        with self.nested():
            items = [] if self.sees(brackets[1]) else self.separated(read)
        self.expect(brackets[1])
        return items

    def bracketed(self) -> str:
        """Skip the brackets that open here, and return the text between them."""
        start = self.at
        if not self.text.startswith(("<", "(", "[", "{"), start):
            self.fail("expected a bracket")
        depth = 0
        for token in _BRACKET.finditer(self.text, start):
            depth += (token[0] in ("<", "(", "[", "{")) - (token[0] in (">", ")", "]", "}"))
            if depth == 0:
                self.move_to(token.end())
                return self.text[start + 1 : token.start()]
        return self.fail("this bracket is never closed")


def _unescaped(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    return bytes([int(code, 16)]) if len(code) == 2 else {b"n": b"\n", b"t": b"\t"}.get(code, code)
