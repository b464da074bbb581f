"""Builtin types, read as what they declare: a dtype, a rank and some static dims. A scalar has rank 0."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from xdsl.ir import Attribute, BlockArgument, Operation

from symshape.constraints.symbols import identifier
from symshape.dims import Dim, Symbol, symbols_of
from symshape.ir import Context, Tensor, Type
from symshape.ir.declared import declared_by
from symshape.ir.literals import value_of
from symshape.ir.types import UNKNOWN

INPUT_TYPE = "sym.type"
"""The attribute of a `func.func`'s argument that names its dynamic dims."""


def input_types(names: Sequence[str], arguments: Sequence[BlockArgument]) -> tuple[list[Type], set[str]]:
    """Return the inputs' types, and the symbols made up for dims that nothing names: `x_1` for axis 1 of `%x`."""
    written = [argument.type if isinstance(argument.type, Type) else _annotation(argument) for argument in arguments]
    taken = {symbol.name for given in written for symbol in symbols_of(given.all_dims())}
    made_up: set[str] = set()

    def dynamic(name: str, named: Type, axis: int) -> Dim:
        if isinstance(named, Tensor) and axis < len(named.dims or ()):
            return named.shape[axis]
        made_up.add(symbol := identifier(f"{name}_{axis}", taken | made_up))
        return Symbol(symbol)

    def type_of(name: str, argument: BlockArgument, named: Type) -> Type:
        if isinstance(argument.type, Type):
            return named
        declared = declared_by(argument.type)
        return UNKNOWN if declared is None else declared.filled(partial(dynamic, name, named))

    return list(map(type_of, names, arguments, written)), made_up


def _annotation(argument: BlockArgument) -> Type:
    function = argument.block.parent_op()
    attributes = attribute_of(function, "arg_attrs", ()) if function else ()
    named = attributes[argument.index].data.get(INPUT_TYPE) if argument.index < len(attributes) else None
    return named if isinstance(named, Tensor) else UNKNOWN


def conform(cx: Context, found: Type, given: Attribute, why: str) -> Type:
    """Join what a rule found with what the value's type declares. A static dim there is a demand.

    `why` is the reason to give for the dims that neither of them knows.
    """
    declared = declared_by(given)
    if declared is None or not isinstance(found, Tensor):
        return found
    dtype = declared.dtype or found.dtype
    if found.dims is None:
        return declared._replace(dtype=dtype).filled(lambda _axis: cx.unknown(why))
    dims = found.dims
    if declared.sizes is not None:
        pairs = zip(cx.shape(found, len(declared.sizes), "by its type, the value"), declared.sizes, strict=True)
        dims = tuple(dim if size is None else cx.equal(dim, size, "inferred and declared sizes") for dim, size in pairs)
    return found.replace(dims=dims) if dtype == found.dtype else Tensor(dtype, dims)


def as_declared(cx: Context, given: Attribute, why: str) -> Type:
    """Return the type of a result of which only its declaration is known."""
    return conform(cx, UNKNOWN, given, why)


def attribute_of(op: Operation, name: str, default: Any = None) -> Any:
    """Return an op's attribute or property as a Python value."""
    attribute = op.get_attr_or_prop(name)
    return default if attribute is None else value_of(attribute)
