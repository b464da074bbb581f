"""Dims as text: Python expressions, written the way an engineer would."""

from __future__ import annotations

from itertools import groupby

from symshape.dims import nodes
from symshape.dims.nodes import Comparison, Dim, Expr, FloorDiv, Polynomial, Remainder, Symbol, memoised
from symshape.dims.polynomial import Terms, content, factorise, from_terms, terms_of

_SELECT, _OR, _AND, _COMPARE, _SUM, _DIVIDE, _PRODUCT, _ATOM = range(8)
_Text = tuple[str, int]
"""Text, and how tightly it binds."""

_FUNCTIONS = {nodes.Minimum: "min", nodes.Maximum: "max", nodes.Broadcast: "broadcast"}
_RELATIONS = {
    nodes.AtLeast: (">=", "<="),
    nodes.AtMost: ("<=", ">="),
    nodes.Equal: ("==",) * 2,
    nodes.NotEqual: ("!=",) * 2,
}


def show(dim: Dim, *, mlir: bool = False) -> str:
    """Return the dim as a Python expression or, as MLIR reserves `//` and `%`, with `floordiv` and `mod`."""
    if isinstance(dim, int):
        return str(int(dim))
    text = _render(dim)[0]
    return text.replace(" // ", " floordiv ").replace(" % ", " mod ") if mlir else text


def _at(level: int, dim: Dim) -> str:
    text, own = _render(dim)
    return text if own >= level else f"({text})"


@memoised
def _render(dim: Dim) -> _Text:
    match dim:
        case int():
            return str(int(dim)), _ATOM if dim >= 0 else _SUM
        case Symbol():
            return dim.name, _ATOM
        case Polynomial():
            return _factored(dim) or _polynomial(dim.terms, dim.constant)
        case nodes.Monomial():
            powers = ((_at(_ATOM, factor), len(list(repeats))) for factor, repeats in groupby(dim.operands))
            return "*".join(text if count == 1 else f"{text}**{count}" for text, count in powers), _PRODUCT
        case FloorDiv() | Remainder():
            return _division(dim.operands[0], "//" if isinstance(dim, FloorDiv) else "%", dim.operands[1])
        case Comparison():
            return _comparison(dim), _COMPARE
        case nodes.AllOf():
            return " and ".join(_at(_COMPARE, part) for part in dim.operands), _AND
        case nodes.AnyOf():
            return " or ".join(_at(_COMPARE, part) for part in dim.operands), _OR
        case nodes.Select():
            condition, then, otherwise = dim.operands
            return f"{_at(_OR, then)} if {_at(_OR, condition)} else {_at(_SELECT, otherwise)}", _SELECT
    return f"{_FUNCTIONS[type(dim)]}({', '.join([_render(part)[0] for part in dim.operands])})", _ATOM


def _division(top: Dim, sign: str, bottom: Dim) -> _Text:
    return f"{_at(_PRODUCT, top)} {sign} {_at(_ATOM, bottom)}", _DIVIDE


def _factored(dim: Polynomial) -> _Text | None:
    """Write `batch*h*w + batch*h + batch*w + batch` as `batch*(h + 1)*(w + 1)`."""
    if len(dim.terms) == 1 or len(factors := factorise(dim)) == 1:
        return None
    scale = 1
    parts: list[Dim] = []
    for factor in factors:
        terms, constant = terms_of(factor)
        common = content(factor) * (-1 if max(constant, *terms.values()) <= 0 else 1)
        primitive = from_terms({monomial: own // common for monomial, own in terms.items()}, constant // common)
        scale *= common
        parts += primitive.operands if isinstance(primitive, nodes.Monomial) else [primitive]
    text = "*".join(_at(_ATOM, part) for part in sorted(parts, key=nodes.order_of))
    return (text if scale == 1 else f"{scale}*{text}"), _PRODUCT if scale > 0 else _SUM


def _polynomial(terms: Terms, constant: int) -> _Text:
    if len(terms) == 1:
        ((only, own),) = terms.items()
        has_offset = type(only) is FloorDiv and terms_of(only.operands[0])[1] != 0
        if own == 1 and has_offset and isinstance(divisor := only.operands[1], int):
            return _division(only.operands[0] + constant * divisor, "//", divisor)
    added = [_term(monomial, own) for monomial, own in terms.items() if own > 0]
    taken = [_term(monomial, -own) for monomial, own in terms.items() if own < 0]
    if len(added) == 1 and not taken and not constant:
        return added[0], _PRODUCT
    if not added and not constant:
        first, own = next(iter(terms.items()))
        added = [f"-{_at(_PRODUCT, first) if own == -1 else taken[0]}"]
        taken = taken[1:]
    if constant > 0 and not added:
        return " - ".join([str(constant), *taken]), _SUM
    if not added:
        text, _ = _polynomial(terms, 0)
    else:
        text = " - ".join([" + ".join(added), *taken])
    return text + (f" {'+' if constant > 0 else '-'} {abs(constant)}" if constant else ""), _SUM


def _term(monomial: Expr, coefficient: int) -> str:
    return _at(_DIVIDE, monomial) if coefficient == 1 else f"{coefficient}*{_at(_PRODUCT, monomial)}"


def _is_one_symbol(terms: Terms) -> bool:
    return isinstance(from_terms(terms), Symbol)


def _comparison(node: Comparison) -> str:
    """Put the shorter side first and move negative terms across: `total >= past + seq`."""
    terms, _ = terms_of(node.core)
    left = {monomial: own for monomial, own in terms.items() if own > 0}
    right = {monomial: -own for monomial, own in terms.items() if own < 0}
    limit = node.limit
    (relation, mirrored) = _RELATIONS[type(node)]
    ours, theirs = ((len(side), not _is_one_symbol(side)) for side in (left, right))
    if right and (theirs < ours or (theirs == ours and relation == ">=")):
        left, right, limit, relation = right, left, -limit, mirrored
    if right and (relation, limit) in ((">=", 1), ("<=", -1)):
        relation = relation[0]
        limit = 0
    return f"{_at(_SUM, from_terms(left))} {relation} {_at(_SUM, from_terms(right, limit))}"
