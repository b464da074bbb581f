"""Products and convolutions."""

from __future__ import annotations

import re
from collections.abc import Sequence

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.mlir.node import Node, Outputs, translates
from symshape.importers.mlir.ops.stablehlo.windows import fixed_padding
from symshape.ir.dtypes import FLOATS, bits_of

_LAYOUTS = re.compile(r"\[([^]]*)\]x\[([^]]*)\]->\[([^]]*)\]")


def _factors(node: Node) -> tuple[list[SSAValue], str]:
    """Return the operands in the dtype to multiply them in: the result's, unless that is too narrow a float."""
    given = [node.dtype_of(position) for position in range(2)]
    dtype = node.result_dtype()
    if dtype in FLOATS:
        widest = max(bits_of(name) or 0 for name in (dtype, *given) if name in FLOATS)
        if widest < 16 or widest != bits_of(dtype):
            dtype = f"float{max(widest, 32)}"
    return [_cast(node, node.input(position), own, dtype) for position, own in enumerate(given)], dtype


def _cast(node: Node, x: SSAValue, dtype: str, wanted: str) -> SSAValue:
    return x if dtype == wanted else node.one("cast", x, to=wanted, saturate=False)


@translates("stablehlo.dot_general")
def _dot_general(node: Node) -> Outputs:
    numbers = node.attribute("dot_dimension_numbers", kind=dict)
    factors, dtype = _factors(node)
    product = node.one(
        "dot_general",
        *factors,
        x_summed=numbers.get("lhs_contracting_dimensions", ()),
        y_summed=numbers.get("rhs_contracting_dimensions", ()),
        x_batch=numbers.get("lhs_batching_dimensions", ()),
        y_batch=numbers.get("rhs_batching_dimensions", ()),
    )
    return _cast(node, product, dtype, node.result_dtype())


@translates("stablehlo.dot")
def _dot(node: Node) -> Outputs:
    factors, dtype = _factors(node)
    product = node.one("dot_general", *factors, x_summed=(-1,), y_summed=(0,))
    return _cast(node, product, dtype, node.result_dtype())


@translates("stablehlo.einsum")
def _einsum(node: Node) -> Outputs:
    equation = node.string("einsum_config").replace(" ", "")
    factors, dtype = _factors(node)
    terms = equation.partition("->")[0].split(",")
    if "..." in equation:
        node.unknown("with an ellipsis")
    node.add("expect_shapes", *factors, patterns=[f"operand for {term!r}: {' '.join(term)}" for term in terms])
    return _cast(node, node.one("einsum", *factors, equation=equation), dtype, node.result_dtype())


def _layouts(node: Node) -> list[Sequence[int]]:
    """Return the axes of the input, the kernel and the result, in the order in which `sym` has them."""
    numbers = node.attribute("dimension_numbers")
    if not isinstance(numbers, str) or not (found := _LAYOUTS.fullmatch("".join(numbers.split()))):
        node.unknown("with dimension numbers in this form")
    layouts: list[Sequence[int]] = []
    for text, leading in zip(found.groups(), ("bf", "oi", "bf"), strict=True):
        labels = text.split(",")
        order = [*leading, *map(str, range(len(labels) - 2))]
        if sorted(labels) != sorted(order):
            raise InputError(f"the layout [{text}] must have each of {', '.join(order)} once")
        layouts.append([labels.index(label) for label in order])
    return layouts


@translates("stablehlo.convolution", "stablehlo.dynamic_conv")
def _convolution(node: Node) -> Outputs:
    input_axes, kernel_axes, result_axes = _layouts(node)
    (x, weight), dtype = _factors(node)
    padding = node.input(2) if node.op_type == "stablehlo.dynamic_conv" else fixed_padding(node, len(input_axes) - 2)
    weight = node.one("transpose", weight, perm=kernel_axes)
    if reversed_axes := [axis for axis, flag in enumerate(node.integers("window_reversal", ()), 2) if flag]:
        weight = node.one("flip", weight, axes=reversed_axes)
    y = node.one(
        "conv_general",
        node.one("transpose", x, perm=input_axes),
        weight,
        padding,
        stride=node.integers("window_strides", ()),
        dilation=node.integers("rhs_dilation", ()),
        spacing=node.integers("lhs_dilation", ()),
        groups=node.integer("feature_group_count", 1),
        batch_groups=node.integer("batch_group_count", 1),
    )
    y = node.one("transpose", y, perm=[result_axes.index(axis) for axis in range(len(result_axes))])
    return _cast(node, y, dtype, node.result_dtype())
