"""Calling a declared op's rule: checking what it is given, and noting the demands that it could not make."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from symshape.constraints.claims import read_expression
from symshape.dims import Dim, Expr, substitute
from symshape.errors import InputError, SymshapeError
from symshape.inference.walk.context import RuleContext
from symshape.inference.walk.state import WalkState
from symshape.inference.walk.user_rules import results_of
from symshape.ir import InvalidOpError, Op, SymOp, Tensor, Type, UnresolvedError
from symshape.ir.literals import has_dims, map_dims
from symshape.ir.types import UNKNOWN, UNKNOWN_RANK
from symshape.rules.support.ranges import with_ranges


def call_rule(state: WalkState, op: SymOp, cx: RuleContext, operands: Sequence[Type]) -> Sequence[Type]:
    attributes = op.checked_attributes()
    declaration = op.declaration
    arguments = op.with_gaps(operands)
    _check_operands(declaration, arguments)
    for name, value in attributes.items():
        if type(value) is not int and has_dims(value):
            attributes[name] = map_dims(partial(_own_dim, state), value)
    try:
        results = results_of(declaration.rule, declaration.rule(cx, *arguments, **attributes))
    except SymshapeError:
        raise
    except (ArithmeticError, LookupError, ValueError) as error:
        if cx.failed:  # the rule went on after a contradiction, and tripped over it
            raise InvalidOpError(str(error)) from None
        raise InputError(f"its operands or attributes are malformed ({type(error).__name__}: {error})") from error
    if not (declaration.traits.pure or cx.failed) and (why := cx.lost_why or _rank_in_doubt(declaration, arguments)):
        cx.unchecked(why)
    return with_ranges(cx, declaration, arguments, attributes, results)


def _check_operands(declaration: Op[..., Any], arguments: Sequence[Type | None]) -> None:
    for position, given in enumerate(arguments):
        if given is None:
            continue
        parameter = declaration.parameter_at(position)
        if parameter is None or not (parameter.annotation is type(given) or parameter.accepts(given)):
            if given is UNKNOWN:
                raise UnresolvedError("an operand's type is unknown")
            raise InvalidOpError(f"{declaration.name} does not take a {given} as operand {position + 1}")
        if type(given) is Tensor and given.layout != "dense" and not declaration.traits.sparse:
            layout = given.layout.upper()
            raise InvalidOpError(f"{declaration.name} does not take a {layout} tensor: convert it with to_dense")


def _own_dim(state: WalkState, dim: Expr) -> Dim:
    """Read a dim in an attribute as the current function's."""
    arguments = state.frame.arguments
    read_expression(dim).check_symbols(state.symbols if arguments is None else arguments)
    return state.facts.simplify(substitute(dim, arguments or {}))


def _rank_in_doubt(declaration: Op[..., Any], arguments: Sequence[Type | None]) -> str | None:
    """A rule passes over what it would demand of an operand of unknown rank."""
    if None not in [given.dims for given in arguments if type(given) is Tensor]:
        return None
    unread = declaration.positions_of(declaration.traits.shape_only, len(arguments))
    shapes = [given.dims for at, given in enumerate(arguments) if isinstance(given, Tensor) and at not in unread]
    if declaration.traits.elementwise:  # single elements broadcast with anything
        shapes = [shape for shape in shapes if shape is None or any(size != 1 for size in shape)]
        return UNKNOWN_RANK if len(shapes) > 1 and None in shapes else None
    return UNKNOWN_RANK if None in shapes else None
