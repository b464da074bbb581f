"""Builtin types, read as what they declare: a dtype, a rank and some static dims. A scalar has rank 0."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from xdsl.dialects import builtin
from xdsl.ir import Attribute, BlockArgument, Operation

from symshape.constraints.symbols import identifier
from symshape.dims import Dim, Symbol, symbols_of
from symshape.ir import Context, Tensor, Type, dtypes
from symshape.ir.literals import value_of
from symshape.ir.types import UNKNOWN

INPUT_TYPE = "sym.type"
"""The attribute of a `func.func`'s argument that names its dynamic dims."""

_FLOATS = {
    "f16": "float16", "bf16": "bfloat16", "f32": "float32", "f64": "float64", "f8E4M3FN": "float8_e4m3fn",
    "f8E4M3FNUZ": "float8_e4m3fnuz", "f8E5M2": "float8_e5m2", "f8E5M2FNUZ": "float8_e5m2fnuz",
    "f8E8M0FNU": "float8_e8m0fnu", "f6E2M3FN": "float6_e2m3fn", "f6E3M2FN": "float6_e3m2fn",
    "f4E2M1FN": "float4_e2m1fn",
}  # fmt: skip
_COMPLEX = {"f32": "complex64", "f64": "complex128"}


class Declared(NamedTuple):
    dtype: str | None
    sizes: tuple[int | None, ...] | None
    """None for a dynamic dim, or for all dims where the type is unranked."""

    def filled(self, dynamic: Callable[[int], Dim]) -> Tensor:
        """Return the tensor that has `dynamic(axis)` for each dynamic dim."""
        if self.sizes is None:
            return Tensor(self.dtype)
        return Tensor(self.dtype, [dynamic(axis) if size is None else size for axis, size in enumerate(self.sizes)])


def dtype_of(element: Attribute) -> str | None:
    match element:
        case builtin.IndexType():
            return "int64"
        case builtin.IntegerType():
            unsigned = element.signedness.data is builtin.Signedness.UNSIGNED
            name = "bool" if element.bitwidth == 1 else f"{'uint' if unsigned else 'int'}{element.bitwidth}"
            return name if name in dtypes.ALL else None
        case builtin.ComplexType():
            return _COMPLEX.get(element.element_type.name)
    return _FLOATS.get(element.name)


def declared_by(given: Attribute) -> Declared | None:
    """Read a builtin tensor, memref or scalar type. Any other type gives None."""
    if isinstance(given, builtin.TensorType | builtin.MemRefType):
        sizes = tuple(None if size == builtin.DYNAMIC_INDEX else size for size in given.get_shape())
        return Declared(dtype_of(given.element_type), sizes)
    if isinstance(given, builtin.UnrankedTensorType | builtin.UnrankedMemRefType):
        return Declared(dtype_of(given.element_type), None)
    dtype = dtype_of(given)
    return Declared(dtype, ()) if dtype or isinstance(given, builtin.IntegerType) else None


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
