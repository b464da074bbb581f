"""The statements of an emitted function, in the form that the passes work on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from symshape.dims import Dim
from symshape.ir import Tensor, Type
from symshape.lowering.codegen.spelling import abridged, names_in, tuple_of
from symshape.wording import printable

INDENT = " " * 4


@dataclass(eq=False)
class Value:
    """What an SSA value has become."""

    code: str
    type: Type
    """As its rule gave it, which rests on no later op's demands."""
    simplest: Type
    """As it is reported."""
    on_host: str | None = None
    """Code for it as a NumPy array, where that takes no copy from the device."""
    elements: tuple[Dim, ...] | None = None
    """Its integers, if they are all known."""
    scalar: float | None = None
    """Its number, if it is a constant of rank 0."""
    origin: Application | None = None

    @property
    def dtype(self) -> str | None:
        return self.type.dtype if isinstance(self.type, Tensor) else None

    @property
    def dims(self) -> tuple[Dim, ...] | None:
        return self.simplest.dims if isinstance(self.simplest, Tensor) else None


class Application(NamedTuple):
    op: str
    operands: Sequence[Value]


@dataclass(eq=False)
class Line:
    """`targets = code`, or just `code`."""

    targets: tuple[str, ...]
    code: str
    comment: str = ""
    unpacks: bool = False
    """Whether the code gives a sequence even for one target."""
    needed: bool = False
    """Whether it stays although nothing reads its targets."""
    holds_arrays: bool = True
    fresh: frozenset[str] = frozenset()
    """The targets that share memory with nothing else."""
    read_only: bool = False
    """Whether its targets are views that nobody should write to."""
    exits: bool = False
    """Whether it hands what it reads on to another block."""
    reusable: tuple[str, ...] = ()
    """Operands that its call could take as `out`."""
    pointwise: Value | None = None
    """Its result, if it can be fused."""
    refusals: tuple[str, ...] = ()
    """Why it cannot run."""
    dtypes: frozenset[str] = frozenset()

    def reads(self) -> set[str]:
        return names_in(self.code)

    def source(self) -> str:
        targets = tuple_of(self.targets) if self.unpacks and len(self.targets) == 1 else ", ".join(self.targets)
        statement = f"{targets} = {self.code}" if targets else self.code
        return f"{statement}  # {printable(abridged(self.comment))}" if self.comment else statement


class Clause(NamedTuple):
    header: str
    body: list[Statement]


@dataclass(eq=False)
class Compound:
    """A branch or a loop. Its clauses assign to its targets, or append to them."""

    targets: tuple[str, ...]
    clauses: list[Clause] = field(default_factory=list)

    @property
    def needed(self) -> bool:
        return any(statement.needed for clause in self.clauses for statement in clause.body)

    def reads(self) -> set[str]:
        return set().union(*(line.reads() for line in lines_of([self])))


Statement: TypeAlias = Line | Compound


def lines_of(block: Sequence[Statement]) -> Iterator[Line]:
    """Yield every line, those of nested blocks and their headers too."""
    for statement in block:
        if isinstance(statement, Line):
            yield statement
        else:
            for clause in statement.clauses:
                yield Line((), clause.header)
                yield from lines_of(clause.body)


def blocks_of(block: list[Statement]) -> Iterator[list[Statement]]:
    """Yield the nested blocks, and then this one."""
    for statement in block:
        if isinstance(statement, Compound):
            for clause in statement.clauses:
                yield from blocks_of(clause.body)
    yield block


def render(block: Sequence[Statement], indent: str = INDENT) -> Iterator[str]:
    if not block:
        yield f"{indent}pass"
    for statement in block:
        if isinstance(statement, Compound):
            for clause in statement.clauses:
                yield f"{indent}{clause.header}:"
                yield from render(clause.body, indent + INDENT)
        else:
            yield indent + statement.source()
