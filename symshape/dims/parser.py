"""Dims from text: a small subset of Python's expressions. Nothing is ever evaluated as code."""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from symshape.dims import conditions, extrema
from symshape.dims.division import floordiv, mod
from symshape.dims.nodes import Dim, Symbol
from symshape.dims.polynomial import mul, power, weighted_sum
from symshape.errors import InputError, LimitError
from symshape.limits import MAX_EXPRESSION_DEPTH, MAX_INTEGER_BITS

_TOKEN = re.compile(r"\s*([0-9]+|[^\W\d]\w*|\*\*|//|[<>=!]=|\S|\Z)")
_END_OF_ITEM = re.compile(r"[,\]]")
_FUNCTIONS = {"min": extrema.minimum, "max": extrema.maximum, "broadcast": extrema.broadcast}
_PRODUCTS: dict[str, Callable[[Dim, Dim], Dim]] = {"*": mul, "//": floordiv, "floordiv": floordiv, "%": mod, "mod": mod}
_RELATIONS = {
    "==": conditions.eq, "!=": conditions.ne, "<": conditions.lt,
    "<=": conditions.le, ">": conditions.gt, ">=": conditions.ge,
}  # fmt: skip
_HINTS = {
    "/": "; write // for division", "=": "; write == for equality", "^": "; write ** for a power",
    "&": "; write 'and'", "|": "; write 'or'", "!": "; write 'not'", ".": "; sizes are whole numbers",
}  # fmt: skip


class DimSyntaxError(InputError):
    def __init__(self, problem: str, position: int) -> None:
        super().__init__(problem, position)
        self.problem = problem
        self.position = position

    def __str__(self) -> str:
        return self.problem


def is_symbol_name(name: str) -> bool:
    """Whether a name can stand in an expression, for this parser and for Python alike."""
    plain = name.isidentifier() and re.fullmatch(r"\w+", name) and unicodedata.is_normalized("NFKC", name)
    return bool(plain) and not (
        keyword.iskeyword(name) or name in _FUNCTIONS or name in _PRODUCTS or name == "__debug__"
    )


def parse(text: str) -> Dim:
    """Read a dim or a condition."""
    return DimParser(text).whole()


class DimParser:
    """Reads expressions from a position in a longer text, such as a type or a program."""

    def __init__(self, text: str, position: int = 0) -> None:
        self.text = text
        self.end = position
        """Where the last consumed token ends."""
        self.symbols: list[Symbol] = []
        """Each symbol read, also where the normal form drops it."""
        self.provisos: list[Dim] = []
        """What must hold for the text to have a value: no divisor is 0, and what is broadcast fits."""
        self._depth = 0
        self._look(position)

    def _look(self, position: int) -> None:
        match = _TOKEN.match(self.text, position)
        assert match is not None
        self.token, (self.start, self._token_end) = match[1], match.span(1)

    def advance(self) -> str:
        token = self.token
        self.end = self._token_end
        self._look(self.end)
        return token

    def accept(self, token: str) -> bool:
        return self.token == token and bool(self.advance())

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(repr(token))

    def unexpected(self, wanted: str) -> DimSyntaxError:
        found = repr(self.token[:40]) if self.token else "the end"
        return DimSyntaxError(f"expected {wanted}, found {found}{_HINTS.get(self.token, '')}", self.start)

    @contextmanager
    def reading_all(self) -> Iterator[None]:
        """Demand that the body reads the whole text, and quote the text in any error."""
        try:
            yield
            if self.token:
                raise self.unexpected("the end")
        except DimSyntaxError as error:
            raise InputError(f"in {self.text[:200]!r}, column {error.position + 1}: {error}") from None

    def whole(self) -> Dim:
        with self.reading_all():
            return self.expression()

    def expression(self) -> Dim:
        if _END_OF_ITEM.match(self.text, self._token_end):  # most sizes are one name or number
            return self._atom()
        with self._nested():
            value = self._joined("or", conditions.any_of, self._conjunction)
            if not self.accept("if"):
                return value
            condition = self._joined("or", conditions.any_of, self._conjunction)
            self.expect("else")
            return extrema.select(condition, value, self.expression())

    @contextmanager
    def _nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > 2 * MAX_EXPRESSION_DEPTH:
            raise LimitError(f"an expression may nest brackets and signs {2 * MAX_EXPRESSION_DEPTH} deep at most")
        yield
        self._depth -= 1

    def _joined(self, word: str, connect: Callable[..., Dim], read: Callable[[], Dim]) -> Dim:
        parts = [read()]
        while self.accept(word):
            parts.append(read())
        return connect(*parts) if len(parts) > 1 else parts[0]

    def _conjunction(self) -> Dim:
        return self._joined("and", conditions.all_of, self._comparison)

    def _comparison(self) -> Dim:
        if self.accept("not"):
            with self._nested():
                return conditions.negate(self._comparison())
        left = self._sum()
        links = []
        while self.token in _RELATIONS:
            relation = _RELATIONS[self.advance()]
            right = self._sum()
            links.append(relation(left, right))
            left = right
        return conditions.all_of(*links) if links else left

    def _sum(self) -> Dim:
        parts = [(self._product(), 1)]
        while self.token in ("+", "-"):
            sign = 1 if self.advance() == "+" else -1
            parts.append((self._product(), sign))
        return weighted_sum(parts)

    def _product(self) -> Dim:
        value = self._signed()
        while self.token in _PRODUCTS:
            start = self.start
            combine = self._product_operator()
            right = self._signed()
            if combine is not mul:
                if right == 0:
                    raise DimSyntaxError("division by zero", start)
                self.provisos.append(conditions.ne(right, 0))
            value = combine(value, right)
        return value

    def _product_operator(self) -> Callable[[Dim, Dim], Dim]:
        return _PRODUCTS[self.advance()]

    def _signed(self) -> Dim:
        if self.token in ("+", "-"):
            with self._nested():
                return (1 if self.advance() == "+" else -1) * self._signed()
        base = self._atom()
        if not self.accept("**"):
            return base
        with self._nested():
            return power(base, self._signed())

    def _atom(self) -> Dim:
        if self.accept("("):
            value = self.expression()
            self.expect(")")
            return value
        if self.token.isascii() and self.token.isdigit():
            if len(self.token) > MAX_INTEGER_BITS // 3:
                raise LimitError(f"an integer may have {MAX_INTEGER_BITS} bits at most")
            return int(self.advance())
        if self.token in ("True", "False"):
            return int(self.advance() == "True")
        if self.token in _FUNCTIONS:
            return self._call()
        if not is_symbol_name(self.token):
            raise self.unexpected("a size")
        self.symbols.append(Symbol(self.advance()))
        if self.token == "(":
            name = self.symbols[-1].name
            raise DimSyntaxError(f"there is no function {name!r}, only {', '.join(_FUNCTIONS)}", self.start)
        return self.symbols[-1]

    def _call(self) -> Dim:
        function = _FUNCTIONS[self.advance()]
        self.expect("(")
        arguments = [self.expression()]
        while self.accept(","):
            arguments.append(self.expression())
        self.expect(")")
        if function is extrema.broadcast:
            so_far = arguments[0]
            for size in arguments[1:]:
                self.provisos.append(extrema.broadcastable(so_far, size))
                so_far = extrema.broadcast(so_far, size)
        return function(*arguments)
