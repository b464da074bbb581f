"""Ops on elements that have no dtype, such as quantised ones and `i48`. They get shapes and demands, but no kernel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from xdsl.ir import SSAValue

from symshape.importers.mlir.node import ON_OTHER_ELEMENTS, TRANSLATORS, Node, Outputs, translates
from symshape.importers.mlir.ops.stablehlo.bodies import ELEMENTWISE
from symshape.importers.mlir.ops.upstream.elementwise import uncomputed, with_dtypes
from symshape.importers.mlir.records import Value

_CONSTANTS = ("arith.constant", "stablehlo.constant", "tosa.const")
_LAYERS = (
    "stablehlo.convolution", "stablehlo.dot", "stablehlo.dot_general", "stablehlo.dynamic_conv", "stablehlo.einsum",
    "tosa.avg_pool2d", "tosa.conv2d", "tosa.conv3d", "tosa.depthwise_conv2d", "tosa.fully_connected", "tosa.matmul",
    "tosa.max_pool2d", "tosa.resize", "tosa.transpose_conv2d",
)  # fmt: skip
"""Their shapes are the same for any elements."""


@translates("stablehlo.uniform_quantize", "stablehlo.uniform_dequantize", lowers=False)
def _elementwise(node: Node) -> Outputs:
    return uncomputed(node, *node.alike())


def _constant(node: Node) -> Outputs:
    sizes = [node.unknown("of a dynamic size") if size is None else size for size in node.result_sizes()]
    return uncomputed(node, node.one("expand", 0, sizes))


def _as_on_floats(node: Node) -> Outputs:
    def as_floats(values: Sequence[Value]) -> list[Value]:
        return [replace(value, type=value.type._replace(dtype=value.type.dtype or "float32")) for value in values]

    op = replace(node.op, operands=as_floats(node.op.operands), results=as_floats(node.op.results))
    inputs: list[SSAValue] = []
    for x, declared in zip(node.inputs, node.op.operands, strict=True):
        inputs += [x] if declared.type.dtype else with_dtypes(node, ["float32"], x)
    translator = TRANSLATORS.find(op.name)
    assert translator is not None
    (result,) = Node(node.translation, op, inputs).translate(translator)
    assert isinstance(result, SSAValue)
    return uncomputed(node, result)


_SAME_SHAPES = ELEMENTWISE - {"bitcast_convert", "constant", "return"}
ON_OTHER_ELEMENTS.update({f"stablehlo.{name}": _elementwise for name in _SAME_SHAPES})
ON_OTHER_ELEMENTS.update(dict.fromkeys(_CONSTANTS, _constant))
ON_OTHER_ELEMENTS.update(dict.fromkeys(_LAYERS, _as_on_floats))
