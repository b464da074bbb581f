"""Recognising JAX's `//` and `%` of integer scalars by their bodies, whatever their names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

from symshape.importers.mlir.records import Block, Module, Operation, Value
from symshape.ir import Payload
from symshape.ir.dtypes import SIGNED

Term = Any
"""An op's short name and its operands' terms, a constant, or a parameter's position and the dtype it is read as."""

_MAX_OPS = 16
_ARITHMETIC = frozenset({"add", "and", "divide", "remainder", "select", "sign", "subtract"})


def _floor_division(x: Term, y: Term) -> Term:
    quotient = ("divide", x, y)
    rounded_up = ("and", ("NE", ("sign", x), ("sign", y)), ("NE", ("remainder", x, y), 0))
    return ("select", rounded_up, ("subtract", quotient, 1), quotient)


def _floored_remainder(x: Term, y: Term) -> Term:
    divisor = ("select", ("EQ", y, 0), 1, y)
    rest = ("remainder", x, divisor)
    has_wrong_sign = ("and", ("NE", ("LT", rest, 0), ("LT", divisor, 0)), ("NE", rest, 0))
    return ("select", has_wrong_sign, ("add", rest, divisor), rest)


def floored_op(body: Block, module: Module) -> Literal["floor_div", "mod"] | None:
    """Return the `sym` op that a function applies to its last two parameters, where the divisor is not 0."""
    count = len(body.arguments)
    if count < 2 or any(value.type.sizes != () for value in body.arguments):
        return None
    if len(body.yielded) != 1 or (dtype := body.yielded[0].type.dtype) not in SIGNED:
        return None
    parameters = [(position, value.type.dtype) for position, value in enumerate(body.arguments)]
    term = _term_of(body, parameters, module)
    x = (count - 2, dtype)
    y = (count - 1, dtype)
    if term == _floor_division(x, y):
        return "floor_div"
    return "mod" if term == _floored_remainder(x, y) else None


def callee_of(op: Operation, module: Module) -> Block | None:
    function = module.functions.get(str(op.attributes.get("callee"))) if op.name == "func.call" else None
    return function.regions[0] if function and function.regions else None


def _term_of(body: Block, arguments: Sequence[Term], module: Module, *, is_outer: bool = True) -> Term:
    """Give None unless the function only computes one scalar. It may call another that calls none."""
    if len(body.ops) > _MAX_OPS or len(body.yielded) != 1 or len(arguments) != len(body.arguments):
        return None
    terms: dict[Value, Term] = dict(zip(body.arguments, arguments, strict=True))
    for op in body.ops[:-1]:
        if [result.type.sizes for result in op.results] != [()]:
            return None
        operands = [terms.get(operand) for operand in op.operands]
        if is_outer and (callee := callee_of(op, module)):
            term = _term_of(callee, operands, module, is_outer=False)
        elif is_outer and op.name == "stablehlo.convert" and op.operands and op.operands[0] in body.arguments:
            term = (body.arguments.index(op.operands[0]), op.results[0].type.dtype)
        else:
            term = _applied(op, operands)
        if term is None:
            return None
        terms[op.results[0]] = term
    return terms.get(body.yielded[0])


def _applied(op: Operation, operands: Sequence[Term]) -> Term:
    name = op.name.removeprefix("stablehlo.")
    if name == "constant" and isinstance(value := op.attributes.get("value"), Payload) and value.shape == ():
        return value.load().item()
    if name == "convert" and [operand.type for operand in op.operands] == [op.results[0].type]:
        return operands[0]
    if name == "compare":
        return (op.attributes.get("comparison_direction"), *operands)
    return (name, *operands) if name in _ARITHMETIC else None
