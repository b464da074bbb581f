"""The bodies that the names of `linalg`'s ops imply."""

from __future__ import annotations

from symshape.importers.mlir.node import Node
from symshape.importers.mlir.records import Block, Operation, Value
from symshape.ir.declared import Declared
from symshape.ir.dtypes import COMPLEX, FLOATS

_IN_MATH = "ceil erf exp floor log powf round rsqrt sqrt tanh"
FUNCTIONS = {
    "add": ("arith.addf", "arith.addi"), "sub": ("arith.subf", "arith.subi"), "mul": ("arith.mulf", "arith.muli"),
    "div": ("arith.divf", "arith.divsi"), "max": ("arith.maximumf", "arith.maxsi"),
    "min": ("arith.minimumf", "arith.minsi"), "div_unsigned": ("arith.divui",), "max_unsigned": ("arith.maxui",),
    "min_unsigned": ("arith.minui",), "abs": ("math.absf",), "negf": ("arith.negf",), "select": ("arith.select",),
} | {name: (f"math.{name}",) for name in _IN_MATH.split()}  # fmt: skip
"""The op for floats, and then any other for integers."""
_ON_BOOLS = {"add": "arith.ori", "mul": "arith.andi"}


class Body:
    """All arithmetic is in the output's type."""

    def __init__(self, node: Node) -> None:
        self.arguments = [Value("", Declared(operand.type.dtype, ())) for operand in node.op.operands]
        self._node = node
        self._output = self.arguments[-1]
        self._ops: list[Operation] = []

    def _append(self, name: str, *operands: Value, **attributes: object) -> Value:
        self._ops.append(op := Operation(name, list(operands), attributes=attributes))
        op.gives(self._output.type)
        return op.results[0]

    def cast(self, position: int) -> Value:
        value = self.arguments[position]
        if value.type == self._output.type:
            return value
        sign = "ui" if "unsigned" in f"{self._node.op_type} {self._node.attributes.get('cast')}" else "si"
        if value.type.dtype in FLOATS:
            return self._append("arith.extf" if self._output.type.dtype in FLOATS else f"arith.fpto{sign}", value)
        return self._append(f"arith.{sign}tofp" if self._output.type.dtype in FLOATS else f"arith.ext{sign}", value)

    def apply(self, function: str, *operands: Value) -> Value:
        dtype = self._output.type.dtype
        function = function.removesuffix("_signed")
        if function == "square":
            return self.apply("mul", *operands, *operands)
        if function == "reciprocal":
            return self.apply("div", self._append("arith.constant", value=1.0), *operands)
        if function not in FUNCTIONS:
            self._node.unknown(f"with the function {function}")
        if dtype in COMPLEX:
            return self._append(f"complex.{function}", *operands)
        if dtype == "bool" and function in _ON_BOOLS:
            return self._append(_ON_BOOLS[function], *operands)
        return self._append(FUNCTIONS[function][0 if dtype in FLOATS else -1], *operands)

    def accumulating(self, function: str, term: Value) -> Block:
        return self.yielding(self.apply(function, self._output, term))

    def multiplying(self) -> Block:
        """Add up the products of the first two operands, less their zero points if two follow."""
        factors = [self.cast(0), self.cast(1)]
        if len(self.arguments) == 5:
            factors = [self.apply("sub", factor, self.cast(zero)) for zero, factor in enumerate(factors, 2)]
        return self.accumulating("add", self.apply("mul", *factors))

    def yielding(self, value: Value) -> Block:
        return Block(self.arguments, [*self._ops, Operation("linalg.yield", [value])])
