"""Finding the rule for an op of another dialect, and holding its results to their declared types."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from xdsl.ir import Operation

from symshape.errors import InputError, SymshapeError
from symshape.inference.control_flow.user_regions import infer_region, skips_tensors
from symshape.inference.dialects.declared import as_declared, conform
from symshape.inference.dialects.expansions import Expansions, infer_expanded
from symshape.inference.walk.context import RuleContext
from symshape.inference.walk.user_rules import results_of
from symshape.inference.walk.walker import HANDLERS, Walker
from symshape.ir import Type, UnresolvedError
from symshape.ir.dialect import USER_OPS
from symshape.ir.provenance import full_name
from symshape.wording import counted

RuleT = TypeVar("RuleT", bound=Callable[..., Any])

_USERS_OPS: set[str] = set()


def has_own_rule(name: str) -> bool:
    """Whether `rule_for` has given this op a rule."""
    return name in _USERS_OPS and name in HANDLERS


def rule_for(*op_classes: type[Operation] | str) -> Callable[[RuleT], RuleT]:
    """Give ops of any dialect a rule: `def rule(cx, op, *operand_types)` returns a Tensor for each result.

    An op is given by its class or its full name. A result's dtype may be None, which takes the declared one.
    """

    def register(rule: RuleT) -> RuleT:
        for op_class in op_classes:
            name = op_class if isinstance(op_class, str) else getattr(op_class, "name", None)
            if not isinstance(name, str) or name.startswith("sym."):
                raise InputError(f"rule_for takes another dialect's op class or op name, not {op_class!r}")
            HANDLERS[name] = partial(_infer_by_users_rule, rule)
            _USERS_OPS.add(name)
            if not isinstance(op_class, str):
                USER_OPS[name] = op_class
        return rule

    return register


def infer_foreign(
    expansions: Expansions, walker: Walker, op: Operation, cx: RuleContext, operands: list[Type]
) -> Sequence[Type]:
    """Infer an op that had no handler under its class's name."""
    name = full_name(op)
    if handler := HANDLERS.get(name):
        return handler(walker, op, cx, operands)
    results = infer_expanded(walker, op, cx, expansions)
    if results is None:
        return _give_up(op, cx, f"there is no rule for {name}")
    cx.is_cacheable = False
    return results


def _infer_by_users_rule(
    rule: Callable[..., Any], walker: Walker, op: Operation, cx: RuleContext, operands: list[Type]
) -> Sequence[Type]:
    cx.region_inference = partial(infer_region, walker, cx)
    try:
        results = results_of(rule, rule(cx, op, *operands))
    except UnresolvedError as error:
        return _give_up(op, cx, str(error))
    except SymshapeError:
        raise
    except (ArithmeticError, AttributeError, LookupError, StopIteration, TypeError, ValueError) as error:
        # Inference does not verify the module, so a rule may be the first to see a malformed op.
        raise InputError(f"its rule cannot read it ({type(error).__name__}: {error})") from error
    if len(results) != len(op.results):
        raise InputError(f"it gives {counted(len(results), 'result')}, not {len(op.results)}")
    if skips_tensors(walker, op):
        cx.unchecked("its rule does not infer its regions")
    why = "an operand's rank is unknown"
    if cx.lost_why and not op.regions:
        cx.unchecked(cx.lost_why)
    return [conform(cx, found, result.type, why) for found, result in zip(results, op.results, strict=True)]


def _give_up(op: Operation, cx: RuleContext, why: str) -> list[Type]:
    cx.give_up(None, why)
    cx.unchecked(why)
    return [as_declared(cx, result.type, why) for result in op.results]
