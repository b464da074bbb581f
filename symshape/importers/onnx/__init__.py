"""Reading ONNX models."""

from symshape.importers.onnx.node import translates as onnx_op

__all__ = ["onnx_op"]
