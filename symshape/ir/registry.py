"""Declaring an op. The rule's signature is the declaration: the IR class, its syntax and `ops.NAME` follow from it."""

from __future__ import annotations

import inspect
import typing
from collections import ChainMap
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, Concatenate, ParamSpec, TypeVar, overload

from symshape.errors import InputError
from symshape.ir.context import Context
from symshape.ir.declaration import Op, ResultCount
from symshape.ir.parameters import Parameter
from symshape.ir.traits import Traits
from symshape.wording import did_you_mean

P = ParamSpec("P")
R = TypeVar("R")
Rule = Callable[Concatenate[Context, P], R]

BUILT_IN: dict[str, Op[..., Any]] = {}
"""Our own ops, by their names without `sym.`. Our importers and passes mean these."""
_USERS: dict[str, Op[..., Any]] = {}
REGISTRY: Mapping[str, Op[..., Any]] = ChainMap(_USERS, BUILT_IN)
"""The ops that users mean by their names. Their own hide ours, so that a new op of ours breaks no plugin."""
HIDDEN_PREFIX = "sym.builtin."
"""In program text, this leads the name of a built-in op that a user's hides."""


@lru_cache(maxsize=4096)
def is_ours(function: Callable[..., Any]) -> bool:
    """Whether a rule or a translator is part of symshape, and no plugin's."""
    return (getattr(function, "__module__", None) or "").startswith("symshape.")


def op_named(name: str, among: Mapping[str, Op[..., Any]] = REGISTRY) -> Op[..., Any]:
    if name not in among:
        raise InputError(f"there is no op {name!r}{did_you_mean(name, among)}")
    return among[name]


@overload
def op(rule: Rule[P, R], /) -> Op[P, R]: ...
@overload
def op(
    *, name: str | None = None, results: ResultCount | None = None, **traits: Any
) -> Callable[[Rule[P, R]], Op[P, R]]: ...


def op(
    rule: Rule[P, R] | None = None, /, *, name: str | None = None, results: ResultCount | None = None, **traits: Any
) -> Op[P, R] | Callable[[Rule[P, R]], Op[P, R]]:
    """Declare an op by its rule: `def bmm(cx, x, y)`.

    The parameters after `cx` are operands, optional where they default to None, and keyword-only ones are attributes.
    A rule annotated to return `tuple[Tensor, Tensor]` has two results.

    Args:
        name: the op's name, where it is not the rule's.
        results: for a rule that returns a list, its length, from the number of operands and the attributes.
        traits: what else is known of the op, such as `elementwise=True`. `Traits` lists them.
    """

    def declare(rule: Rule[P, R]) -> Op[P, R]:
        declared = read_signature(name or rule.__name__, rule, results, Traits(**traits))
        _register(declared)
        return declared

    return declare if rule is None else declare(rule)


def read_signature(name: str, rule: Rule[P, R], results: ResultCount | None, traits: Traits) -> Op[P, R]:
    signature = inspect.signature(rule, eval_str=True)
    _cx, *parameters = signature.parameters.values()

    def of_kind(kind: object) -> list[Parameter]:
        return [Parameter(given.name, given.annotation, given.default) for given in parameters if given.kind is kind]

    return Op(
        name,
        rule,
        operands=tuple(of_kind(inspect.Parameter.POSITIONAL_OR_KEYWORD)),
        variadic=next(iter(of_kind(inspect.Parameter.VAR_POSITIONAL)), None),
        attributes={parameter.name: parameter for parameter in of_kind(inspect.Parameter.KEYWORD_ONLY)},
        results=results or _count_of(signature.return_annotation),
        traits=traits,
        is_built_in=is_ours(rule),
    )


def _count_of(returned: Any) -> int:
    if typing.get_origin(returned) is tuple:
        return len(typing.get_args(returned))
    return 0 if returned is None else 1


def _register(declared: Op[..., Any]) -> None:
    name = declared.name
    table = BUILT_IN if declared.is_built_in else _USERS
    if name in table and table[name].rule.__module__ != declared.rule.__module__:
        raise InputError(f"the op {name!r} is declared already, in {table[name].rule.__module__}")
    table[name] = declared
    if name in _USERS and name in BUILT_IN:
        BUILT_IN[name].op_class.name = HIDDEN_PREFIX + name
