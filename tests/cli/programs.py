"""Small programs for the command line's tests."""

from onnx import TensorProto, helper

PRODUCT = """\
sym.func @main(%x: float32[B, M, K], %w: float32[B, K2, N]) {
  %product = sym.bmm %x, %w
  %y = sym.isnan %product
  sym.return %y
}
"""

CONTRADICTION = """\
sym.func @main(%x: float32[1, M, K], %a: float32[1, 3, 2], %b: float32[1, 4, 2]) {
  %near = sym.bmm %x, %a
  %far = sym.bmm %x, %b
  sym.return %near, %far
}
"""


def function(parameters, *lines, returns="%y"):
    return "\n".join([f"sym.func @main({parameters}) {{", *lines, f"sym.return {returns}", "}", ""])


def model(nodes, inputs, outputs=("y",), functions=(), initializers=()):
    """Return the bytes of an ONNX model whose inputs are float32."""
    graph = helper.make_graph(
        nodes,
        "test",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in inputs.items()],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        initializers,
    )
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid("vendor", 1)]
    return helper.make_model(graph, opset_imports=opsets, functions=functions).SerializeToString()


def relu_model(shape, source="x", result="y"):
    return model([helper.make_node("Relu", [source], [result])], {source: shape}, [result])
