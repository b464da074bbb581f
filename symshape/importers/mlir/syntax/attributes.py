"""Reading types, and attributes as plain Python values.

Lists are tuples, `dense` elements are a Payload, a symbol is its name, and an affine map is xDSL's. Of a dialect's own
attribute, `#d.name<key = value>` is a dict, `#d<kind WORD>` and `#d.kind<word>` are the word, and another is its text.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from xdsl.context import Context
from xdsl.ir.affine import AffineMap
from xdsl.parser import Parser
from xdsl.utils.exceptions import ParseError

from symshape.errors import LimitError
from symshape.importers.mlir.syntax import arrays
from symshape.importers.mlir.syntax.scanner import WORD, Scanner
from symshape.ir import Payload
from symshape.ir.declared import OTHER, Declared, dtype_named
from symshape.limits import MAX_EXPRESSION_DEPTH, MAX_RANK

ALIAS = re.compile(r"[#!][\w$.-]+")
_SIZE = re.compile(r"(\d{1,19}|\?)\s*x")
_ANY_RANK = re.compile(r"\*\s*x")
_NUMBER = re.compile(r"-?(?:0x[0-9A-Fa-f]{1,32}|\d{1,400}(\.\d*(?:[eE][-+]?\d+)?)?)")
_FIELDS = re.compile(r"<\s*(?:\w+\s*=|>)")
_ENUM = re.compile(r"\s*(?:\w+\s+)?(\w+)\s*")
_TYPE_NAME = re.compile(r"tensor|vector|memref|complex|tuple|index|none|[su]?i\d+|[bt]?f\d\w*")
_SHAPE_TYPES = {"!shape.shape": Declared("int64", (None,)), "!shape.size": Declared("int64", ())}


class AttributeReader(Scanner):
    def __init__(self, text: str, filename: str) -> None:
        super().__init__(text, filename)
        self.aliases: dict[str, Any] = {}
        self.blobs: dict[str, str] = {}

    def type(self) -> Declared:
        """A type that is no tensor or scalar is `OTHER`. Lists of sizes, such as `!tosa.shape<2>`, are vectors."""
        if self.sees("("):
            self.signature()
            return OTHER
        if self.sees("!"):
            return self._dialect_type()
        start = self.at
        name = self.word() if WORD.match(self.text, start) else ""
        if not _TYPE_NAME.fullmatch(name):
            self.fail("expected a type", start)
        if name in ("tensor", "vector", "memref"):
            return self._shaped()
        if self.sees("<") and name in ("complex", "tuple"):
            name = f"{name}<{self.bracketed().strip()}>"
        return OTHER if name.startswith(("tuple", "none")) else Declared(dtype_named(name), ())

    def _dialect_type(self) -> Declared:
        name = (self.match(ALIAS) or self.fail("expected a type"))[0]
        body = self.bracketed().strip() if self.sees("<") else ""
        if name == "!tosa.shape" and body.isdecimal() and len(body) < 3:
            return Declared("int64", (int(body),))
        declared: Declared = self.aliases.get(name) or _SHAPE_TYPES.get(name, OTHER)
        return declared

    def _shaped(self) -> Declared:
        start = self.at
        self.bracketed()  # an encoding or a layout may follow the elements' type
        end = self.at
        self.move_to(start + 1)
        is_ranked = not self.match(_ANY_RANK)
        sizes: list[int | None] = []
        while size := self.match(_SIZE):
            sizes.append(None if size[1] == "?" else int(size[1]))
        if len(sizes) > MAX_RANK:
            self.fail(f"a tensor may have rank {MAX_RANK} at most", start, LimitError)
        with self.nested():
            element = self.type()
        if not (self.sees(">") or self.sees(",")):
            self.fail("expected '>'")
        self.at = end
        return Declared(element.dtype, tuple(sizes) if is_ranked else None)

    def types(self) -> list[Declared]:
        """Read a list in parentheses, or else one or more types with commas between them."""
        return self.listed("()", self.type) if self.sees("(") else self.separated(self.type)

    def signature(self) -> tuple[list[Declared], list[Declared]]:
        """Read `(operands' types) -> results' types`."""
        operands = self.listed("()", self.type)
        self.expect("->")
        return operands, self.types() if self.sees("(") else [self.type()]

    def dictionary(self, brackets: str = "{}") -> dict[str, Any]:
        return dict(self.listed(brackets, self._entry))

    def _entry(self) -> tuple[str, Any]:
        key = self.string() if self.sees('"') else self.word()
        return key, self.attribute() if self.take("=") else True

    def attribute(self, *, typed: bool = True) -> Any:
        """Pass `typed=False` where a colon after a number starts the op's own types."""
        if self.sees("["):
            return tuple(self.listed("[]", self.attribute))
        if self.sees("{"):
            return self.dictionary()
        if self.sees('"'):
            return self.string()
        if self.sees("@"):
            return self.symbol()
        if self.sees("#"):
            return self._dialect_attribute()
        if self.sees("(") or self.sees("!"):
            return self.type()
        start = self.at
        if digits := self.match(_NUMBER):
            dtype = self.type().dtype if typed and self.take(":") else None
            return self._number(digits[0], dtype or ("float64" if digits[1] else "int64"), start)
        return self._named_attribute()

    def _number(self, text: str, dtype: str, start: int) -> Any:
        try:
            return arrays.number(text, dtype)
        except (ValueError, OverflowError, LookupError):
            self.fail(f"expected a {dtype}", start)

    def _named_attribute(self) -> Any:
        start = self.at
        word = (self.match(WORD) or self.fail("expected an attribute"))[0]
        if word in ("true", "false", "unit"):
            return word != "false"
        if word in ("dense", "dense_resource"):
            return self._elements(word, start)
        if word == "array":
            self.expect("<")
            self.type()
            items = self.separated(self.attribute) if self.take(":") else []
            self.expect(">")
            return tuple(items)
        if word == "affine_map":
            return _affine_map(self.bracketed()) or self.fail("this affine map is malformed", start)
        if _TYPE_NAME.fullmatch(word):
            self.at = start
            return self.type()
        return self.bracketed() if self.sees("<") or (word == "loc" and self.sees("(")) else word

    def _elements(self, kind: str, start: int) -> Payload | None:
        """Give None for elements of a type that has no dtype."""
        body = self.bracketed()
        self.expect(":")
        dtype, sizes = self.type()
        if sizes is None or None in sizes:
            self.fail("a constant's sizes must be static", start)
        if dtype is None:
            return None
        shape = tuple(size or 0 for size in sizes)
        if kind == "dense_resource":
            return arrays.resource(body.strip().strip('"'), self.blobs, dtype, shape, self.position(start))
        payload = arrays.dense(body, dtype, shape, self.position(start))
        if payload.is_tracked:
            payload.load()  # inference would take a malformed one for a weight that is missing
        return payload

    def _dialect_attribute(self) -> Any:
        start = self.at
        name = (self.match(ALIAS) or self.fail("expected an attribute"))[0]
        if name in self.aliases:
            return self.aliases[name]
        if not self.sees("<"):
            return name if "." in name or name.startswith("#loc") else self.fail(f"{name} is not defined", start)
        if _FIELDS.match(self.text, self.at) and name.startswith(("#stablehlo.", "#chlo.", "#tosa.")):
            return self.dictionary("<>")
        body = self.bracketed()
        return word[1] if (word := _ENUM.fullmatch(body)) else body


@lru_cache(maxsize=256)
def _affine_map(body: str) -> AffineMap | None:
    if len(re.findall(r"[-+*(]|div|mod", body)) > 4 * MAX_EXPRESSION_DEPTH:
        return None
    try:
        return Parser(Context(), body).parse_affine_map()
    except (ParseError, NotImplementedError, ArithmeticError, ValueError, RecursionError):
        return None
