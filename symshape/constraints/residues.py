"""Refuting an equation on products by trying every remainder: `n*n` is never `4*m + 2`."""

from __future__ import annotations

from itertools import product
from math import prod

from symshape.dims import Dim, Expr
from symshape.dims.nodes import Comparison, Equal, Monomial, Remainder
from symshape.dims.polynomial import factors_of, terms_of
from symshape.dims.traversal import rebuild

_MODULI = (4, 3, 5, 8)
_MAX_CASES = 1024


def never_holds(condition: Expr) -> bool:
    if not isinstance(condition, Comparison):
        return False
    core = condition.core
    limit = condition.limit
    if type(core) is Remainder and isinstance(modulus := core.operands[1], int):
        possible = _remainders(core.operands[0], modulus)
        return possible is not None and not any(rebuild(condition, (remainder, limit)) for remainder in possible)
    tried = ((limit % modulus, _remainders(core, modulus)) for modulus in _MODULI)
    return type(condition) is Equal and any(found is not None and wanted not in found for wanted, found in tried)


def _remainders(dim: Dim, modulus: int) -> set[int] | None:
    """Return every remainder that a polynomial can have, unless it is linear or there are too many cases."""
    terms, constant = terms_of(dim)
    atoms = list({atom for monomial in terms for atom in factors_of(monomial)})
    if Monomial not in map(type, terms) or modulus ** len(atoms) > _MAX_CASES:
        return None
    found = set()
    for values in product(range(modulus), repeat=len(atoms)):
        value_of = dict(zip(atoms, values, strict=True))
        total = sum(own * prod(value_of[atom] for atom in factors_of(monomial)) for monomial, own in terms.items())
        found.add((total + constant) % modulus)
    return found
