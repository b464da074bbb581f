"""The statements of an emitted function, in the form that the passes work on."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from symshape.lowering.codegen.code import Code, tuple_of
from symshape.lowering.codegen.pointwise import Pointwise
from symshape.lowering.codegen.spelling import abridged
from symshape.lowering.codegen.values import Value
from symshape.wording import printable

INDENT = " " * 4


@dataclass(eq=False)
class Line:
    """`writes = code`, or just `code`."""

    writes: tuple[str, ...]
    code: Code
    comment: str = ""
    unpacks: bool = False
    """Whether the code gives a sequence even for one variable."""
    needed: bool = False
    """Whether it stays although nothing reads what it writes."""
    holds_arrays: bool = True
    fresh: bool = False
    """Whether its results share memory with nothing else."""
    read_only: bool = False
    """Whether its results are views that nobody should write to."""
    escapes: bool = False
    """Whether it hands what it reads on to another block."""
    in_place: Mapping[str, Code] = field(default_factory=dict)
    """For each operand that could take the result, the code that overwrites it."""
    pointwise: Pointwise | None = None
    """What it computes, if it can be fused."""
    refusals: tuple[str, ...] = ()
    """Why it cannot run."""
    dtypes: frozenset[str] = frozenset()

    @property
    def reads(self) -> set[str]:
        return set(self.code.reads)

    def source(self) -> str:
        text = self.code.text
        if self.unpacks and len(self.writes) == 1:
            text = f"{tuple_of(self.writes).text} = {text}"
        elif self.writes:
            text = f"{', '.join(self.writes)} = {text}"
        return f"{text}  # {printable(abridged(self.comment))}" if self.comment else text


def in_place_codes(code: Callable[..., Code], operands: Sequence[Value], result: Value) -> dict[str, Code]:
    """`code(out=...)` computes the result into an array of its dtype and shape."""
    return {x.name: code(out=x.code) for x in operands if x.dtype == result.dtype and x.dims == result.dims}


class Clause(NamedTuple):
    header: Code
    body: list[Statement]


@dataclass(eq=False)
class Compound:
    """A branch or a loop. Its clauses assign to the variables that it writes, or append to them."""

    writes: tuple[str, ...]
    clauses: list[Clause] = field(default_factory=list)
    holds_arrays = True
    fresh = False
    escapes = False

    @property
    def needed(self) -> bool:
        return any(statement.needed for clause in self.clauses for statement in clause.body)

    @property
    def reads(self) -> set[str]:
        return {name for line in lines_of([self]) for name in line.code.reads}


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
                yield f"{indent}{clause.header.text}:"
                yield from render(clause.body, indent + INDENT)
        else:
            yield indent + statement.source()
