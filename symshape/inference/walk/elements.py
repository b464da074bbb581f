"""Giving one symbol to an unknown element, however often and by whichever way it is read.

Types say nothing of such elements. When a rule reads one as a size, or a branch tests one, it is traced back through
the ops that only move it or compute a polynomial of it. That gives a formula over *atoms*, which stand for the elements
at which the trace stops. The same op on the same atoms gives the same atom.

An element may be negative and a symbol may not. So a *signed* atom takes part only in polynomials, whose normal form
holds for any integers. It has a *clamped* twin, which stands for `max(element, 0)`, and only that gets a symbol. The
two are one once an op has demanded that the element is a size.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any, cast

from xdsl.ir import SSAValue

from symshape.dims import Dim, Expr, Symbol, ge, substitute, symbols_of
from symshape.dims.polynomial import exact_quotient
from symshape.inference.walk.data_dependence import elements_read_by, is_fully_known
from symshape.inference.walk.state import Frame, WalkState
from symshape.ir import SymOp, Tensor, Type
from symshape.ir.contents import Element
from symshape.ir.dtypes import INTEGERS, SIGNED
from symshape.ir.literals import fingerprint
from symshape.ir.structure import yielded
from symshape.rules.support.tracking import is_small, spread

TryRule = Callable[[SymOp, Sequence[Type | None]], Sequence[Type]]
"""Runs an op's rule on other operands, and states none of its demands. Gives nothing if the rule fails."""

_SIGNED, _CLAMPED = "#", "+"
"""The first letters of atoms' names, which no symbol has."""
_MAX_OPS_TRACED = 48


def _atoms(formula: Element, *kinds: str) -> list[Symbol]:
    return [symbol for symbol in symbols_of([formula]) if symbol.name[0] in kinds] if isinstance(formula, Expr) else []


def _twin(atom: Symbol) -> Symbol:
    return Symbol(_CLAMPED + atom.name[1:])


def may_be_traced(given: Type) -> bool:
    """Whether a value of this type is small, and has elements that the type does not hold."""
    return isinstance(given, Tensor) and given.dims is not None and is_small(given.dims) and not is_fully_known(given)


def atom_for(state: WalkState, frame: Frame, key: Hashable) -> Symbol:
    if key not in frame.atoms:
        state.atom_count += 1
        frame.atoms[key] = Symbol(f"{_SIGNED}{state.atom_count}")
    return frame.atoms[key]


def name_input_element(state: WalkState, argument: SSAValue, index: int, symbol: Symbol) -> None:
    state.scope.element_symbols[_twin(atom_for(state, state.frame, (argument, index)))] = symbol


class Elements:
    """The unknown elements, as one op sees them."""

    def __init__(self, state: WalkState, try_rule: TryRule) -> None:
        self._state = state
        self._try_rule = try_rule
        self._symbols = state.scope.element_symbols
        self._traced: dict[tuple[int, SSAValue], Sequence[Element]] = {}

    def formulas(self, value: SSAValue) -> Sequence[Element]:
        """Return a formula for each element of a small tensor."""
        return self._trace(self._state.frame, value)

    def truth_of(self, value: SSAValue) -> Dim:
        """Return a formula for a condition whose shape is not known, though it must have one element."""
        return ge(_twin(atom_for(self._state, self._state.frame, (value, 0))), 1)

    def resolved(self, formula: Element) -> Dim | None:
        """Return a formula in the symbols that there are already, if that can be done."""
        if not isinstance(formula, int | Expr) or not all(
            a in self._symbols for a in _atoms(formula, _SIGNED, _CLAMPED)
        ):
            return None
        return substitute(formula, {atom: self._symbols[atom] for atom in _atoms(formula, _SIGNED, _CLAMPED)})

    def clamped(self, formula: Dim, new_symbol: Callable[[], Dim], *, is_size: bool = False) -> Dim:
        """Return `max(formula, 0)`, for a formula that is not `resolved`. With `is_size`, it is not negative."""
        factor, rest = self._split(formula)
        is_atom = isinstance(rest, Symbol)
        key = _twin(cast("Symbol", rest)) if is_atom else rest
        if key not in self._symbols:
            self._symbols[key] = new_symbol()
        if is_size and is_atom and self._state.facts.holds(ge(factor, 1)):
            self._symbols[rest] = self._symbols[key]
        return factor * self._symbols[key]

    def condition(self, formula: Dim, new_symbol: Callable[[], Dim]) -> Dim | None:
        """Return a bool's formula in symbols."""
        for atom in _atoms(formula, _CLAMPED):
            if atom not in self._symbols:
                self._symbols[atom] = new_symbol()
        return self.resolved(formula)

    def _split(self, formula: Dim) -> tuple[Dim, Dim]:
        """Write a formula as a size times one atom, if it is that, and otherwise as 1 times itself."""
        if len(signed := _atoms(formula, _SIGNED)) == 1:
            factor = self.resolved(exact_quotient(formula, signed[0]))
            if factor is not None and self._state.facts.holds(ge(factor, 0)):
                return factor, signed[0]
        return 1, formula

    def _trace(self, frame: Frame, value: SSAValue) -> Sequence[Element]:
        key = id(frame.steps), value
        if key not in self._traced:
            self._traced[key] = ()  # counts against the limit from now on
            self._traced[key] = self._formulas_of(frame, value)
        return self._traced[key]

    def _formulas_of(self, frame: Frame, value: SSAValue) -> Sequence[Element]:
        given = self._state.scope.simplified[frame.types[value]]
        if not isinstance(given, Tensor) or given.dims is None or not is_small(given.dims):
            return ()
        known = spread(given, given.dims)
        if None not in known:
            return known
        derived = self._derived(frame, value, given) if len(self._traced) <= _MAX_OPS_TRACED else ()
        formulas = []
        for index, element in enumerate(known):
            if element is None and len(derived) == len(known):
                element = derived[index]
            formulas.append(self._atom(frame, (value, index), given) if element is None else element)
        return formulas

    def _atom(self, frame: Frame, key: Hashable, given: Tensor) -> Dim:
        atom = atom_for(self._state, frame, key)
        if given.dtype == "bool":
            return ge(_twin(atom), 1)
        return _twin(atom) if atom in self._symbols else atom

    def _derived(self, frame: Frame, value: SSAValue, given: Tensor) -> Sequence[Element]:
        """Return what the op that defines a value makes of its operands' formulas."""
        if frame.caller is not None and value in frame.passed:
            return self._trace(frame.caller[0], frame.passed[value])
        op: Any = value.owner
        if (callee := frame.calls.get(op)) is not None and callee.is_expansion:
            return self._trace(callee, yielded(callee.body)[op.results.index(value)])
        if not isinstance(op, SymOp) or op.declaration.traits.random:
            return ()
        traits = op.declaration.traits
        if traits.moves and not (traits.elementwise and len(op.operands) > 1):
            return self._rule_on_formulas(frame, value, op, op.operands_named(traits.moves))
        return self._elementwise(frame, value, op, given) if traits.elementwise else ()

    def _elementwise(self, frame: Frame, value: SSAValue, op: SymOp, given: Tensor) -> Sequence[Element]:
        read = elements_read_by(op)
        operands = [self._with_formulas(frame, operand) for operand in read]
        if not all(map(is_fully_known, operands)):
            return ()
        rows = list(zip(*(spread(cast("Tensor", x), cast("Any", given.dims)) for x in operands), strict=True))
        dtypes = {cast("Tensor", x).dtype for x in operands}
        has_signed = any(_atoms(element, _SIGNED) for row in rows for element in row)
        polynomial = op.declaration.traits.polynomial
        if has_signed and polynomial and given.dtype == "int64" and dtypes <= SIGNED:
            return [polynomial(*row) for row in rows]
        computed: Sequence[Element] = ()
        if not has_signed and dtypes <= INTEGERS | {"bool"}:
            computed = self._rule_on_formulas(frame, value, op, read)
        elif len(rows) == 1 and given.dtype == "bool" and dtypes <= SIGNED:
            computed = self._compared(op, cast("Any", operands))
        if computed and all(isinstance(element, int | Expr) for element in computed):
            return computed
        kind = type(op), given.dtype, *op.properties, *map(fingerprint, op.properties.values())
        return [self._atom(frame, (kind, repr(row)), given) for row in rows]

    def _compared(self, op: SymOp, operands: Sequence[Tensor]) -> Sequence[Element]:
        """Compare a signed atom's twin instead, if the other side is a size and all negative numbers compare as 0."""
        elements = [cast("Dim", x.contents and x.contents[0]) for x in operands]
        signed = [element for element in elements if _atoms(element, _SIGNED)]
        others = [self.resolved(element) for element in elements if not _atoms(element, _SIGNED)]
        if len(signed) != 1 or not isinstance(atom := signed[0], Symbol) or len(others) != 1:
            return ()
        if others[0] is None or not self._state.facts.holds(ge(others[0], 0)):
            return ()

        def result_at(size: Dim) -> Sequence[Element]:
            changed = [x.replace(contents=[size]) if x.contents == (atom,) else x for x in operands]
            return _contents(self._try_rule(op, changed), 0)

        return result_at(_twin(atom)) if result_at(-1) == result_at(0) else ()

    def _rule_on_formulas(
        self, frame: Frame, value: SSAValue, op: SymOp, traced: Sequence[SSAValue]
    ) -> Sequence[Element]:
        def operand_type(operand: SSAValue) -> Type:
            if operand in traced:
                return self._with_formulas(frame, operand)
            return self._state.scope.simplified[frame.types[operand]]

        operands = op.with_gaps([operand_type(operand) for operand in op.operands])
        return _contents(self._try_rule(op, operands), list(op.results).index(cast("Any", value)))

    def _with_formulas(self, frame: Frame, value: SSAValue) -> Type:
        given = self._state.scope.simplified[frame.types[value]]
        formulas = self._trace(frame, value)
        return Tensor(given.dtype, given.dims, formulas) if formulas and isinstance(given, Tensor) else given


def _contents(results: Sequence[Type], position: int) -> Sequence[Element]:
    result = results[position] if results else None
    return (result.contents or ()) if isinstance(result, Tensor) else ()
