"""What a walk keeps: scopes of facts, frames of types, and what went wrong."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Collection, Container, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from xdsl.ir import Block, Operation, SSAValue

from symshape.constraints import ClashError, Fact, Facts, SymbolTable
from symshape.constraints.claims import USER, Claim
from symshape.dims import Dim, Symbol
from symshape.dims.nodes import TooComplexError
from symshape.inference.walk.memo import Memo
from symshape.inference.walk.records import Failure, Outcome
from symshape.ir import Type

FactKey = tuple[Hashable, int]
"""A fact's source, and which of that source's facts it is."""


class SimplifiedTypes(dict[Type, Type]):
    """Each type, simplified by the facts so far. Types are resolved on read, so an equality rewrites nothing."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts

    def __missing__(self, given: Type) -> Type:
        simplify = self._facts.simplify
        sizes = given.all_dims()
        try:
            simple = given if sizes == list(map(simplify, sizes)) else given.map_dims(simplify)
        except TooComplexError:
            simple = given
        self[given] = simple
        return simple


class Scope:
    """The program, or a region of it, with the results that rest on the facts there. All scopes share one store."""

    def __init__(self, facts: Facts, memo: Memo, outer: Scope | None = None) -> None:
        self.facts = facts
        self.memo = memo
        self.outer = outer
        self.simplified = SimplifiedTypes(facts)
        self.stated: set[Dim] = set()
        """Conditions that are among the facts, or follow from them."""
        self.element_symbols: ChainMap[Hashable, Dim] = outer.element_symbols.new_child() if outer else ChainMap()
        """The symbols for tensors' unknown elements, as `elements.py` keeps them."""
        self.own_facts: Sequence[Fact] = ()
        """Once a region is left: what held in it beyond the facts outside."""
        self.always_fails = False

    @property
    def is_ruled_out(self) -> bool:
        """Whether no run that succeeds gets here."""
        return self.always_fails or (self.outer is not None and self.outer.is_ruled_out)

    def add(self, fact: Fact) -> None:
        if fact.condition in self.stated:
            return
        known = len(self.facts.log)
        self.facts.add(fact)
        self.stated.add(fact.condition)
        if len(self.facts.log) > known:
            self.simplified.clear()
            self.memo.until_next_fact.clear()


@dataclass(eq=False)
class Frame:
    """One activation of a function."""

    body: Block
    types: dict[SSAValue, Type] = field(default_factory=dict)
    steps: dict[Operation, Outcome] = field(default_factory=dict)
    scopes: dict[Block, Scope] = field(default_factory=dict)
    """The scope in which each block was inferred."""
    calls: dict[Operation, Frame] = field(default_factory=dict)
    caller: tuple[Frame, Operation] | None = None
    passed: Mapping[SSAValue, SSAValue] = field(default_factory=dict)
    """In a callee, the caller's value for each of its parameters, and for each that a region captures."""
    is_expansion: bool = False
    """Whether it is the translation of the caller's op, or a region that such a one runs, and so no function."""
    arguments: Mapping[Symbol, Dim] | None = None
    """In a callee, the values of the symbols in its signature."""
    sources: dict[SSAValue, frozenset[str]] = field(default_factory=dict)
    """What values' elements come from, as far as `data_dependence.py` has been asked."""
    atoms: dict[Hashable, Symbol] = field(default_factory=dict)
    """The stand-ins for values' unknown elements, as `elements.py` keeps them."""
    in_order: bool = True
    """Whether `types` lists the values in the program's order."""

    def with_callees(self) -> Iterator[Frame]:
        yield self
        for callee in self.calls.values():
            yield from callee.with_callees()

    def regions(self) -> list[Frame]:
        """In the translation of an op, return the frames of that op's regions."""
        return [callee for callee in self.calls.values() if callee.is_expansion]

    def frames_of(self, block: Block | None) -> list[Frame]:
        """Return the frames in which a block of this function was inferred. A while's test has two."""
        if block in self.scopes:
            return [self]
        if block is None or (op := block.parent_op()) is None:
            return []
        found = []
        for outer in self.frames_of(op.parent):
            candidates = outer.calls[op].regions() if op in outer.calls else [outer]
            found += [frame for frame in candidates if block in frame.scopes]
        return found


@dataclass(frozen=True)
class WalkOptions:
    lasting: dict[Hashable, Outcome]
    """The outcomes that walks of one program share."""
    admitted: Container[FactKey] | None
    """Limits the facts to these, to find out which of them matter."""
    refuses: Callable[[Operation, bool], bool]
    """Whether an op may not make the engine's assumptions, or a narrow one."""
    mentioned: Collection[Symbol]
    """The symbols that the user's assumptions, or the program's, speak of."""
    withheld: list[Fact] | None = None
    """If given, facts outside regions go here and not into the store, so that none simplifies another."""


class WalkState:
    def __init__(self, body: Block, symbols: SymbolTable, options: WalkOptions) -> None:
        self.symbols = symbols
        self.options = options
        self.facts = Facts(symbols)
        self.scope = Scope(self.facts, Memo(options.lasting))
        self.frame = Frame(body)
        self.failures: list[Failure] = []
        self.failures_if_reached: list[Failure] = []
        """Contradictions in regions that only data can lead into. The program runs as long as it does not."""
        self.inner_bounds: list[Fact] = []
        """What is known of data symbols that exist only inside a region."""
        self.regions_entered = 0
        self.awaited: dict[int, Claim] = {}
        """The user's assumptions, by number, whose symbols have not all appeared yet."""
        self.assuming: dict[Operation, bool] = {}
        """The ops that made one of the engine's assumptions, and whether it was a narrow one."""
        self.suspects: set[Operation] = set()
        """Those of them in a region that turned out to fail, which may be their doing."""
        self.atom_count = 0

    def state(self, fact: Fact) -> None:
        options = self.options
        if fact.condition == 0:
            raise ClashError
        if options.withheld is not None and self.scope.outer is None:
            options.withheld.append(fact)
        elif options.admitted is None or (fact.source, fact.number) in options.admitted:
            self.scope.add(fact)

    def state_or_fail(self, fact: Fact, problem: str) -> None:
        try:
            self.state(fact)
        except ClashError:
            self.fail(Failure(fact.source, problem, number=fact.number))

    def fail(self, failure: Failure) -> None:
        self.failures.append(failure._replace(symbols_before=len(self.symbols)))

    def state_assumptions(self) -> None:
        for number, claim in list(self.awaited.items()):
            if all(symbol in self.symbols for symbol in claim.symbols):
                del self.awaited[number]
                fact = Fact(claim.value, "assumed", USER, number, "user")
                self.state_or_fail(fact, f"the assumption {claim.text} cannot hold")

    @contextmanager
    def inside(self, scope: Scope, frame: Frame) -> Iterator[None]:
        outer = self.scope, self.frame
        self.scope = scope
        self.frame = frame
        try:
            yield
        finally:
            self.scope, self.frame = outer

    def type_of(self, value: SSAValue) -> Type:
        return self.scope.simplified[self.frame.types[value]]
