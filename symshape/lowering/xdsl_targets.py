"""Lowering for `xdsl-opt`: targets that print a module with its weights inside, and a pass that writes files."""

from __future__ import annotations

from dataclasses import dataclass
from typing import IO, ClassVar

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.passes import ModulePass
from xdsl.utils.target import Target

from symshape.inference import analyse
from symshape.inference.program import Request
from symshape.lowering.emitter import lower

SOURCE_ATTRIBUTE = "sym.source"


@dataclass(frozen=True)
class LowerPass(ModulePass):
    """Emit the program: to `output` with its weights beside it, or else into the module's `sym.source` attribute."""

    name = "sym-lower"

    target: str = "numpy"
    output: str | None = None
    check_shapes: bool = False

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        lowered = lower(analyse(Request(op)), self.target, self.check_shapes)
        if self.output is None:
            op.attributes[SOURCE_ATTRIBUTE] = StringAttr(lowered.self_contained())
        else:
            lowered.write(self.output)


@dataclass(frozen=True)
class _PythonTarget(Target):
    library: ClassVar[str]

    check_shapes: bool = False

    def emit(self, ctx: Context, module: ModuleOp, output: IO[str]) -> None:
        output.write(lower(analyse(Request(module)), self.library, self.check_shapes).self_contained())


@dataclass(frozen=True)
class NumpyTarget(_PythonTarget):
    name = "sym-numpy"
    library = "numpy"


@dataclass(frozen=True)
class CupyTarget(_PythonTarget):
    name = "sym-cupy"
    library = "cupy"
