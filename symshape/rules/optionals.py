"""Ops on values that may be missing. Those that read one also take a plain value, which is always there."""

from symshape.ir import Context, OptionalType, Tensor, Type, UnresolvedError, op
from symshape.ir.types import UNKNOWN


@op(sparse=True, pure=True)
def optional_of(cx: Context, x: Type | None = None, *, element: Type | None = None) -> OptionalType:
    """An optional that holds the operand. Without one it is missing, and `element` says what it would hold."""
    cx.check(not isinstance(x, OptionalType), "an optional cannot hold another")
    return OptionalType(element or UNKNOWN, 0) if x is None else OptionalType(x, 1)


@op(sparse=True, pure=True)
def optional_has_element(cx: Context, x: Type) -> Tensor:
    """Whether the value is there."""
    return Tensor("bool", (), [x.present if isinstance(x, OptionalType) else None if x is UNKNOWN else 1])


@op(sparse=True)
def optional_get_element(cx: Context, x: Type) -> Type:
    """The value, which must be there."""
    if not isinstance(x, OptionalType):
        return x
    if x.present is None:
        cx.unchecked("the optional must hold a value, and it is not known when it does")
    else:
        cx.require(x.present, "the optional must hold a value")
    if x.element is UNKNOWN:
        raise UnresolvedError("the optional's type is unknown")
    return x.element
