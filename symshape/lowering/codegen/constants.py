"""Constants as values: small ones and known integers are written out, and the rest are weights."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from symshape.dims import Dim, Expr
from symshape.ir import Payload, Tensor, Type
from symshape.ir.dtypes import BOOL, FLOATS, INTEGERS
from symshape.lowering.codegen.sizes import Scope
from symshape.lowering.codegen.spelling import NUMPY_DTYPES, dtype_code, number_code, quoted
from symshape.lowering.codegen.statements import Line, Value
from symshape.lowering.targets import Target

_MOST_WRITTEN_OUT = 16
_LONGEST_INLINE = 72
_WRITTEN_DTYPES = NUMPY_DTYPES & (FLOATS | INTEGERS | BOOL)


class Constants:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.weights: dict[str, Payload] = {}
        self._names: dict[Payload, str] = {}

    def stored(self, scope: Scope, payload: Payload, name_hint: str) -> Value:
        given = Tensor(payload.dtype, payload.shape)
        is_small = payload.dtype in _WRITTEN_DTYPES and prod(payload.shape) <= _MOST_WRITTEN_OUT
        if payload.dtype == "object":  # only a pickle could hold these in a file
            return self._written(scope, list(map(quoted, payload.load().ravel())), given, name_hint)
        if is_small and (array := payload.available()) is not None:
            numbers, given = array.ravel().tolist(), given.replace(contents=payload.contents())
            value = self._written(scope, [number_code(number, payload.dtype) for number in numbers], given, name_hint)
            value.scalar = None if payload.shape else numbers[0]
            value.elements = None if payload.dtype in FLOATS else tuple(map(int, numbers))
            return value
        if payload not in self._names:
            self._names[payload] = scope.names.new(name_hint)
            self.weights[self._names[payload]] = payload
        return Value(f"weights.{self._names[payload]}", given, given)

    def folded(self, scope: Scope, given: Type, name_hint: str) -> Value:
        """Return the value of a type whose integers are all known."""
        elements = known_integers(scope, given)
        assert elements is not None and isinstance(given, Tensor)
        codes = [number_code(n, given.dtype) if isinstance(n, int) else scope.size(n) for n in elements]
        value = self._written(scope, codes, given, name_hint)
        value.elements = elements
        value.scalar = elements[0] if not given.dims and isinstance(elements[0], int) else None
        return value

    def _written(self, scope: Scope, elements: Sequence[str], given: Tensor, name_hint: str) -> Value:
        listed = f"[{', '.join(elements)}]" if given.dims else elements[0]
        code = f"np.array({listed}, {dtype_code(given.dtype)})"
        code += f".reshape{scope.shape(given.shape)}" if given.rank > 1 else ""
        if len(code) > _LONGEST_INLINE:
            name = scope.names.new(name_hint)
            scope.statements.append(Line((name,), code, str(given), holds_arrays=False))
            code = name
        return Value(f"cupy.asarray({code})" if self.target.on_device else code, given, given, on_host=code)


def known_integers(scope: Scope, given: Type) -> tuple[Dim, ...] | None:
    """Return the contents, if they can be written as integers. Floats are left to the kernels, which round them."""
    if not isinstance(given, Tensor) or given.contents is None or given.dims is None:
        return None
    if given.dtype not in _WRITTEN_DTYPES - FLOATS or not all(isinstance(size, int) for size in given.dims):
        return None
    integers = tuple(element for element in given.contents if isinstance(element, int | Expr))
    return integers if len(integers) == len(given.contents) and scope.is_computable(*integers) else None
