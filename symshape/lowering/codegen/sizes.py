"""Code for dims, in terms of the variables that hold real sizes.

A symbol gets its variable from the first size that shows it: an axis that is the symbol itself, or one such as
`past + seq` that can be solved for it. An axis whose symbols cannot be told apart, such as `a*b`, gets a variable as a
whole. A dim is computable once it can be written in those variables.
"""

from __future__ import annotations

import ast
import re
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from symshape.constraints import Facts
from symshape.dims import Dim, Expr, Symbol, show, substitute, symbols_of
from symshape.dims.nodes import Broadcast, Condition, Polynomial
from symshape.dims.traversal import rebuild
from symshape.ir import OptionalType, SequenceType, Tensor, Type
from symshape.lowering.codegen.code import Code, fill, tuple_of, variable
from symshape.lowering.codegen.spelling import Names
from symshape.lowering.codegen.statements import Line, Statement

_LONGEST_INLINE_SIZE = 24
_SYMBOLIC_DIVISOR = re.compile(r"(//|%) \D")

Measurement = tuple[Dim, Code]
"""A dim, and code that reads its real size."""


@dataclass
class Sizes:
    """The sizes that one block can use."""

    names: Names
    statements: list[Statement]
    """The block, to which it adds the lines that define variables."""
    variables: ChainMap[Expr, str] = field(default_factory=ChainMap)
    """For symbols, and for dims whose symbols cannot be told apart."""
    _under_own_name: set[Expr] = field(default_factory=set)
    """The symbols whose variables have their names. A formula in those is code as it stands."""
    _formulas: ChainMap[Expr, Code] = field(default_factory=ChainMap)

    def nested(self, statements: list[Statement]) -> Sizes:
        variables = self.variables.new_child()
        return Sizes(self.names, statements, variables, set(self._under_own_name), self._formulas.new_child())

    def is_computable(self, *dims: Dim) -> bool:
        return all(self._in_variables(dim) is not None for dim in dims)

    def formula(self, dim: Dim) -> Code:
        """Return code for a computable dim."""
        renamed = self._in_variables(dim)
        assert renamed is not None
        text = show(renamed)
        functions = ["broadcast"] if _contains(renamed, Broadcast) else []
        if _SYMBOLIC_DIVISOR.search(text):
            text = ast.unparse(_TotalDivision(functions).visit(ast.parse(text)))
        return Code(text, reads=tuple(symbol.name for symbol in symbols_of([renamed])), definitions=tuple(functions))

    def size(self, dim: Dim) -> Code:
        """Return short code for it as an integer. A long formula is computed once."""
        if isinstance(dim, int):
            return Code(show(dim))
        if dim not in self._formulas:
            code = self.formula(dim)
            if _contains(dim, Condition):
                code = fill("int({})", code)
            if len(code.text) > _LONGEST_INLINE_SIZE and not code.text.isidentifier():
                code = variable(self._define("size", code))
            self._formulas[dim] = code
        return self._formulas[dim]

    def shape(self, dims: Sequence[Dim | None], unknown: str = "None") -> Code:
        return tuple_of(self.size(dim) if dim is not None and self.is_computable(dim) else unknown for dim in dims)

    def measure(self, measurements: Sequence[Measurement], facts: Facts | None = None) -> set[Measurement]:
        """Bind the symbols that are new from real sizes, and return the measurements that were taken as they are.

        A symbol that no size gives away has the value that `facts` fix, if they do.
        """
        taken: set[Measurement] = set()
        for dim, code in measurements:
            if isinstance(dim, Symbol) and dim not in self.variables:
                self._bind(dim, code)
                taken.add((dim, code))
        while pending := [(dim, code) for dim, code in measurements if not self.is_computable(dim)]:
            if any(self._solve(dim, code) for dim, code in pending):
                continue
            dim, code = pending[0]
            assert isinstance(dim, Expr)
            if facts is None or not self._bind_fixed(dim, facts):
                self.variables[dim] = self._define("size", code)
                taken.add((dim, code))
        return taken

    def _bind_fixed(self, dim: Dim, facts: Facts) -> bool:
        for symbol in symbols_of([dim]):
            if symbol not in self.variables and isinstance(size := facts.simplify(symbol), int):
                self._bind(symbol, self.size(size))
                return True
        return False

    def _solve(self, dim: Dim, code: Code) -> bool:
        """Bind the one new symbol in a dim that is `rest + step*symbol`."""
        symbol, *others = (symbol for symbol in symbols_of([dim]) if symbol not in self.variables)
        rest = substitute(dim, {symbol: 0})
        step = substitute(dim, {symbol: 1}) - rest
        if others or not isinstance(step, int) or step == 0 or dim != rest + step * symbol:
            return False
        if rest != 0:
            offset = self.size(rest)
            code = fill("{} - {}" if offset.text.isalnum() else "{} - ({})", code, offset)
        if step != 1:
            code = fill("{} // {}" if rest == 0 else "({}) // {}", code, str(step))
        self._bind(symbol, fill("max({}, 0)", code))
        return True

    def _bind(self, symbol: Symbol, code: Code) -> None:
        self.variables[symbol] = self._define(symbol.name, code)
        if self.variables[symbol] == symbol.name:
            self._under_own_name.add(symbol)

    def _define(self, name_hint: str, code: Code) -> str:
        name = self.names.new(name_hint)
        self.statements.append(Line((name,), code, holds_arrays=False))
        return name

    def _in_variables(self, dim: Dim) -> Dim | None:
        if isinstance(dim, int) or self._under_own_name.issuperset(dim.symbols):
            return dim
        if dim in self.variables:
            return Symbol(self.variables[dim])
        if isinstance(dim, Symbol):
            return None
        operands = [self._in_variables(operand) for operand in dim.operands]
        known = [operand for operand in operands if operand is not None]
        if len(known) == len(operands):
            return rebuild(dim, known)
        return self._around_measured_sum(dim) if isinstance(dim, Polynomial) else None

    def _around_measured_sum(self, dim: Polynomial) -> Dim | None:
        """Write `2*a + 2*b + 1` by way of `a + b`, where only that sum is known."""
        for whole, name in self.variables.items():
            if isinstance(whole, Polynomial) and whole.terms.keys() <= dim.terms.keys():
                first = next(iter(whole.terms))
                factor = dim.terms[first] // whole.terms[first]
                rest = dim - factor * whole
                if not (isinstance(rest, Expr) and rest.size >= dim.size):
                    known = self._in_variables(rest)
                    return None if known is None else known + factor * Symbol(name)
        return None


def axes_of(code: Code, given: Type) -> list[Measurement]:
    dims = given.dims if isinstance(given, Tensor) else None
    return [(dim, fill("{}.shape[{}]", code, str(axis))) for axis, dim in enumerate(dims or ())]


def measurements_of(code: Code, given: Type) -> Iterator[Measurement]:
    """Yield the dims of a type that its value always shows."""
    yield from axes_of(code, given)
    if isinstance(given, Tensor) and given.nnz is not None:
        yield given.nnz, fill("len({}.values)", code)
    elif isinstance(given, SequenceType):
        if given.length is not None:
            yield given.length, fill("len({})", code)
        for position, item in enumerate(given.items or ()):
            yield from measurements_of(fill("{}[{}]", code, str(position)), item)
    elif isinstance(given, OptionalType) and given.present is not None:
        yield given.present, fill("int({} is not None)", code)


def _contains(dim: Dim, kind: type[Expr]) -> bool:
    return isinstance(dim, Expr) and (isinstance(dim, kind) or any(_contains(part, kind) for part in dim.operands))


@dataclass
class _TotalDivision(ast.NodeTransformer):
    """A dim has a value even where its divisor is 0, as in the part of a condition that another part guards."""

    functions: list[str]
    """Gains those that it calls."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.FloorDiv | ast.Mod) and not isinstance(node.right, ast.Constant):
            function = "size_quotient" if isinstance(node.op, ast.FloorDiv) else "size_remainder"
            self.functions.append(function)
            return ast.Call(ast.Name(function), [node.left, node.right], [])
        return node
