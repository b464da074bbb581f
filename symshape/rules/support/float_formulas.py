"""Finding a formula for a whole number that float arithmetic makes from sizes, and the sizes at which it holds.

No simple formula gives `ceil(N * 0.1f)` at every N. There are two candidates: exact arithmetic on the stored constants,
and on the plain fractions that they stand for, such as 1/10. NumPy does the real computation at each point of a box of
sizes. The candidate whose first mistake lies furthest out wins, and is good in the box that stops short of that.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symshape.dims import Dim, Expr, Symbol, all_of, ge, le, nodes, substitute, symbols_of
from symshape.dims.polynomial import split_core
from symshape.ir.contents import Ratio, Rounding
from symshape.ir.dtypes import numpy_dtype
from symshape.rules.support.ratios import OPERATIONS, as_ratio
from symshape.rules.support.trial import Trial

Array = NDArray[Any]
Grid = Mapping[Symbol, Array]

_POINT_BITS = 16
_MAX_VARIABLES = 4
_PLAIN_DENOMINATORS = (10, 100, 1000, 10_000)
_SAFE_IN_INT64 = 2**31

_ON_ARRAYS: Mapping[type[Expr], Callable[[Array, Array], Array]] = {
    nodes.Monomial: operator.mul,
    nodes.FloorDiv: lambda a, b: np.where(b == 0, 0, a // np.where(b == 0, 1, b)),
    nodes.Remainder: lambda a, b: np.where(b == 0, a, a % np.where(b == 0, 1, b)),
    nodes.Minimum: np.minimum,
    nodes.Maximum: np.maximum,
    nodes.Broadcast: lambda a, b: np.where(a == 1, b, np.where(b == 1, a, np.maximum(a, b))),
    nodes.AtLeast: operator.ge,
    nodes.AtMost: operator.le,
    nodes.Equal: operator.eq,
    nodes.NotEqual: operator.ne,
    nodes.AllOf: np.minimum,
    nodes.AnyOf: np.maximum,
}


class _WithoutFacts(Trial):
    """What is worked out here holds in any program, and can be remembered."""

    def __init__(self) -> None:
        self.exact_if = 1

    def prove(self, condition: Dim) -> bool:
        return condition == 1

    def simplify(self, dim: Dim) -> Dim:
        return dim


def best_formula(ratio: Ratio) -> tuple[Dim, Dim] | None:
    """Return a formula for a whole float, and the condition on which it was seen to hold.

    The box is over the sizes that became floats, such as `B*S`, or over their symbols if those are fewer.
    """
    sizes = [dim for leaf in _leaves(ratio) for dim in (leaf.numerator, leaf.denominator) if isinstance(dim, Expr)]
    cores = list(dict.fromkeys(split_core(size)[1] for size in sizes))
    symbols = list(symbols_of(cores))
    by_cores = len(cores) <= len(symbols)
    variables = {part: Symbol(f"size{number}") for number, part in enumerate(cores if by_cores else symbols)}
    if len(variables) > _MAX_VARIABLES:
        return None

    def rename(dim: Dim) -> Dim:
        if isinstance(dim, int) or not by_cores:
            return substitute(dim, {symbol: variables[symbol] for symbol in symbols_of([dim])})
        scale, core, constant = split_core(dim)
        return scale * variables[core] + constant

    if (found := _search(_renamed(ratio, rename), tuple(variables.values()))) is None:
        return None
    formula, most = found
    box = all_of(*(all_of(ge(part, 0), le(part, most)) for part in variables))
    return substitute(formula, {variable: part for part, variable in variables.items()}), box


def _leaves(element: Ratio | float) -> Iterator[Ratio]:
    if isinstance(element, Ratio) and element.rounding is None:
        yield element
    elif isinstance(element, Ratio) and element.rounding is not None:
        for operand in element.rounding.operands:
            yield from _leaves(operand)


def _renamed(element: Ratio | float, rename: Callable[[Dim], Dim]) -> Ratio | float:
    """Keep only the computation and its leaves, so that equal computations are searched once."""
    if not isinstance(element, Ratio):
        return element
    if element.rounding is None:
        return Ratio(rename(element.numerator), rename(element.denominator), 1)
    operands = tuple(_renamed(operand, rename) for operand in element.rounding.operands)
    return Ratio(0, 1, 1, Rounding(element.rounding.operation, element.rounding.dtype, operands))


@lru_cache(maxsize=256)
def _search(computation: Ratio | float, variables: tuple[Symbol, ...]) -> tuple[Dim, int] | None:
    """Return the best formula, and the size up to which it holds in each variable."""
    side = 2 ** (_POINT_BITS // max(len(variables), 1))
    grid = dict(zip(variables, np.indices((side,) * len(variables), sparse=True), strict=True))
    distance = reduce(np.maximum, grid.values(), np.zeros(1, np.int64))
    with np.errstate(all="ignore"):
        real = _computed(computation, grid)
    best = None
    reach = -1
    for candidate in dict.fromkeys(_replayed(computation, "float64", plainly) for plainly in (True, False)):
        if candidate is None:
            continue
        is_wrong = (_evaluated(candidate.numerator, grid) != real) & (_evaluated(candidate.exact_if, grid) != 0)
        holds_to = int(np.where(is_wrong, distance, side).min()) - 1
        if holds_to > reach:
            best = candidate.numerator
            reach = holds_to
    return None if best is None else (best, reach)


def _computed(element: Ratio | float, grid: Grid) -> Array:
    """Return what the runtime computes at each point."""
    if not isinstance(element, Ratio):
        return np.array([element])
    if element.rounding is None:
        return (_evaluated(element.numerator, grid) / _evaluated(element.denominator, grid)).astype(np.float64)
    dtype = numpy_dtype(element.rounding.dtype)
    operands = (_computed(operand, grid).astype(dtype) for operand in element.rounding.operands)
    return np.asarray(OPERATIONS[element.rounding.operation].on_floats(*operands), dtype).astype(np.float64)


def _replayed(element: Ratio | float, dtype: str, plainly: bool) -> Ratio | None:
    """Redo a computation exactly, on the stored constants or `plainly` on the fractions that they stand for."""
    if not isinstance(element, Ratio):
        fraction = _plain_fraction(element, dtype) if plainly else None
        return as_ratio(element) if fraction is None else Ratio(fraction.numerator, fraction.denominator, 1)
    if (rounding := element.rounding) is None:
        return element
    operands = [_replayed(operand, rounding.dtype, plainly) for operand in rounding.operands]
    on_ratios = OPERATIONS[rounding.operation].on_ratios
    return None if on_ratios is None or None in operands else on_ratios(_WithoutFacts(), *operands)


def _plain_fraction(constant: float, dtype: str) -> Fraction | None:
    """Return a short fraction that lies within one step of the float."""
    step = abs(float(np.spacing(numpy_dtype(dtype).type(constant))))
    fractions = (Fraction(constant).limit_denominator(most) for most in _PLAIN_DENOMINATORS)
    return next((fraction for fraction in fractions if abs(fraction - Fraction(constant)) <= step), None)


def _evaluated(dim: Dim, grid: Grid) -> Array:
    """Like `dims.evaluate`, at all points at once. Large constants bring in Python's integers, which never overflow."""
    if isinstance(dim, int):
        return np.array([dim], np.int64 if abs(dim) < _SAFE_IN_INT64 else object)
    if isinstance(dim, Symbol):
        return grid[dim]
    if isinstance(dim, nodes.Polynomial):
        terms = (_evaluated(own, grid) * _evaluated(monomial, grid) for monomial, own in dim.terms.items())
        return reduce(operator.add, terms, _evaluated(dim.constant, grid))
    parts = [_evaluated(part, grid) for part in dim.operands]
    if isinstance(dim, nodes.Select):
        return np.where(parts[0] != 0, parts[1], parts[2])
    values = reduce(_ON_ARRAYS[type(dim)], parts)
    return values.astype(np.int64) if values.dtype == bool else values
