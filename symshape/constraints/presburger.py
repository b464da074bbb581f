"""Refuting conditions with isl, which decides linear integer arithmetic.

Each node that is not linear becomes a variable with a definition. A product's definition is only a set of bounds,
tightened around each false solution that isl finds. The work is limited by a count of operations, never by the clock.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import permutations
from typing import Any

from symshape.constraints.isl_budget import within_budget
from symshape.dims import MAX_SIZE, Dim, Expr, Symbol, bounds, evaluate, nodes
from symshape.dims.nodes import Comparison, Condition, memoised
from symshape.dims.polynomial import factors_of, from_factors, terms_of

MAX_OPERATIONS = 40_000
_MAX_REFINEMENTS = 12
_MAX_LEMMAS = 2
_RELATIONS = {nodes.AtLeast: ">=", nodes.AtMost: "<=", nodes.Equal: "=", nodes.NotEqual: "!="}


@memoised
def impossible(*conditions: Expr) -> bool:
    """Whether the conditions are shown never to hold together."""
    return bool(within_budget(MAX_OPERATIONS, partial(_refute, conditions)))


def _refute(conditions: tuple[Expr, ...], isl: Any, context: Any) -> bool:
    encoding = _Encoding()
    clauses = [encoding.formula(condition) for condition in conditions] + encoding.definitions
    names = ", ".join(encoding.variables.values())

    def satisfying(parts: list[str]) -> Any:
        return isl.Set.read_from_str(context, f"{{ [{names}] : {' and '.join(parts)} }}")

    solutions = satisfying([clause for clause in clauses if " or " not in clause] or ["true"])
    for clause in clauses:
        if " or " in clause:
            if solutions.is_empty():
                return True
            solutions = solutions.intersect(satisfying([clause])).remove_redundancies()
    for _ in range(_MAX_REFINEMENTS if encoding.products else 0):
        if (point := solutions.sample_point()).is_void():
            return True
        values = {
            node: point.get_coordinate_val(isl.dim_type.set, position).to_python()
            for position, node in enumerate(encoding.variables)
        }
        if not (lemmas := encoding.lemmas_against(values, conditions)):
            return False
        solutions = solutions.intersect(satisfying(lemmas)).remove_redundancies()
    return bool(solutions.is_empty())


class _Encoding:
    def __init__(self) -> None:
        self.variables: dict[Expr, str] = {}
        self.definitions: list[str] = []
        self.products: list[tuple[Expr, Expr, Expr]] = []
        """Each product, with the two factors that it is split into."""

    def formula(self, condition: Dim) -> str:
        if isinstance(condition, Comparison):
            core = self.linear(condition.core)
            limit = condition.limit
            if isinstance(condition, nodes.NotEqual):
                return f"({core} < {limit} or {core} > {limit})"
            return f"{core} {_RELATIONS[type(condition)]} {limit}"
        assert isinstance(condition, nodes.AllOf | nodes.AnyOf)
        word = " and " if isinstance(condition, nodes.AllOf) else " or "
        return f"({word.join(map(self.formula, condition.operands))})"

    def linear(self, dim: Dim) -> str:
        terms, constant = terms_of(dim)
        return " + ".join([f"{own}*{self.variable(monomial)}" for monomial, own in terms.items()] + [str(constant)])

    def variable(self, node: Expr) -> str:
        if node not in self.variables:
            name = self.variables[node] = f"v{len(self.variables)}"
            low, high = bounds(node)
            self.definitions += [f"{name} >= {low}"] * (low > -(2**32)) + [f"{name} <= {high}"] * (high < 2**32)
            self.definitions += self._define(node, name)
        return self.variables[node]

    def _define(self, node: Expr, name: str) -> list[str]:
        if isinstance(node, Symbol):
            return []
        if isinstance(node, nodes.FloorDiv | nodes.Remainder):
            return self._define_division(node, name)
        if isinstance(node, nodes.Monomial):
            return self._define_product(node, name)
        if isinstance(node, Condition | nodes.Select):
            condition, then, otherwise = (node, 1, 0) if isinstance(node, Condition) else node.operands
            holds = self.formula(condition)
            return [
                f"(({holds} and {name} = {self.linear(then)}) or (not ({holds}) and {name} = {self.linear(otherwise)}))"
            ]
        arms = [self.linear(operand) for operand in node.operands]
        is_an_arm = f"({' or '.join(f'{name} = {arm}' for arm in arms)})"
        if isinstance(node, nodes.Broadcast):
            return [is_an_arm, *(f"({arm} = 1 or ({name} >= {arm} and {name} != 1))" for arm in arms)]
        return [is_an_arm, *(f"{name} {'<=' if isinstance(node, nodes.Minimum) else '>='} {arm}" for arm in arms)]

    def _define_division(self, node: Expr, name: str) -> list[str]:
        top, divisor = node.operands
        quotient = nodes.FloorDiv.of(top, divisor)
        terms, constant = terms_of(divisor)
        multiples = [f"{own}*{self.linear_factor((*factors_of(m), quotient))}" for m, own in terms.items()]
        multiple = " + ".join([*multiples, f"{constant}*{self.variable(quotient)}"])
        dividend = self.linear(top)
        size = self.linear(divisor)
        if isinstance(node, nodes.Remainder):
            return [f"{name} + {multiple} = {dividend}"]
        exact = f"{multiple} <= {dividend} and {dividend} < {multiple} + {size}"
        return [exact if bounds(divisor)[0] > 0 else f"({size} <= 0 or ({exact}))"]

    def linear_factor(self, factors: tuple[Expr, ...]) -> str:
        product = from_factors(factors)
        assert isinstance(product, Expr)
        return self.variable(product)

    def _define_product(self, node: Expr, name: str) -> list[str]:
        first, *others = factors_of(node)
        rest = from_factors(others)
        assert isinstance(rest, Expr)
        a = self.variable(first)
        b = self.variable(rest)
        self.products.append((node, first, rest))
        (a_low, _) = bounds(first)
        (b_low, _) = bounds(rest)
        if min(a_low, b_low) <= -(2**32):
            return []
        return [f"{name} >= {a_low}*{b} + {b_low}*{a} + {-a_low * b_low}"]

    def lemmas_against(self, values: dict[Expr, int], conditions: tuple[Expr, ...]) -> list[str]:
        """Return true clauses that rule out this point, or none if it shows that the conditions can hold."""
        sizes = {node: size for node, size in values.items() if isinstance(node, Symbol)}
        if max(sizes.values()) <= MAX_SIZE and all(evaluate(condition, sizes) for condition in conditions):
            return []
        if lemmas := list(self._monotonicity_against(values)):
            return lemmas[:_MAX_LEMMAS]
        for product, first, rest in self.products:
            if values[product] != values[first] * values[rest]:
                if abs(values[rest]) < abs(values[first]):
                    first, rest = rest, first
                p = self.variables[product]
                a = self.variables[first]
                b = self.variables[rest]
                v = values[first]
                below = f"{a} < {v} and {b} >= 0 and {p} <= {v - 1}*{b}"
                above = f"{a} > {v} and {b} >= 0 and {p} >= {v + 1}*{b}"
                return [f"(({a} = {v} and {p} = {v}*{b}) or ({below}) or ({above}) or ({a} != {v} and {b} < 0))"]
        return []

    def _monotonicity_against(self, values: dict[Expr, int]) -> Iterator[str]:
        """Yield the instances of "smaller factors give a smaller product" that this point breaks."""
        for (p, a, b), (q, *factors) in permutations(self.products, 2):
            for c, d in (factors, reversed(factors)):
                if 0 <= values[a] <= values[c] and 0 <= values[b] <= values[d] and values[p] > values[q]:
                    names = (self.variables[node] for node in (a, b, c, d, p, q))
                    yield "({0} < 0 or {1} < 0 or {0} > {2} or {1} > {3} or {4} <= {5})".format(*names)
