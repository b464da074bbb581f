"""A block of the emitted function while it is written, which remembers what it has checked and computed."""

from __future__ import annotations

from collections import ChainMap
from dataclasses import dataclass, field

from symshape.constraints import Fact
from symshape.dims import Dim, show
from symshape.ir.provenance import describe_source
from symshape.lowering.codegen.code import Code, Part, library_call, variable
from symshape.lowering.codegen.sizes import Sizes
from symshape.lowering.codegen.spelling import abridged, quoted
from symshape.lowering.codegen.statements import Line, Statement
from symshape.lowering.codegen.values import Value

_MOST_SIZES_SHOWN = 12


@dataclass
class BlockWriter:
    sizes: Sizes
    checked: ChainMap[Dim, None] = field(default_factory=ChainMap)
    computed: ChainMap[Code, list[Value]] = field(default_factory=ChainMap)
    """The results of calls that need not be repeated."""

    @property
    def statements(self) -> list[Statement]:
        return self.sizes.statements

    def nested(self) -> BlockWriter:
        return BlockWriter(self.sizes.nested([]), self.checked.new_child(), self.computed.new_child())

    def new_name(self, name_hint: str) -> str:
        return self.sizes.names.new(name_hint)

    def add(self, statement: Statement) -> None:
        self.statements.append(statement)

    def check(self, function: str, /, *arguments: Part, **keywords: Part) -> None:
        """Call one of the functions in `kernels.checks`."""
        self.add(Line((), library_call(function, *arguments, **keywords), needed=True))

    def require(self, fact: Fact, source: str | None = None) -> None:
        """Check a fact whose condition is computable, once. The error shows the sizes in it."""
        if fact.condition in self.checked:
            return
        self.checked[fact.condition] = None
        test = self.sizes.formula(fact.condition)
        problem = f"{show(fact.condition)} is {fact.kind} by {source or describe_source(fact.source)}"
        shown = {name: variable(name) for name in test.reads[:_MOST_SIZES_SHOWN]}
        self.check("require", test, quoted(abridged(problem)), **shown)
