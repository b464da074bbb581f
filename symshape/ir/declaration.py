"""An op's declaration, and the xDSL class that follows from it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar, Concatenate, Generic, ParamSpec, TypeVar

from xdsl import irdl
from xdsl.ir import SSAValue
from xdsl.traits import Pure

from symshape.dims import Dim
from symshape.errors import InputError
from symshape.ir.context import Context
from symshape.ir.literals import value_of
from symshape.ir.operation import DialectOp
from symshape.ir.parameters import REQUIRED, Parameter, acceptor
from symshape.ir.traits import Traits
from symshape.ir.xdsl_private import operands_of
from symshape.wording import counted, did_you_mean

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")
CountT = TypeVar("CountT", bound=Callable[..., Dim])
KernelT = TypeVar("KernelT", bound=Callable[..., Any])
ResultCount = Callable[[int, Mapping[str, Any]], int]

SKIPPED = "skipped"
"""The property that lists the optional operands left out before the last one given."""

_lists_positions = acceptor(tuple[int, ...])


@dataclass(eq=False)
class Op(Generic[P, R]):
    """An op's declaration. Calling it runs its rule, so that one rule can build on another."""

    name: str
    rule: Callable[Concatenate[Context, P], R]
    operands: tuple[Parameter, ...]
    variadic: Parameter | None
    attributes: Mapping[str, Parameter]
    results: int | ResultCount
    traits: Traits
    is_built_in: bool
    op_class: type[SymOp] = field(init=False)
    kernels: dict[str, Callable[..., Any]] = field(default_factory=dict)
    count_macs: Callable[..., Dim] | None = None

    def __post_init__(self) -> None:
        self._check_traits()
        self._required_attributes = [name for name, given in self.attributes.items() if given.default is REQUIRED]
        members = {"name": f"sym.{self.name}", "declaration": self, "__doc__": self.rule.__doc__}
        if self.traits.pure:
            members["traits"] = irdl.traits_def(Pure())
        self.op_class = type(f"{self.name.title().replace('_', '')}Op", (SymOp,), members | _accessors(self))

    def __call__(self, cx: Context, /, *operands: P.args, **attributes: P.kwargs) -> R:
        return self.rule(cx, *operands, **attributes)

    def kernel(self, *targets: str) -> Callable[[KernelT], KernelT]:
        """Register the decorated function as this op's kernel for these targets, or for NumPy."""

        def register(function: KernelT) -> KernelT:
            self.kernels.update(dict.fromkeys(targets or ("numpy",), function))
            return function

        return register

    def macs(self, function: CountT) -> CountT:
        """Register the decorated function as this op's count of multiply-accumulates.

        It gets the type of the result, or a tuple for several, and then the operands' types and every attribute.
        """
        self.count_macs = function
        return function

    def parameter_at(self, position: int) -> Parameter | None:
        return self.operands[position] if position < len(self.operands) else self.variadic

    def positions_of(self, names: Iterable[str], count: int) -> list[int]:
        """Return where the operands of these names stand among `count` operands."""
        parameters = map(self.parameter_at, range(count))
        return [position for position, given in enumerate(parameters) if given and given.name in names]

    def result_count(self, operands: int, attributes: Mapping[str, Any]) -> int:
        if isinstance(self.results, int):
            return self.results
        self.check_attributes(attributes)
        return self.results(operands, self.with_defaults(attributes))

    def with_defaults(self, attributes: Mapping[str, Any]) -> dict[str, Any]:
        return {name: attributes.get(name, parameter.default) for name, parameter in self.attributes.items()}

    def check_attributes(self, attributes: Mapping[str, Any]) -> None:
        for name, value in attributes.items():
            if (parameter := self.attributes.get(name)) is None:
                hint = did_you_mean(name, [*self.attributes, *(operand.name for operand in self.operands)])
                listed = f"; it has {', '.join(self.attributes) or 'none'}"
                raise InputError(f"{self.name} has no attribute {name!r}{hint or listed}")
            if not parameter.accepts(value):
                raise InputError(f"{self.name}'s {name} must be {parameter.expected()}, not {value!r:.80}")
        for name in self._required_attributes:
            if name not in attributes:
                raise InputError(f"{self.name} needs the attribute {name!r}")

    def check_operands(self, operands: Sequence[object | None]) -> None:
        """Check the operands' number, where None stands for one that is left out."""
        if len(operands) > len(self.operands) and self.variadic is None:
            hint = f"; give {', '.join(self.attributes)} by name" if self.attributes else ""
            names = ", ".join(parameter.name for parameter in self.operands)
            raise InputError(f"{self.name} takes the operands ({names}), but is given {len(operands)}{hint}")
        for position, parameter in enumerate(self.operands):
            if parameter.default is REQUIRED and (position >= len(operands) or operands[position] is None):
                raise InputError(f"{self.name} needs its operand {parameter.name!r}")
        if self.variadic and any(operand is None for operand in operands[len(self.operands) :]):
            raise InputError(f"{self.name} has a gap in its list of operands")

    def _check_traits(self) -> None:
        traits = self.traits
        known = [parameter.name for parameter in (*self.operands, self.variadic) if parameter]
        for names in (traits.moves, traits.shape_only, *traits.dtype_peers):
            if isinstance(names, str) or not set(names) <= set(known):
                raise InputError(f"a trait of {self.name} must list some of its operands {known}, not {names!r}")
        if traits.pure and traits.random:
            raise InputError(f"{self.name} cannot be pure and random, as equal pure ops are merged")


class SymOp(DialectOp):
    """The base of every declared op's class, which has an accessor for each operand and attribute: `op.x`."""

    declaration: ClassVar[Op[..., Any]]
    traits = irdl.traits_def()
    __hash__ = object.__hash__  # what xDSL's methods do, at C speed
    __eq__ = object.__eq__

    @property
    def given_attributes(self) -> dict[str, Any]:
        """The attributes that were given, as Python values."""
        if not self.properties:
            return {}
        return {name: value_of(attribute) for name, attribute in self.properties.items() if name != SKIPPED}

    @property
    def arguments(self) -> list[SSAValue | None]:
        """The operands by position in the rule, with None for each optional one that is left out."""
        return self.with_gaps(operands_of(self))

    def operands_named(self, names: Iterable[str]) -> list[SSAValue]:
        """Return those of these operands that are there."""
        arguments = self.arguments
        found = (arguments[position] for position in self.declaration.positions_of(names, len(arguments)))
        return [value for value in found if value is not None]

    def with_gaps(self, per_operand: Sequence[T]) -> list[T | None]:
        spread: list[T | None] = list(per_operand)
        if SKIPPED in self.properties:
            for position in value_of(self.properties[SKIPPED]):
                spread.insert(position, None)
        return spread

    def check(self) -> None:
        self.checked_attributes()

    def checked_attributes(self) -> dict[str, Any]:
        """Return `given_attributes`, once they and the numbers of operands and results are found right."""
        if SKIPPED in self.properties and not _lists_positions(value_of(self.properties[SKIPPED])):
            raise InputError(f"{SKIPPED} must list operands' positions")
        declaration = self.declaration
        operands = operands_of(self)
        attributes = self.given_attributes
        declaration.check_operands(self.with_gaps(operands))
        declaration.check_attributes(attributes)
        count = declaration.result_count(len(operands), attributes)
        if len(self.results) != count:
            raise InputError(f"{declaration.name} has {counted(count, 'result')}, not {len(self.results)}")
        return attributes

    @classmethod
    @cache
    def get_irdl_definition(cls) -> irdl.OpDef:
        """Built on first use: few programs need it, and IRDL's decorator would slow every import."""
        anything = irdl.AnyAttr()
        return irdl.OpDef(
            cls.name,
            operands=[("inputs", irdl.VarOperandDef(anything))],
            results=[("outputs", irdl.VarResultDef(anything))],
            properties={name: irdl.OptPropertyDef(anything) for name in (*cls.declaration.attributes, SKIPPED)},
        )


_TAKEN_NAMES = frozenset({*dir(SymOp), *SymOp.__dataclass_fields__, "declaration", "name"})


def _accessors(declaration: Op[..., Any]) -> dict[str, Any]:
    """A name that every op has already, such as `regions`, gets a trailing underscore."""

    def operand(name: str) -> property:
        return property(lambda op: next(iter(op.operands_named([name])), None))

    def attribute(name: str) -> property:
        return property(lambda op: op.given_attributes.get(name, declaration.attributes[name].default))

    accessors = {parameter.name: operand(parameter.name) for parameter in declaration.operands}
    accessors |= {name: attribute(name) for name in declaration.attributes}
    if declaration.variadic:
        accessors[declaration.variadic.name] = property(lambda op: tuple(op.arguments[len(declaration.operands) :]))
    return {f"{name}_" if name in _TAKEN_NAMES else name: accessor for name, accessor in accessors.items()}
