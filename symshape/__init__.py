"""Symbolic shape inference that says at which sizes a program runs, and why it cannot."""

import importlib
from typing import TYPE_CHECKING, Any

from symshape.errors import InputError, LimitError, RepairError, ShapeError, SymshapeError, UnsupportedError

if TYPE_CHECKING:
    from symshape.api import compile, cost, infer, load, prove
    from symshape.editors.repairing import repair
    from symshape.editors.simplifying import simplify
    from symshape.importers.onnx import onnx_op
    from symshape.inference import Analysis, Demand, Verdict
    from symshape.inference.dialects import rule_for
    from symshape.ir import Context, Tensor, op
    from symshape.ops.tracing import trace

# Each name is imported on first use, so that `symshape --help` and pytest's start-up load nothing heavy.
_HOMES = {
    "compile": "api", "cost": "api", "infer": "api", "load": "api", "prove": "api", "trace": "ops.tracing",
    "onnx_op": "importers.onnx", "Analysis": "inference", "Context": "ir", "Tensor": "ir", "op": "ir",
    "Verdict": "inference", "Demand": "inference", "rule_for": "inference.dialects",
    "repair": "editors.repairing", "simplify": "editors.simplifying",
}  # fmt: skip

__all__ = [
    "Analysis",
    "Context",
    "Demand",
    "InputError",
    "LimitError",
    "RepairError",
    "ShapeError",
    "SymshapeError",
    "Tensor",
    "UnsupportedError",
    "Verdict",
    "compile",
    "cost",
    "infer",
    "load",
    "onnx_op",
    "op",
    "prove",
    "repair",
    "rule_for",
    "simplify",
    "trace",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name == "ops":
        return importlib.import_module("symshape.ops")
    if name not in _HOMES:
        raise AttributeError(f"module 'symshape' has no attribute {name!r}")
    return getattr(importlib.import_module(f"symshape.{_HOMES[name]}"), name)
