"""Constants as values: small ones and known integers are written out, and the rest are weights."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from symshape.dims import Dim, Expr
from symshape.ir import Payload, Tensor, Type
from symshape.ir.dtypes import BOOL, FLOATS, INTEGERS
from symshape.lowering.codegen.code import Code, Part, call, fill, listed, variable
from symshape.lowering.codegen.sizes import Sizes
from symshape.lowering.codegen.spelling import dtype_code, number_code, quoted
from symshape.lowering.codegen.statements import Line
from symshape.lowering.codegen.values import Value, made_on_host
from symshape.lowering.codegen.writer import BlockWriter
from symshape.lowering.targets import NUMPY_DTYPES, Target

_MOST_WRITTEN_OUT = 16
_LONGEST_INLINE = 72
_WRITTEN_DTYPES = NUMPY_DTYPES & (FLOATS | INTEGERS | BOOL)


class Constants:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.weights: dict[str, Payload] = {}
        self._names: dict[Payload, str] = {}

    def stored(self, writer: BlockWriter, payload: Payload, name_hint: str) -> Value:
        given = Tensor(payload.dtype, payload.shape)
        is_small = payload.dtype in _WRITTEN_DTYPES and prod(payload.shape) <= _MOST_WRITTEN_OUT
        if payload.dtype == "object":  # only a pickle could hold these in a file
            return self._written(writer, list(map(quoted, payload.load().ravel())), given, name_hint)
        if is_small and (array := payload.available()) is not None:
            numbers = array.ravel().tolist()
            codes = [number_code(number, payload.dtype) for number in numbers]
            value = self._written(writer, codes, given.replace(contents=payload.contents()), name_hint)
            value.scalar = None if payload.shape else numbers[0]
            value.elements = None if payload.dtype in FLOATS else tuple(map(int, numbers))
            return value
        if payload not in self._names:
            self._names[payload] = writer.new_name(name_hint)
        name = self._names[payload]
        self.weights[name] = payload
        return Value(Code(f"weights.{name}", weights=(name,)), given, given)

    def folded(self, writer: BlockWriter, given: Type, name_hint: str) -> Value:
        """Return the value of a type whose integers are all known."""
        elements = known_integers(writer.sizes, given)
        assert elements is not None and isinstance(given, Tensor)
        codes = [number_code(n, given.dtype) if isinstance(n, int) else writer.sizes.size(n) for n in elements]
        value = self._written(writer, codes, given, name_hint)
        value.elements = elements
        if not given.dims and isinstance(elements[0], int):
            value.scalar = elements[0]
        return value

    def _written(self, writer: BlockWriter, elements: Sequence[Part], given: Tensor, name_hint: str) -> Value:
        code = call("np.array", fill("[{}]" if given.dims else "{}", listed(elements)), dtype_code(given.dtype))
        if given.rank > 1:
            code = fill("{}.reshape{}", code, writer.sizes.shape(given.shape))
        if len(code.text) > _LONGEST_INLINE:
            name = writer.new_name(name_hint)
            writer.add(Line((name,), code, str(given), holds_arrays=False))
            code = variable(name)
        return made_on_host(code, given, self.target)


def known_integers(sizes: Sizes, given: Type) -> tuple[Dim, ...] | None:
    """Return the contents, if they can be written as integers. Floats are left to the kernels, which round them."""
    if not isinstance(given, Tensor) or given.contents is None or given.dims is None:
        return None
    if given.dtype not in _WRITTEN_DTYPES - FLOATS or not all(isinstance(size, int) for size in given.dims):
        return None
    integers = tuple(element for element in given.contents if isinstance(element, int | Expr))
    return integers if len(integers) == len(given.contents) and sizes.is_computable(*integers) else None
