"""What JAX's exports say of their inputs.

`@main` reads the inputs' sizes, solves for the symbols, asserts the rest of the signature, and calls the wrapped
function, whose first parameters are marked with the symbols' names.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from symshape import dims
from symshape.dims import Dim, Symbol, is_symbol_name, substitute, symbols_of
from symshape.importers.mlir.jax_division import callee_of, floored_op
from symshape.importers.mlir.records import Block, Module, Operation, Value
from symshape.ir import Payload
from symshape.ir.dtypes import INDICES

GLOBAL_CONSTANT = "jax.global_constant"
_MAX_FORMULA_SIZE = 64
_OPERATIONS: dict[str, Callable[[Dim, Dim], Dim]] = {
    "stablehlo.add": dims.add,
    "stablehlo.subtract": dims.sub,
    "stablehlo.multiply": dims.mul,
    "stablehlo.maximum": dims.maximum,
    "stablehlo.minimum": dims.minimum,
}


def parameters_of(module: Module, main: Block) -> dict[Value, Value]:
    """Return, for each input, the parameter of the wrapped function whose location has the input's name."""
    return {given: parameter for given, parameter in _passed(module, main) if given in main.arguments}


def named_sizes(module: Module, main: Block) -> dict[tuple[Value, int], Dim]:
    """Return the formula for each axis of an input that the export names."""
    sizes = _Sizes(module, main)
    asserted = [op.operands[0].maker for op in main.ops if _is_assertion(op)]
    marked = {str(parameter.attributes.get(GLOBAL_CONSTANT, "")): given for given, parameter in _passed(module, main)}
    unsolved = {name: given for name, given in marked.items() if is_symbol_name(name) and given in sizes.formulas}
    # A symbol may be computed from others, and they come in the alphabet's order.
    while solved := [name for name, given in unsolved.items() if sizes.solve(Symbol(name), given, bool(asserted))]:
        unsolved = {name: given for name, given in unsolved.items() if name not in solved}
    for test in asserted:
        if test and test.name == "stablehlo.compare" and test.attributes.get("comparison_direction") == "EQ":
            sizes.equate(test.operands)
    return {sizes.axes[axis]: formula for axis, formula in sizes.named.items()}


def _passed(module: Module, main: Block) -> Iterator[tuple[Value, Value]]:
    """Yield each operand of the wrapped function's call, and its parameter."""
    for op in main.ops:
        if (callee := callee_of(op, module)) and str(op.attributes["callee"]).startswith("_wrapped_jax_export_main"):
            yield from zip(op.operands, callee.arguments, strict=False)


def _is_assertion(op: Operation) -> bool:
    return op.attributes.get("call_target_name") == "shape_assertion" and bool(op.operands)


class _Sizes:
    """The scalars of `@main`, as formulas of a stand-in symbol for each dynamic axis of an input."""

    def __init__(self, module: Module, main: Block) -> None:
        self.axes: dict[Symbol, tuple[Value, int]] = {}
        self.named: dict[Symbol, Dim] = {}
        self.formulas: dict[Value, Dim] = {}
        self._quotients: dict[Value, tuple[Dim, Dim]] = {}
        self._module = module
        self._inputs = main.arguments
        for op in main.ops:
            if op.results and all(value.type.sizes == () and value.type.dtype in INDICES for value in op.results):
                self._follow(op)

    def solve(self, symbol: Symbol, value: Value, is_checked: bool) -> bool:
        """From `symbol = (axis + rest) // factor`, name the axis. Only assertions make that division exact."""
        numerator, factor = self._quotients.get(value, (self.formulas[value], 1))
        numerator = substitute(numerator, self.named)
        unnamed = self._unnamed(numerator)
        if len(unnamed) != 1 or not isinstance(factor, int) or self._unnamed(rest := numerator - unnamed[0]):
            return False
        if not is_checked and (factor, rest) != (1, 0):
            return False
        self.named[unnamed[0]] = factor * symbol - rest
        return True

    def equate(self, sides: Sequence[Value]) -> None:
        if len(sides) != 2 or not all(side in self.formulas for side in sides):
            return
        axis, formula = (substitute(self.formulas[side], self.named) for side in sides)
        if isinstance(axis, Symbol) and axis in self.axes and not self._unnamed(formula):
            self.named[axis] = formula

    def _unnamed(self, formula: Dim) -> list[Symbol]:
        return [symbol for symbol in symbols_of([formula]) if symbol in self.axes]

    def _follow(self, op: Operation) -> None:
        result = op.results[0]
        known = [self.formulas[operand] for operand in op.operands if operand in self.formulas]
        if any(not isinstance(formula, int) and formula.size > _MAX_FORMULA_SIZE for formula in known):
            return
        if op.name == "stablehlo.get_dimension_size":
            self._read(op)
        elif op.name == "stablehlo.constant":
            if isinstance(value := op.attributes.get("value"), Payload) and value.shape == ():
                self.formulas[result] = int(value.load().real)
        elif len(known) < len(op.operands):
            return
        elif op.name == "stablehlo.convert" and len(known) == 1:
            self.formulas[result] = known[0]
            if op.operands[0] in self._quotients:
                self._quotients[result] = self._quotients[op.operands[0]]
        elif op.name in _OPERATIONS and len(known) == 2:
            self.formulas[result] = _OPERATIONS[op.name](*known)
        elif len(known) >= 2 and known[-1] != 0 and self._is_divmod(op):
            self._quotients[result] = known[-2], known[-1]
            self.formulas[result] = known[-2] // known[-1]
            self.formulas[op.results[1]] = known[-2] % known[-1]

    def _read(self, op: Operation) -> None:
        axis = op.attributes.get("dimension")
        for position, x in enumerate(self._inputs):
            if op.operands == [x] and isinstance(axis, int) and (x.type.sizes or ())[axis : axis + 1] == (None,):
                stand_in = Symbol(f"{position}.{axis}")
                self.axes[stand_in] = x, axis
                self.formulas[op.results[0]] = stand_in

    def _is_divmod(self, op: Operation) -> bool:
        """Whether it calls a function that gives the quotient and the remainder of its last two parameters."""
        if (body := callee_of(op, self._module)) is None or len(op.results) != 2:
            return False
        applied = []
        for call in (value.maker for value in body.yielded):
            callee = call and callee_of(call, self._module)
            if call and callee and list(map(_unconverted, call.operands[-2:])) == body.arguments[-2:]:
                applied.append(floored_op(callee, self._module))
        return applied == ["floor_div", "mod"]


def _unconverted(value: Value) -> Value:
    maker = value.maker
    return maker.operands[0] if maker and maker.name == "stablehlo.convert" and maker.operands else value
