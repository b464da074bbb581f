"""Ops that write updates into a copy of a tensor."""

from symshape.importers.onnx.node import plain

plain("Scatter", "scatter_elements", "axis")
plain("ScatterElements", "scatter_elements", "axis", "reduction")
plain("ScatterND", "scatter_nd", "reduction")
plain("TensorScatter", "tensor_scatter", "axis", "mode")
