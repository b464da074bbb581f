"""Declaring an op. The rule's signature is the declaration: the IR class, its syntax and `ops.NAME` follow from it."""

from __future__ import annotations

import inspect
import re
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Concatenate, Generic, ParamSpec, Self, TypeVar, overload

from xdsl import irdl
from xdsl.ir import SSAValue
from xdsl.utils.exceptions import VerifyException

from symshape.errors import InputError, counted, did_you_mean
from symshape.ir.context import Context
from symshape.ir.literals import value_of
from symshape.ir.types import Type
from symshape.ir.xdsl_private import operands_of

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")
KernelT = TypeVar("KernelT", bound=Callable[..., Any])
ResultCount = Callable[[int, Mapping[str, Any]], int]

REQUIRED = inspect.Parameter.empty
SKIPPED = "skipped"
"""The property that lists the optional operands left out before the last one given."""

REGISTRY: dict[str, Op[..., Any]] = {}
"""Every declared op, by its name without `sym.`."""


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: Any
    default: Any
    accepts: Callable[[Any], bool]


@dataclass(eq=False)
class Op(Generic[P, R]):
    """An op's declaration. Calling it runs its rule, so that one rule can build on another."""

    name: str
    rule: Callable[Concatenate[Context, P], R]
    operands: tuple[Parameter, ...]
    variadic: Parameter | None
    settings: Mapping[str, Parameter]
    results: int | ResultCount
    keeps_dtype: bool
    sparse: bool
    random: bool
    op_class: type[SymOp] = field(init=False)
    kernels: dict[str, Callable[..., Any]] = field(default_factory=dict)

    def __call__(self, cx: Context, /, *operands: P.args, **settings: P.kwargs) -> R:
        return self.rule(cx, *operands, **settings)

    def kernel(self, *targets: str) -> Callable[[KernelT], KernelT]:
        """Register the decorated function as this op's kernel for these targets, or for NumPy."""

        def register(function: KernelT) -> KernelT:
            self.kernels.update(dict.fromkeys(targets or ("numpy",), function))
            return function

        return register

    def result_count(self, operands: int, settings: Mapping[str, Any]) -> int:
        if isinstance(self.results, int):
            return self.results
        self.check_settings(settings)
        return self.results(operands, self.with_defaults(settings))

    def with_defaults(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        return {name: settings.get(name, parameter.default) for name, parameter in self.settings.items()}

    def check_settings(self, settings: Mapping[str, Any]) -> None:
        for name, value in settings.items():
            if (parameter := self.settings.get(name)) is None:
                hint = did_you_mean(name, [*self.settings, *(operand.name for operand in self.operands)])
                listed = f"; it has {', '.join(self.settings) or 'none'}"
                raise InputError(f"{self.name} has no attribute {name!r}{hint or listed}")
            if not parameter.accepts(value):
                expected = _in_words(parameter.annotation)
                raise InputError(f"{self.name}'s {name} must be {expected}, not {value!r:.80}")
        for name, parameter in self.settings.items():
            if parameter.default is REQUIRED and name not in settings:
                raise InputError(f"{self.name} needs the attribute {name!r}")

    def check_operands(self, operands: Sequence[object | None]) -> None:
        """Check the operands' number, where None stands for one that is left out."""
        if len(operands) > len(self.operands) and self.variadic is None:
            hint = f"; give {', '.join(self.settings)} by name" if self.settings else ""
            names = ", ".join(parameter.name for parameter in self.operands)
            raise InputError(f"{self.name} takes the operands ({names}), but is given {len(operands)}{hint}")
        for position, parameter in enumerate(self.operands):
            if parameter.default is REQUIRED and (position >= len(operands) or operands[position] is None):
                raise InputError(f"{self.name} needs its operand {parameter.name!r}")
        if self.variadic and any(operand is None for operand in operands[len(self.operands) :]):
            raise InputError(f"{self.name} has a gap in its list of operands")


class SymOp(irdl.IRDLOperation):
    """The base of every declared op's class."""

    declaration: ClassVar[Op[..., Any]]
    traits = irdl.traits_def()
    __hash__ = object.__hash__  # what xDSL's methods do, at C speed
    __eq__ = object.__eq__

    @property
    def settings(self) -> dict[str, Any]:
        """The attributes that were given, as Python values."""
        return {name: value_of(attribute) for name, attribute in self.properties.items() if name != SKIPPED}

    @property
    def arguments(self) -> list[SSAValue | None]:
        """The operands by position in the rule, with None for each optional one that is left out."""
        return self.with_gaps(operands_of(self))

    def with_gaps(self, per_operand: Sequence[T]) -> list[T | None]:
        spread: list[T | None] = list(per_operand)
        if SKIPPED in self.properties:
            for position in value_of(self.properties[SKIPPED]):
                spread.insert(position, None)
        return spread

    def verify_(self) -> None:
        try:
            self.check()
        except InputError as error:
            raise VerifyException(str(error)) from None

    def check(self) -> dict[str, Any]:
        """Check what does not depend on types: the attributes, and the numbers of operands and results.

        Returns the settings.
        """
        if SKIPPED in self.properties and not _lists_positions(value_of(self.properties[SKIPPED])):
            raise InputError(f"{SKIPPED} must list operands' positions")
        declaration, settings, operands = self.declaration, self.settings, operands_of(self)
        declaration.check_operands(self.with_gaps(operands))
        declaration.check_settings(settings)
        if len(self.results) != (count := declaration.result_count(len(operands), settings)):
            raise InputError(f"{declaration.name} has {counted(count, 'result')}, not {len(self.results)}")
        return settings

    @classmethod
    @cache
    def get_irdl_definition(cls) -> irdl.OpDef:
        """Built on first use: few programs need it, and IRDL's decorator would slow every import."""
        anything = irdl.AnyAttr()
        return irdl.OpDef(
            cls.name,
            operands=[("inputs", irdl.VarOperandDef(anything))],
            results=[("outputs", irdl.VarResultDef(anything))],
            properties={name: irdl.OptPropertyDef(anything) for name in (*cls.declaration.settings, SKIPPED)},
        )

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        from symshape.ir.op_syntax import read_declared_op

        return read_declared_op(parser, cls)

    def print(self, printer: Printer) -> None:
        from symshape.ir.op_syntax import write_declared_op

        write_declared_op(printer, self)


Rule = Callable[Concatenate[Context, P], R]


@overload
def op(rule: Rule[P, R], /) -> Op[P, R]: ...
@overload
def op(
    *,
    name: str | None = None,
    results: ResultCount | None = None,
    keeps_dtype: bool = False,
    sparse: bool = False,
    random: bool = False,
) -> Callable[[Rule[P, R]], Op[P, R]]: ...
def op(
    rule: Rule[P, R] | None = None,
    /,
    *,
    name: str | None = None,
    results: ResultCount | None = None,
    keeps_dtype: bool = False,
    sparse: bool = False,
    random: bool = False,
) -> Op[P, R] | Callable[[Rule[P, R]], Op[P, R]]:
    """Declare an op by its rule: `def bmm(cx, x, y)`.

    The parameters after `cx` are operands, optional where they default to None, and keyword-only ones are attributes.
    A rule annotated to return `tuple[Tensor, Tensor]` has two results.

    Args:
        name: the op's name, where it is not the rule's.
        results: for a rule that returns a list, its length, from the number of operands and the attributes.
        keeps_dtype: every result has the first operand's dtype, which is then known even where the rule gives up.
        sparse: the rule takes sparse operands too, and checks their layouts itself.
        random: the results differ from run to run.
    """

    def declare(rule: Rule[P, R]) -> Op[P, R]:
        op_name = name or rule.__name__
        if op_name in REGISTRY and REGISTRY[op_name].rule.__module__ != rule.__module__:
            raise InputError(f"the op {op_name!r} is declared already, in {REGISTRY[op_name].rule.__module__}")
        signature = inspect.signature(rule, eval_str=True)
        by_kind: dict[Any, list[Parameter]] = {}
        for given in list(signature.parameters.values())[1:]:
            parameter = Parameter(given.name, given.annotation, given.default, _acceptor(given.annotation))
            by_kind.setdefault(given.kind, []).append(parameter)
        returned = signature.return_annotation
        fixed_results = len(typing.get_args(returned)) if typing.get_origin(returned) is tuple else 1
        declared = REGISTRY[op_name] = Op(
            op_name,
            rule,
            operands=tuple(by_kind.get(inspect.Parameter.POSITIONAL_OR_KEYWORD, ())),
            variadic=next(iter(by_kind.get(inspect.Parameter.VAR_POSITIONAL, ())), None),
            settings={parameter.name: parameter for parameter in by_kind.get(inspect.Parameter.KEYWORD_ONLY, ())},
            results=results or (0 if returned is None else fixed_results),
            keeps_dtype=keeps_dtype,
            sparse=sparse,
            random=random,
        )
        members = {"name": f"sym.{op_name}", "declaration": declared, "__doc__": rule.__doc__}
        declared.op_class = type(f"{op_name.title().replace('_', '')}Op", (SymOp,), members)
        return typing.cast("Op[P, R]", declared)

    return declare if rule is None else declare(rule)


def _in_words(annotation: Any) -> str:
    text = re.sub(r"symshape\.[\w.]*\.", "", inspect.formatannotation(annotation))
    return text.replace("Payload", "an array, such as array(float32[2], [1.0, 2.0])")


def _acceptor(annotation: Any) -> Callable[[Any], bool]:
    """Turn a parameter's annotation into a check of its values."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Literal:
        return arguments.__contains__
    if origin in (typing.Union, types.UnionType):
        options = [_acceptor(argument) for argument in arguments]
        return lambda value: any(accepts(value) for accepts in options)
    if origin in (tuple, Sequence):
        item, length = _acceptor(arguments[0]), None if origin is Sequence or ... in arguments else len(arguments)
        return lambda value: isinstance(value, tuple) and length in (None, len(value)) and all(map(item, value))
    if annotation is bool:
        return (False, True).__contains__
    if annotation in (REQUIRED, Any) or not isinstance(annotation, type):
        return lambda _: True
    classes = (int, float) if annotation is float else annotation
    return lambda value: isinstance(value, classes)


_lists_positions = _acceptor(tuple[int, ...])


def accepts_type(declaration: Op[..., Any], position: int, given: Type) -> bool:
    parameter = declaration.operands[position] if position < len(declaration.operands) else declaration.variadic
    return parameter is not None and parameter.accepts(given)
