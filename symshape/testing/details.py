"""What a type knows that its text leaves out, and a consumer of the model would notice."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from symshape.dims import Dim, Expr, parse, show
from symshape.errors import InputError
from symshape.ir import OptionalType, SequenceType, Tensor, Type
from symshape.ir.dtypes import BOOL, INTEGERS
from symshape.ir.syntax.types import parse_type
from symshape.ir.types import Cases

T = TypeVar("T", bound=Type)


def with_details(found: T) -> T:
    """Return the part of a type that its text and its details say."""
    written: Any = found.as_written()
    if isinstance(found, OptionalType):
        written = OptionalType(with_details(found.element), found.present)
    elif isinstance(found, SequenceType) and found.items:
        written = written.replace(items=[item.as_written() for item in found.items])
    elif isinstance(found, SequenceType) and None in (found.dims or ()):
        written = written.replace(totals=found.totals, chunk=found.chunk)
    elif isinstance(found, Tensor) and found.dims is None and found.cases:
        condition, then, otherwise = found.cases
        written = written.replace(cases=Cases(condition, with_details(then), with_details(otherwise)))
    elif isinstance(found, Tensor) and found.contents and found.dtype in INTEGERS | BOOL:
        written = written.replace(contents=[part if isinstance(part, int | Expr) else None for part in found.contents])
    return written  # type: ignore[no-any-return]


def details_of(found: Type) -> dict[str, Any]:
    """Return, as JSON, the details of a type that `with_details` gave."""
    details: dict[str, Any] = {}
    if isinstance(found, OptionalType):
        details = {"present": _size_text(found.present)} | details_of(found.element)
    elif isinstance(found, SequenceType):
        details["items"] = found.items and list(map(str, found.items))
        details["totals"] = found.totals and list(map(_size_text, found.totals))
        details["chunk"] = _size_text(found.chunk)
    elif isinstance(found, Tensor) and found.cases:
        details["if"] = show(found.cases.condition)
        details["then"] = {"type": str(found.cases.then)} | details_of(found.cases.then)
        details["else"] = {"type": str(found.cases.otherwise)} | details_of(found.cases.otherwise)
    elif isinstance(found, Tensor):
        details["elements"] = found.contents and list(map(_size_text, found.contents))
    return {key: detail for key, detail in details.items() if detail}


def _size_text(size: Any) -> str | None:
    return None if size is None else show(size)


def read_details(written: Type, details: Any) -> Type:
    """Return a type that was read from its text, with what `details_of` gave."""
    if not isinstance(details, dict):
        raise InputError(f"the details of a {written} must be an object")
    if isinstance(written, OptionalType):
        return OptionalType(read_details(written.element, details), _size(details.get("present")))
    if isinstance(written, SequenceType):
        items = _each(_tensor, details.get("items"))
        totals = _each(_size, details.get("totals"))
        return written.replace(items=items, totals=totals, chunk=_size(details.get("chunk")))
    if isinstance(written, Tensor) and "if" in details:
        condition = parse(_text(details["if"]))
        return written.replace(cases=Cases(condition, _case(details.get("then")), _case(details.get("else"))))
    if isinstance(written, Tensor):
        return written.replace(contents=_each(_size, details.get("elements")))
    return written


def _text(given: Any) -> str:
    if not isinstance(given, str):
        raise InputError(f"a size or a type must be a string, not {given!r:.80}")
    return given


def _size(given: Any) -> Dim | None:
    return None if given is None else parse(_text(given))


def _tensor(given: Any) -> Tensor:
    found = parse_type(_text(given))
    if not isinstance(found, Tensor):
        raise InputError(f"{found} is no tensor")
    return found


def _case(given: Any) -> Any:
    if not isinstance(given, dict):
        raise InputError(f"a case must be an object, not {given!r:.80}")
    return read_details(_tensor(given.get("type")), given)


def _each(read: Callable[[Any], Any], given: Any) -> Iterable[Any] | None:
    if given is not None and not isinstance(given, list):
        raise InputError(f"{given!r:.80} must be a list")
    return None if given is None else list(map(read, given))
