"""Conditions as isl's sets and back, for the two questions whose answer is a formula: "for all" and "which sizes".

A condition must be linear in the one symbol that is asked about, but may have constant divisors, minima, maxima and
choices. Each part that lacks the symbol is a variable of its own.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

from symshape.dims import Dim, Expr, Symbol, all_of, any_of, bounds, eq, ge, le, negate, nodes, total
from symshape.dims.nodes import Comparison, Condition, memoised
from symshape.dims.polynomial import terms_of

_MAX_OPERATIONS = 1_000_000
_MAX_PIECES = 8
_RELATIONS = {nodes.AtLeast: "ge_set", nodes.AtMost: "le_set", nodes.Equal: "eq_set", nodes.NotEqual: "ne_set"}


class _BeyondIslError(Exception):
    """A condition that is not linear, or an answer that is too long to be of use."""


@memoised
def for_all(index: Symbol, count: Dim, condition: Dim) -> Dim | None:
    """Return a condition without `index` that says that `condition` holds for each index below `count`."""
    counterexample = all_of(le(index, count - 1), negate(condition))

    def solve(space: _Space) -> Dim:
        failing = space.set_of(counterexample) & space.possible
        return negate(space.condition_of(space.without_subject(failing)))

    return _solved(index, counterexample, solve)


@memoised
def plainest(symbol: Symbol, condition: Dim, given: Dim) -> Dim | None:
    """Restate a condition on one symbol where `given` holds: as a range and a step, or else as a few such pieces."""
    both = all_of(condition, given)

    def solve(space: _Space) -> Dim:
        sizes = (space.set_of(both) & space.possible).coalesce()
        progression = _progression_through(space, sizes)
        if (space.set_of(progression) & space.possible).is_equal(sizes):
            return progression
        return space.condition_of(sizes, given)

    return _solved(symbol, both, solve)


def _progression_through(space: _Space, sizes: Any) -> Dim:
    """Return the range from the least size to the greatest, in steps from the first size to the second."""
    symbol = space.subject
    if sizes.is_empty():
        return 0
    first = sizes.dim_min_val(0).to_python()
    others = sizes & space.set_of(ge(symbol, first + 1))
    if others.is_empty():
        return eq(symbol, first)
    step = others.dim_min_val(0).to_python() - first
    last = sizes.dim_max_val(0)
    if last.is_int() and last.to_python() == first + step and step > 1:  # `n == 3 or n == 7` is clearer as it is
        return any_of(eq(symbol, first), eq(symbol, first + step))
    starts = ge(symbol, first) if first >= step else 1
    ends = le(symbol, last.to_python()) if last.is_int() else 1
    return all_of(eq(symbol % step, first % step), starts, ends)


def _solved(subject: Symbol, condition: Dim, solve: Callable[[_Space], Dim]) -> Dim | None:
    import islpy

    try:
        return solve(_Space(islpy, subject, condition))
    except (_BeyondIslError, islpy.Error, TypeError):  # islpy reports a spent budget as either of the latter
        return None


class _Space:
    """The integer points whose first coordinate is the subject, and whose others are the parts that lack it."""

    def __init__(self, isl: Any, subject: Symbol, condition: Dim) -> None:
        self.subject = subject
        self._isl = isl
        self._context = isl.Context()
        self._context.set_max_operations(_MAX_OPERATIONS)
        self._variables = list(dict.fromkeys([subject, *self._variables_in(condition)]))
        self._space = isl.Space.set_alloc(self._context, 0, len(self._variables))
        self._functions: dict[Dim, Any] = {}
        self.possible = isl.Set.universe(self._space)
        """The points at which no variable is negative that never can be."""
        for variable in self._variables:
            if bounds(variable)[0] >= 0:
                self.possible &= self._function(variable).nonneg_set()

    def _variables_in(self, dim: Dim) -> list[Expr]:
        if isinstance(dim, int):
            return []
        if isinstance(dim, nodes.Polynomial | Condition) or (self.subject in dim.symbols and dim.operands):
            return [variable for operand in dim.operands for variable in self._variables_in(operand)]
        return [dim]

    def set_of(self, condition: Dim) -> Any:
        if isinstance(condition, int):
            return (self._isl.Set.universe if condition else self._isl.Set.empty)(self._space)
        if isinstance(condition, Comparison):
            compare = getattr(self._function(condition.core), _RELATIONS[type(condition)])
            return compare(self._function(condition.limit)).coalesce()
        join = self._isl.Set.intersect if isinstance(condition, nodes.AllOf) else self._isl.Set.union
        return reduce(lambda a, b: join(a, b).coalesce(), map(self.set_of, condition.operands))

    def _function(self, dim: Dim) -> Any:
        """Return a dim as a piecewise affine function."""
        if dim not in self._functions:
            self._functions[dim] = self._build(dim)
        return self._functions[dim]

    def _build(self, dim: Dim) -> Any:
        isl = self._isl
        if isinstance(dim, int):
            return isl.PwAff.val_on_domain(isl.Set.universe(self._space), self._number(dim))
        if dim in self._variables:
            local = isl.LocalSpace.from_space(self._space)
            return isl.PwAff.var_on_domain(local, isl.dim_type.set, self._variables.index(dim))
        if isinstance(dim, nodes.Polynomial):
            terms, constant = terms_of(dim)
            scaled = [self._function(monomial).scale_val(self._number(own)) for monomial, own in terms.items()]
            return reduce(isl.PwAff.add, scaled, self._function(constant))
        if isinstance(dim, Condition):
            return self.set_of(dim).indicator_function()
        parts = list(map(self._function, dim.operands))
        if isinstance(dim, nodes.FloorDiv) and isinstance(divisor := dim.operands[1], int):
            return parts[0].scale_down_val(self._number(divisor)).floor()
        if isinstance(dim, nodes.Remainder) and isinstance(divisor := dim.operands[1], int):
            return parts[0].mod_val(self._number(divisor))
        if isinstance(dim, nodes.Minimum | nodes.Maximum):
            return reduce(isl.PwAff.min if isinstance(dim, nodes.Minimum) else isl.PwAff.max, parts).coalesce()
        if isinstance(dim, nodes.Select):
            return parts[0].cond(parts[1], parts[2])
        if isinstance(dim, nodes.Broadcast):
            return reduce(self._broadcast, parts)
        raise _BeyondIslError

    def _broadcast(self, a: Any, b: Any) -> Any:
        """Where the two do not fit this is the greater, as it is in `evaluate`."""
        a_is_one, b_is_one = (size.eq_set(self._function(1)).indicator_function() for size in (a, b))
        return a_is_one.cond(b, b_is_one.cond(a, a.max(b))).coalesce()

    def _number(self, value: int) -> Any:
        return self._isl.Val.read_from_str(self._context, str(value))

    def without_subject(self, points: Any) -> Any:
        """Return the points that differ from one of these in the subject alone."""
        return points.eliminate(self._isl.dim_type.set, 0, 1)

    def condition_of(self, points: Any, given: Dim = 1) -> Dim:
        """Return a condition that picks these points from those that are possible and meet `given`."""
        pieces = points.compute_divs().coalesce().gist(self.possible & self.set_of(given)).compute_divs().coalesce()
        if pieces.n_basic_set() > _MAX_PIECES:
            raise _BeyondIslError
        return any_of(*(all_of(*map(self._comparison, piece.get_constraints())) for piece in pieces.get_basic_sets()))

    def _comparison(self, constraint: Any) -> Dim:
        side, _ = self._fraction(constraint.get_aff())
        return eq(side, 0) if constraint.is_equality() else ge(side, 0)

    def _fraction(self, affine: Any) -> tuple[Dim, int]:
        """Return an affine function as a numerator and a denominator."""
        kinds = self._isl.dim_type
        denominator = affine.get_denominator_val()
        whole = affine.scale_val(denominator)
        terms = [whole.get_constant_val().to_python()]
        for position, variable in enumerate(self._variables):
            terms.append(whole.get_coefficient_val(kinds.in_, position).to_python() * variable)
        for position in range(whole.dim(kinds.div)):
            if weight := whole.get_coefficient_val(kinds.div, position).to_python():
                top, bottom = self._fraction(whole.get_div(position))
                terms.append(weight * (top // bottom))
        return total(terms), denominator.to_python()
