"""Types from text: `float32[N, 2*M]`, `int64[*]`, `float32[N, D, 4] coo(2) nnz(K)`, `sequence(bool[?, 3], L)`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

from symshape.dims import Dim, as_dim, show
from symshape.dims.parser import DimParser, DimSyntaxError, is_symbol_name
from symshape.errors import InputError, LimitError
from symshape.ir import dtypes, xdsl_private
from symshape.ir.operation import Syntax
from symshape.ir.types import OpaqueType, OptionalType, SequenceType, Shape, Tensor, Type
from symshape.wording import did_you_mean

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer

T = TypeVar("T")

_TUPLE = re.compile(r"\(([^()]*,[^()]*|\s*)\)")
_TIMES = re.compile(r"\s*[x\N{MULTIPLICATION SIGN}]\s*")
_PLAINLY_A_SIZE = re.compile(r"-?\d+|[A-Z][A-Z\d_]*|\?")
_LIKELY_JOINED = re.compile(r"^(\d+|\?|batch(_size)?)x|^[A-Z]x.+x|x\d+x|x(\d\d+|\?)$|[a-z]x[A-Z]x")
"""Found in `batchx3x8x8` and `seqx768`, but not in `idx0` or `max_len`."""


class _ProgramDimParser(DimParser):
    """In a program's text `//` starts a comment, except straight after a size, where it divides."""

    def advance(self) -> str:
        passed = super().advance()
        while self.token == "//" and not (passed == ")" or passed.isdigit() or is_symbol_name(passed)):
            self._look(self.start + len(self._rest_of_line()))
        return passed

    def _product_operator(self) -> Callable[[Dim, Dim], Dim]:
        if self.token == "//" and not re.search(r"[,\])]", self._rest_of_line()):
            problem = "this // could be a division or a comment: write floordiv, or put a comma before the comment"
            raise DimSyntaxError(problem, self.start)
        return super()._product_operator()

    def _rest_of_line(self) -> str:
        end = self.text.find("\n", self.start)
        return self.text[self.start : end if end >= 0 else None]


def parse_type(text: str) -> Type:
    reader = DimParser(text)
    with reader.reading_all():
        return read_type(reader)


def parse_shape(given: str | Iterable[Any]) -> Shape:
    """Read a shape that is given as `B, 3, H`, with or without brackets, or as a list of sizes and names."""
    if not isinstance(given, Iterable):
        raise InputError(f"a shape is text such as 'B, 3', or a list of sizes and names, not {given!r:.80}")
    text = given.strip() if isinstance(given, str) else ", ".join(show(as_dim(size)) for size in given)
    if as_tuple := _TUPLE.fullmatch(text):
        text = as_tuple[1]
    if isinstance(given, str) and "," not in text:
        text = _with_commas(text)
    reader = DimParser(text if text.startswith("[") else f"[{text}]")
    with reader.reading_all():
        if (sizes := _read_list(reader, _read_size)) is None:
            raise DimSyntaxError("a shape must list its sizes", 1)
        return tuple(sizes)


def _with_commas(text: str) -> str:
    """Read `Bx3xHxW`, as MLIR and trtexec write a shape, as its sizes. It would otherwise be the name of one."""
    bare = text.strip("[]() ")
    sizes = _TIMES.split(bare)
    listed = ", ".join(sizes)
    if len(sizes) > 1 and all(map(_PLAINLY_A_SIZE.fullmatch, sizes)):
        return listed
    if _LIKELY_JOINED.search(bare):
        raise InputError(
            f"{bare!r:.80} could be one size or several: put commas between sizes, as in 'batch,3,H,W', "
            "or a comma after the name of a single one"
        )
    return text


def embedded(parser: AttrParser, read: Callable[[DimParser], T]) -> T:
    """Read our own syntax where xDSL's parser stands, and move that parser past it."""
    reader = _ProgramDimParser(xdsl_private.source_text(parser), parser.pos)
    try:
        result = read(reader)
    except DimSyntaxError as error:
        parser.raise_error(error.problem, error.position)
    except LimitError as error:
        parser.raise_error(str(error), reader.start)
    xdsl_private.resume(parser, reader.end)
    return result


def _read_type_parameter(parser: AttrParser, expected: type[Type]) -> Type:
    def read(reader: DimParser) -> Type:
        reader.expect("<")
        start = reader.start
        found = read_type(reader)
        if not isinstance(found, expected):
            raise DimSyntaxError(f"{found} is not a !{expected.name}", start)
        reader.expect(">")
        return found

    return embedded(parser, read)


def read_type(reader: DimParser) -> Type:
    if not reader.accept("optional"):
        return _read_present_type(reader)
    reader.expect("(")
    element = _read_present_type(reader)
    reader.expect(")")
    return OptionalType(element)


def _read_present_type(reader: DimParser) -> Type:
    if reader.token not in ("sequence", "opaque"):
        return read_tensor(reader)
    kind = reader.advance()
    reader.expect("(")
    found: Type
    if kind == "opaque":
        found = OpaqueType(reader.advance(), _read_list(reader, DimParser.expression) or ())
    else:
        dtype = _read_dtype(reader)
        dims = _read_list(reader, lambda r: None if r.accept("?") else _read_size(r))
        found = SequenceType(dtype, dims, _read_size(reader) if reader.accept(",") else None)
    reader.expect(")")
    return found


def read_tensor(reader: DimParser) -> Tensor:
    dtype = _read_dtype(reader)
    dims = _read_list(reader, _read_size)
    if reader.token not in ("coo", "csr"):
        return Tensor(dtype, dims)
    start = reader.start
    layout = reader.advance()
    rank = len(dims or ())
    sparse_dims = (_read_argument(reader) if reader.token == "(" else rank) if layout == "coo" else 0
    if not isinstance(sparse_dims, int) or (layout == "coo" and not 1 <= sparse_dims <= rank):
        raise DimSyntaxError(f"a COO tensor has from 1 to all of its {rank} dims sparse, not {sparse_dims}", start)
    if layout == "csr" and rank not in (2, 3):
        raise DimSyntaxError("a CSR tensor has 2 dims, or 3 with a batch", start)
    nnz = _read_argument(reader) if reader.accept("nnz") else None
    return Tensor(dtype, dims, layout=layout, sparse_dims=sparse_dims, nnz=nnz, coalesced=reader.accept("coalesced"))


def _read_dtype(reader: DimParser) -> str | None:
    if reader.accept("unknown"):
        return None
    if reader.token not in dtypes.ALL:
        error = reader.unexpected("a dtype")
        raise DimSyntaxError(error.problem + did_you_mean(reader.token, sorted(dtypes.ALL)), error.position)
    return reader.advance()


def _read_size(reader: DimParser) -> Dim:
    if reader.token == "?":
        raise DimSyntaxError("give this size a name, such as N, in place of '?'", reader.start)
    start = reader.start
    size = reader.expression()
    if isinstance(size, int) and size < 0:
        raise DimSyntaxError(f"a size cannot be {size}; give a dynamic size a name, such as N", start)
    return size


def _read_argument(reader: DimParser) -> Dim:
    reader.expect("(")
    size = _read_size(reader)
    reader.expect(")")
    return size


def _read_list(reader: DimParser, read: Callable[[DimParser], T]) -> list[T] | None:
    reader.expect("[")
    if reader.accept("*"):
        reader.expect("]")
        return None
    items: list[T] = []
    while not reader.accept("]"):
        items.append(read(reader))
        if not reader.accept(",") and reader.token != "]":
            raise reader.unexpected("',' or ']'")
    return items


def _write_type_parameter(printer: Printer, given: Type) -> None:
    printer.print_string(f"<{given.text(mlir=True)}>")


Type.SYNTAX = Syntax(_read_type_parameter, _write_type_parameter)
