"""Recognising GELU in the five ops that exporters spell it with. Its kernel makes one pass where they make three."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import permutations

from symshape.ir import BUILT_IN
from symshape.lowering.codegen.values import Value


def gelu_operand(result: Value) -> Value | None:
    """Return `x` if the result is `0.5 * x * (1 + erf(x / sqrt(2)))`, in any order."""
    for single, product in permutations(_operands(result, "mul"), 2):
        for half, x, gate in permutations([single, *_operands(product, "mul")], 3):
            if x.dtype in ("float32", "float64") and _is(half, 0.5) and _is_gate(gate, x):
                return x
    return None


def _is_gate(gate: Value, x: Value) -> bool:
    terms = [term for one, term in permutations(_operands(gate, "add"), 2) if _is(one, 1)]
    return any(_is_scaled(scaled, x) for term in terms for scaled in _operands(term, "erf"))


def _is_scaled(scaled: Value, x: Value) -> bool:
    if quotient := _operands(scaled, "div"):
        return quotient[0].code == x.code and _is(quotient[1], math.sqrt(2))
    return any(a.code == x.code and _is(b, math.sqrt(0.5)) for a, b in permutations(_operands(scaled, "mul"), 2))


def _operands(value: Value, name: str) -> Sequence[Value]:
    """Return what this built-in op made the value of, or nothing if another op made it."""
    return value.origin.operands if value.origin and value.origin.op is BUILT_IN[name] else ()


def _is(value: Value, number: float) -> bool:
    tolerance = 1e-7 if value.dtype == "float32" else 1e-15
    return value.scalar is not None and math.isclose(value.scalar, number, rel_tol=tolerance)
