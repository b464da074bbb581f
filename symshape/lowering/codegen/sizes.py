"""A block of the emitted function while it is written: the sizes that it holds, and the demands that it has checked."""

from __future__ import annotations

import ast
import re
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from symshape.constraints import Facts
from symshape.dims import Dim, Expr, Symbol, show, substitute, symbols_of
from symshape.dims.nodes import Condition, Polynomial
from symshape.dims.traversal import rebuild
from symshape.ir import OptionalType, SequenceType, Tensor, Type
from symshape.lowering.codegen.spelling import Names, abridged, quoted, tuple_of
from symshape.lowering.codegen.statements import Line, Statement, Value

_LONGEST_INLINE_SIZE = 24
_MOST_SIZES_SHOWN = 12
_SYMBOLIC_DIVISOR = re.compile(r"(//|%) \D")

Measurement = tuple[Dim, str]
"""A dim, and code that reads its real size."""


@dataclass
class Scope:
    names: Names
    statements: list[Statement] = field(default_factory=list)
    measured: ChainMap[Expr, str] = field(default_factory=ChainMap)
    """The variables that hold symbols, and dims whose symbols cannot be told apart."""
    namesakes: set[Expr] = field(default_factory=set)
    """The symbols whose variables have their own names. A formula in those is code as it stands."""
    formulas: ChainMap[Expr, str] = field(default_factory=ChainMap)
    checked: ChainMap[Dim, None] = field(default_factory=ChainMap)
    computed: ChainMap[str, list[Value]] = field(default_factory=ChainMap)
    """The results of pure calls, by their code."""

    def inner(self) -> Scope:
        return Scope(
            self.names,
            measured=self.measured.new_child(),
            namesakes=set(self.namesakes),
            formulas=self.formulas.new_child(),
            checked=self.checked.new_child(),
            computed=self.computed.new_child(),
        )

    def is_computable(self, *dims: Dim) -> bool:
        return all(self._in_variables(dim) is not None for dim in dims)

    def formula(self, dim: Dim) -> str:
        """Return code for a dim that can be told."""
        code = show(self._renamed(dim))
        return ast.unparse(_TotalDivision().visit(ast.parse(code))) if _SYMBOLIC_DIVISOR.search(code) else code

    def size(self, dim: Dim) -> str:
        """Return short code for it as an integer. A long formula is computed once."""
        if isinstance(dim, int):
            return show(dim)
        if dim not in self.formulas:
            code = f"int({self.formula(dim)})" if _may_be_bool(dim) else self.formula(dim)
            is_short = len(code) <= _LONGEST_INLINE_SIZE or code.isidentifier()
            self.formulas[dim] = code if is_short else self._define("size", code)
        return self.formulas[dim]

    def shape(self, dims: Sequence[Dim | None], unknown: str = "None") -> str:
        return tuple_of(self.size(dim) if dim is not None and self.is_computable(dim) else unknown for dim in dims)

    def require(self, condition: Dim, problem: str) -> None:
        """Check a condition that can be told. The error shows the sizes in it."""
        if condition not in self.checked:
            self.checked[condition] = None
            variables = symbols_of([self._renamed(condition)])[:_MOST_SIZES_SHOWN]
            shown = "".join(f", {variable.name}={variable.name}" for variable in variables)
            self.check(f"require({self.formula(condition)}, {quoted(abridged(problem))}{shown})")

    def check(self, call: str) -> None:
        self.statements.append(Line((), call, needed=True))

    def measure(self, measurements: Sequence[Measurement], facts: Facts | None = None) -> set[Measurement]:
        """Bind the symbols that are new from real sizes, and return the measurements that were taken as they are.

        A symbol that no size gives away has the value that `facts` fix, if they do.
        """
        taken: set[Measurement] = set()
        for dim, code in measurements:
            if isinstance(dim, Symbol) and dim not in self.measured:
                self._bind(dim, code)
                taken.add((dim, code))
        while pending := [
            (dim, code) for dim, code in measurements if isinstance(dim, Expr) and not self.is_computable(dim)
        ]:
            dim, code = pending[0]
            if not any(self._solve(*pair) for pair in pending) and not (facts and self._bind_fixed(dim, facts)):
                self.measured[dim] = self._define("size", code)
                taken.add((dim, code))
        return taken

    def _bind_fixed(self, dim: Dim, facts: Facts) -> bool:
        for symbol in symbols_of([dim]):
            if symbol not in self.measured and isinstance(size := facts.simplify(symbol), int):
                self._bind(symbol, show(size))
                return True
        return False

    def _solve(self, dim: Dim, code: str) -> bool:
        """Bind the one new symbol in a dim such as `past + seq` or `2*N`."""
        symbol, *others = (symbol for symbol in symbols_of([dim]) if symbol not in self.measured)
        rest = substitute(dim, {symbol: 0})
        step = substitute(dim, {symbol: 1}) - rest
        if others or not isinstance(step, int) or step == 0 or dim != rest + step * symbol:
            return False
        offset = self.size(rest)
        solved = code if rest == 0 else f"{code} - {offset if offset.isalnum() else f'({offset})'}"
        if step != 1:
            solved = f"{solved} // {step}" if rest == 0 else f"({solved}) // {step}"
        self._bind(symbol, f"max({solved}, 0)")
        return True

    def _bind(self, symbol: Symbol, code: str) -> None:
        self.measured[symbol] = self._define(symbol.name, code)
        if self.measured[symbol] == symbol.name:
            self.namesakes.add(symbol)

    def _define(self, name_hint: str, code: str) -> str:
        name = self.names.new(name_hint)
        self.statements.append(Line((name,), code, holds_arrays=False))
        return name

    def _renamed(self, dim: Dim) -> Dim:
        renamed = self._in_variables(dim)
        assert renamed is not None
        return renamed

    def _in_variables(self, dim: Dim) -> Dim | None:
        if isinstance(dim, int) or self.namesakes.issuperset(dim.symbols):
            return dim
        if dim in self.measured or isinstance(dim, Symbol):
            return Symbol(self.measured[dim]) if dim in self.measured else None
        operands = [self._in_variables(operand) for operand in dim.operands]
        known = [operand for operand in operands if operand is not None]
        if len(known) == len(operands):
            return rebuild(dim, known)
        return self._around_measured_sum(dim) if isinstance(dim, Polynomial) else None

    def _around_measured_sum(self, dim: Polynomial) -> Dim | None:
        """Write `2*a + 2*b + 1` by way of `a + b`, where only that sum is known."""
        for whole, name in self.measured.items():
            if isinstance(whole, Polynomial) and whole.terms.keys() <= dim.terms.keys():
                first = next(iter(whole.terms))
                factor = dim.terms[first] // whole.terms[first]
                rest = dim - factor * whole
                if not (isinstance(rest, Expr) and rest.size >= dim.size):
                    known = self._in_variables(rest)
                    return None if known is None else known + factor * Symbol(name)
        return None


def measurements_of(code: str, given: Type) -> Iterator[Measurement]:
    """Yield the dims of a type that its value always shows."""
    if isinstance(given, Tensor):
        yield from ((dim, f"{code}.shape[{axis}]") for axis, dim in enumerate(given.dims or ()))
        if given.nnz is not None:
            yield given.nnz, f"len({code}.values)"
    elif isinstance(given, SequenceType):
        if given.length is not None:
            yield given.length, f"len({code})"
        for position, item in enumerate(given.items or ()):
            yield from measurements_of(f"{code}[{position}]", item)
    elif isinstance(given, OptionalType) and given.present is not None:
        yield given.present, f"int({code} is not None)"


def _may_be_bool(dim: Dim) -> bool:
    return isinstance(dim, Expr) and (isinstance(dim, Condition) or any(map(_may_be_bool, dim.operands)))


class _TotalDivision(ast.NodeTransformer):
    """A dim has a value even where its divisor is 0, as in the part of a condition that another part guards."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.FloorDiv | ast.Mod) and not isinstance(node.right, ast.Constant):
            function = "size_quotient" if isinstance(node.op, ast.FloorDiv) else "size_remainder"
            return ast.Call(ast.Name(function), [node.left, node.right], [])
        return node
