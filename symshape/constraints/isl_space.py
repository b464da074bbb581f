"""Conditions as isl's sets, and back.

A condition must be linear in the symbols that are asked about, but may have constant divisors, minima, maxima and
choices. Each part that lacks those symbols is a variable of its own.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, TypeVar

from symshape.constraints.isl_budget import within_budget
from symshape.dims import Dim, Expr, Symbol, all_of, any_of, bounds, eq, ge, nodes, total
from symshape.dims.nodes import Comparison, Condition
from symshape.dims.polynomial import terms_of

T = TypeVar("T")

_MAX_OPERATIONS = 1_000_000
_MAX_PIECES = 8
_RELATIONS = {nodes.AtLeast: "ge_set", nodes.AtMost: "le_set", nodes.Equal: "eq_set", nodes.NotEqual: "ne_set"}


class BeyondIslError(Exception):
    """A condition that is not linear, or an answer that is too long to be of use."""


def solved(subjects: Sequence[Symbol], condition: Dim, solve: Callable[[Space], T]) -> T | None:
    """Return None if isl cannot do it."""
    try:
        return within_budget(_MAX_OPERATIONS, lambda isl, context: solve(Space(isl, context, subjects, condition)))
    except BeyondIslError:
        return None


class Space:
    """The integer points whose first coordinates are the subjects, and whose others are the parts that lack them."""

    def __init__(self, isl: Any, context: Any, subjects: Sequence[Symbol], condition: Dim) -> None:
        self._subjects = subjects
        self._isl = isl
        self._context = context
        self._variables = list(dict.fromkeys([*subjects, *self._variables_in(condition)]))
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
        if isinstance(dim, nodes.Polynomial | Condition) or (
            dim.operands and not dim.symbols.isdisjoint(self._subjects)
        ):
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
        raise BeyondIslError

    def _broadcast(self, a: Any, b: Any) -> Any:
        """Where the two do not fit this is the greater, as it is in `evaluate`."""
        a_is_one, b_is_one = (size.eq_set(self._function(1)).indicator_function() for size in (a, b))
        return a_is_one.cond(b, b_is_one.cond(a, a.max(b))).coalesce()

    def _number(self, value: int) -> Any:
        return self._isl.Val.read_from_str(self._context, str(value))

    def without_subject(self, points: Any) -> Any:
        """Return the points that differ from one of these in the first subject alone."""
        return points.eliminate(self._isl.dim_type.set, 0, 1)

    def of_first_subject(self, points: Any) -> Any:
        """Return the points whose first subject is that of one of these."""
        others = len(self._variables) - 1
        return (points.eliminate(self._isl.dim_type.set, 1, others) & self.possible).coalesce()

    def least_point(self, points: Any) -> list[int] | None:
        """Return the subjects' sizes at the point that comes first, coordinate by coordinate."""
        if points.is_empty():
            return None
        point = points.lexmin().sample_point()
        return [point.get_coordinate_val(self._isl.dim_type.set, at).to_python() for at in range(len(self._subjects))]

    def condition_of(self, points: Any, given: Dim = 1) -> Dim:
        """Return a condition that picks these points from those that are possible and meet `given`."""
        pieces = points.compute_divs().coalesce().gist(self.possible & self.set_of(given)).compute_divs().coalesce()
        if pieces.n_basic_set() > _MAX_PIECES:
            raise BeyondIslError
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
