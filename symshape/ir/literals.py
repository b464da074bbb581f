"""Ops' attributes as properties: plain Python values in one kind of attribute, and arrays that load on demand."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from xdsl.dialects import builtin
from xdsl.ir import Attribute, Data

from symshape.dims import Dim, Expr
from symshape.errors import InputError
from symshape.ir import dtypes
from symshape.ir.contents import Pattern, pattern_in
from symshape.ir.operation import Syntax
from symshape.ir.xdsl_private import set_frozen
from symshape.limits import MAX_CONTENTS

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer

_MOST_TRACKED = dict.fromkeys(dtypes.FLOATS, 16) | dict.fromkeys(dtypes.COMPLEX | dtypes.STRINGS, -1)
"""Floats that decide shapes, such as scales, are few. Longer ones are weights, which inference leaves unread."""
_MAX_INDICES = 2**20
"""A constant of indices, such as a buffer of positions, is read for its pattern if it is no longer than this."""


class Payload:
    """A constant's elements. Its dtype and shape are known without reading them."""

    def __init__(self, dtype: str, shape: Sequence[int], load: Callable[[], NDArray[Any]]) -> None:
        self.dtype = dtype
        self.shape = tuple(shape)
        self.load = load
        """Returns the array, or raises an InputError that says why it is not to be had."""
        count = prod(self.shape)
        self.is_tracked = count <= _MOST_TRACKED.get(dtype, MAX_CONTENTS)
        """Whether its elements are few enough for inference to read."""
        self._may_have_pattern = MAX_CONTENTS < count <= _MAX_INDICES and dtype in dtypes.INDICES

    @classmethod
    def of(cls, value: ArrayLike, dtype: str | None = None) -> Payload:
        array = np.array(value, dtype and dtypes.numpy_dtype(dtype))
        array = array.astype(object) if array.dtype.kind in "SU" else array
        if array.dtype.name not in dtypes.ALL:
            raise InputError(f"a constant cannot have the dtype {array.dtype}")
        return cls(array.dtype.name, array.shape, lambda: array)

    def contents(self) -> list[Any] | None:
        """Return the elements if they are tracked, and at hand."""
        if not self.is_tracked:
            return None
        try:
            elements = self.load().ravel().tolist()
        except InputError:
            return None
        return list(map(float if self.dtype in dtypes.FLOATS else int, elements))

    @property
    def pattern(self) -> Pattern | None:
        """What inference keeps of indices that are too many to track."""
        return self._pattern if self._may_have_pattern else None

    @cached_property
    def _pattern(self) -> Pattern | None:
        array = self.available()
        return None if array is None else pattern_in(array)

    @property
    def likeness(self) -> Hashable:
        """All that a rule may know of it. Weights of one dtype, shape and pattern are alike."""
        return self if self.is_tracked else (Payload, self.dtype, self.shape, self.pattern)

    def same_as(self, other: Payload) -> bool:
        if self is other or (self.dtype, self.shape) != (other.dtype, other.shape):
            return self is other
        mine = self.available()
        theirs = other.available()
        if mine is None or theirs is None:  # `cse` must not merge weights that are merely both missing
            return False
        return mine.tolist() == theirs.tolist() if self.dtype == "object" else mine.tobytes() == theirs.tobytes()

    def available(self) -> NDArray[Any] | None:
        try:
            return self.load()
        except InputError:
            return None


class Literal(Data[Any]):
    """None, a bool, a number, a string, a dim, a type, a payload, or a tuple of these."""

    name = "sym.literal"
    SYNTAX: ClassVar[Syntax]

    def __init__(self, data: Any) -> None:
        set_frozen(self, "data", data)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Literal):
            return False
        if isinstance(self.data, Payload) and isinstance(other.data, Payload):
            return self.data.same_as(other.data)
        return bool(self.data == other.data) and repr(self.data) == repr(other.data)  # 0.0 is not -0.0

    def __hash__(self) -> int:
        return hash(self.data.shape if isinstance(self.data, Payload) else self.data)

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Any:
        with parser.in_angle_brackets():
            return cls.SYNTAX.read(parser, cls)

    def print_parameter(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            self.SYNTAX.write(printer, self.data)


_FROZEN = frozenset({int, bool, float, str})


def freeze(value: Any) -> Any:
    """Return an attribute in the hashable form that a Literal holds."""
    if type(value) in _FROZEN:
        return value
    if isinstance(value, list | tuple | range):
        return tuple(map(freeze, value))
    if isinstance(value, np.ndarray):
        return Payload.of(value)
    return value.item() if isinstance(value, np.generic) else value


def value_of(attribute: Attribute) -> Any:
    """Read a property. Passes may also write them as xDSL's builtin attributes."""
    if type(attribute) is Literal:
        return attribute.data
    match attribute:
        case builtin.StringAttr() | builtin.IntAttr():
            return attribute.data
        case builtin.IntegerAttr():
            return bool(attribute.value.data) if attribute.type == builtin.i1 else attribute.value.data
        case builtin.FloatAttr():
            return attribute.value.data
        case builtin.ArrayAttr():
            return tuple(map(value_of, attribute.data))
        case builtin.DenseArrayBase():
            return tuple(attribute.get_values())
    return attribute


def fingerprint(attribute: Attribute) -> Hashable:
    """Return all that a rule may know of a property."""
    value: Hashable = attribute.data if type(attribute) is Literal else value_of(attribute)
    return value.likeness if type(value) is Payload else value


def map_dims(function: Callable[[Expr], Dim], value: Any) -> Any:
    """Return an attribute with the function applied to each symbolic dim in it."""
    if isinstance(value, tuple):
        return tuple(map_dims(function, item) for item in value)
    return function(value) if isinstance(value, Expr) else value


def has_dims(value: Any) -> bool:
    if isinstance(value, tuple):
        return not _FROZEN.issuperset(map(type, value)) and any(map(has_dims, value))
    return isinstance(value, Expr)
