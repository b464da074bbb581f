"""Symbolic sizes: integers, or sympy expressions made of our own nodes and kept in a normal form.

Python's operators build the normal form, so a rule writes `(n + 2 * pad - k) // stride + 1`. A condition is a dim
that is 0 or 1. `==` compares forms, as in sympy: the condition that two dims are equal is `eq(a, b)`.
"""

from symshape.dims.bounds import bounds
from symshape.dims.conditions import all_of, any_of, eq, ge, gt, implies, le, lt, ne, negate
from symshape.dims.division import ceildiv, floordiv, mod
from symshape.dims.extrema import broadcast, broadcastable, maximum, minimum, select
from symshape.dims.nodes import MAX_SIZE, Dim, Expr, Symbol, symbols_of
from symshape.dims.parser import is_symbol_name, parse
from symshape.dims.polynomial import add, mul, product, sub, total
from symshape.dims.printer import show
from symshape.dims.sympy_bridge import as_dim, to_sympy
from symshape.dims.traversal import evaluate, substitute

__all__ = [
    "MAX_SIZE", "Dim", "Expr", "Symbol", "add", "all_of", "any_of", "as_dim", "bounds", "broadcast", "broadcastable",
    "ceildiv", "eq", "evaluate", "floordiv", "ge", "gt", "implies", "is_symbol_name", "le", "lt", "maximum", "minimum",
    "mod", "mul", "ne", "negate", "parse", "product", "select", "show", "sub", "substitute", "symbols_of", "to_sympy",
    "total",
]  # fmt: skip
