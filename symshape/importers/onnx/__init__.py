"""Reading ONNX models. `ops/` translates the ops, and `export` writes inferred shapes back."""

from symshape.importers.onnx.model import import_model
from symshape.importers.onnx.node import translates as onnx_op

__all__ = ["import_model", "onnx_op"]
