"""Attribute values as text: `2`, `[1, 0.5]`, `"same"`, `none`, `dim(N + 1)`, `array(int64[2], [0, -1])`."""

from __future__ import annotations

import base64
import math
import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import numpy as np
from xdsl.ir import Attribute

from symshape.dims import Expr, show
from symshape.dims.parser import DimParser
from symshape.errors import InputError
from symshape.ir import dtypes, xdsl_private
from symshape.ir.literals import Literal, Payload
from symshape.ir.operation import Syntax
from symshape.ir.syntax.types import embedded, read_tensor, read_type
from symshape.ir.types import Tensor, Type

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer
    from xdsl.utils.mlir_lexer import PunctuationSpelling

T = TypeVar("T")

_WORDS = {"none": None, "true": True, "false": False, "inf": math.inf, "nan": math.nan}
_POINTLESS_FLOAT = re.compile(r"[0-9]+[eE][+-]?[0-9]+")
_MAX_LISTED = 64
_MAX_EMBEDDED_BYTES = 2**26
"""A larger constant is printed as `elided`: its shape is kept, but a program read from that text cannot be run."""


def read_literal(parser: AttrParser) -> Any:
    word = xdsl_private.next_text(parser)
    if word in _WORDS:
        return _WORDS[parser.parse_identifier()]
    if word == "[":
        return tuple(read_list(parser, "[", partial(read_literal, parser), "]"))
    if word in ("dim", "type"):
        return embedded(parser, partial(in_brackets, read=DimParser.expression if word == "dim" else read_type))
    if word == "array":
        return _read_array(parser)
    if parser.parse_optional_punctuation("-"):
        return -(math.inf if parser.parse_optional_keyword("inf") else _read_number(parser))
    if word[:1].isdigit():
        return _read_number(parser)
    if word.startswith('"'):
        return read_string(parser)
    if (attribute := parser.parse_optional_attribute()) is None:
        parser.raise_error("expected a number, a string, a list, true, false, none, dim(...) or array(...)")
    return attribute


def _read_number(parser: AttrParser) -> float:
    """MLIR's floats need their point, but people write `1e-5`."""
    if match := _POINTLESS_FLOAT.match(xdsl_private.source_text(parser), parser.pos):
        xdsl_private.resume(parser, match.end())
        return float(match[0])
    return parser.parse_number()


def read_list(
    parser: AttrParser, opening: PunctuationSpelling, read: Callable[[], T], closing: PunctuationSpelling
) -> list[T]:
    """Unlike xDSL's lists, this one may end in a comma."""
    parser.parse_punctuation(opening)
    items = []
    while not parser.parse_optional_punctuation(closing):
        items.append(read())
        if not parser.parse_optional_punctuation(",") and xdsl_private.next_text(parser) != closing:
            parser.raise_error(f"expected ',' or '{closing}'")
    return items


def read_string(parser: AttrParser) -> str:
    """xDSL takes a string with escaped UTF-8 in it for bytes."""
    if (text := parser.parse_optional_str_literal()) is not None:
        return text
    return parser.expect(parser.parse_optional_bytes_literal, "expected a string").decode(errors="replace")


def in_brackets(reader: DimParser, read: Callable[[DimParser], T]) -> T:
    """Read `dim(...)`, `type(...)` or just `(...)`."""
    if reader.token in ("dim", "type"):
        reader.advance()
    reader.expect("(")
    result = read(reader)
    reader.expect(")")
    return result


def _read_array(parser: AttrParser) -> Payload:
    def read_head(reader: DimParser) -> Tensor:
        reader.advance()
        reader.expect("(")
        return read_tensor(reader)

    start = parser.pos
    declared = embedded(parser, read_head)
    dtype = declared.dtype
    shape = [size for size in declared.dims or () if isinstance(size, int)]
    if dtype is None or declared.dims is None or len(shape) < declared.rank or declared.layout != "dense":
        parser.raise_error("an array needs a dtype and fixed sizes", start)
    parser.parse_punctuation(",")
    elements = None if parser.parse_optional_keyword("elided") else read_literal(parser)
    parser.parse_punctuation(")")
    if elements is None:
        return Payload(dtype, shape, _elided)
    try:
        if isinstance(elements, str) and dtype != "object":
            array = np.frombuffer(base64.b64decode(elements, validate=True), dtypes.numpy_dtype(dtype))
        else:
            array = np.array(elements, dtypes.numpy_dtype(dtype))
        array = np.broadcast_to(array, shape) if array.ndim == 0 else array.reshape(shape)
    except (ValueError, TypeError, OverflowError) as error:
        parser.raise_error(f"these are not the elements of a {declared}: {error}", start)
    return Payload(dtype, shape, lambda: array)


def _elided() -> NoReturn:
    raise InputError("a constant's elements were elided from the program's text")


def write_literal(printer: Printer, value: Any) -> None:
    match value:
        case None | bool():
            printer.print_string(str(value).lower())
        case float() if math.isfinite(value):
            digits, _, exponent = repr(value).partition("e")  # MLIR's floats need their point
            printer.print_string(digits + ".0" * ("." not in digits) + (exponent and f"e{exponent}"))
        case int() | float():
            printer.print_string(repr(value))
        case str() | bytes():
            printer.print_string_literal(value if isinstance(value, str) else value.decode(errors="replace"))
        case tuple() | list():
            with printer.in_square_brackets():
                printer.print_list(value, partial(write_literal, printer))
        case Expr():
            printer.print_string(f"dim({show(value, mlir=True)})")
        case Type():
            printer.print_string(f"type({value.text(mlir=True)})")
        case Payload():
            _write_array(printer, value)
        case Attribute():
            printer.print_attribute(value)
        case _:
            raise InputError(f"an attribute cannot hold a {type(value).__name__}")


def _write_array(printer: Printer, payload: Payload) -> None:
    printer.print_string(f"array({Tensor(payload.dtype, payload.shape)}, ")
    too_large = math.prod(payload.shape) * dtypes.numpy_dtype(payload.dtype).itemsize > _MAX_EMBEDDED_BYTES
    if too_large or (array := payload.available()) is None:
        printer.print_string("elided")
    elif payload.dtype == "object" or (array.size <= _MAX_LISTED and array.dtype.kind in "biuf"):
        elements = array.ravel().tolist()
        if payload.dtype == "float32":
            elements = [float(str(element)) for element in array.ravel()]  # the fewest digits that give it back
        write_literal(printer, elements if array.ndim else elements[0])
    else:
        printer.print_string(f'"{base64.b64encode(array.tobytes()).decode()}"')
    printer.print_string(")")


Literal.SYNTAX = Syntax(lambda parser, _class: read_literal(parser), write_literal)
