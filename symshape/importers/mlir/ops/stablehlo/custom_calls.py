"""`custom_call`, by its target, and `composite`."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from symshape.importers.mlir.node import TRANSLATORS, Node, Outputs, shape_rule, translates
from symshape.importers.mlir.ops.stablehlo.control import unchanged
from symshape.ir import Context, Tensor

_PREAMBLE = "Input shapes do not match the polymorphic shapes specification. "
_SENTENCE_END = re.compile(r"\.(?:\s|$)")
_PLACEHOLDER = re.compile(r" \(= \{\d+\}\)| \{\d+\}")


def call_config(node: Node) -> dict[str, Any]:
    name = "mhlo.backend_config" if "mhlo.backend_config" in node.attributes else "backend_config"
    return dict(node.attribute(name, kind=dict))


def _shape_assertion(node: Node) -> Outputs:
    """The first sentence that is not the same in all of JAX's messages says what is demanded."""
    message = node.string("error_message", "").removeprefix(_PREAMBLE)
    node.add("demand", node.input(0), what=_PLACEHOLDER.sub("", _SENTENCE_END.split(message)[0]))
    return ()


CUSTOM_CALLS: dict[str, Callable[[Node], Outputs]] = {
    "shape_assertion": _shape_assertion,
    "Sharding": unchanged,
    "LayoutConstraint": unchanged,
    "annotate_device_placement": unchanged,
}
"""By target. Operands that only give the results' shapes come last."""


@translates("stablehlo.custom_call")
def _custom_call(node: Node) -> Outputs:
    target = node.string("call_target_name")
    if target in CUSTOM_CALLS:
        return CUSTOM_CALLS[target](node)
    positions = node.integers("indices_of_shape_operands", None) or node.unknown(f"@{target}")
    shapes = [node.input(position) for position in positions]
    others = [value for position, value in enumerate(node.inputs) if position not in positions]
    dtypes = tuple(map(node.result_dtype, range(len(node.op.results))))
    return TRANSLATORS.by_shape_rule(
        node, "custom_call", others, shapes, results=len(dtypes), target=target, dtypes=dtypes
    )


@shape_rule("custom_call", translated=False)
def _with_given_shapes(
    cx: Context, operands: list[Tensor], shapes: list[Tensor], *, target: str, dtypes: tuple[str, ...]
) -> list[Tensor]:
    cx.check(len(shapes) == len(dtypes), "there must be a shape for each result")
    cx.unchecked(f"what @{target} demands of its operands is not known")
    return [Tensor(dtype, cx.sizes(shape)) for dtype, shape in zip(dtypes, shapes, strict=True)]


@translates("stablehlo.composite")
def _composite(node: Node) -> Outputs:
    """One that stands for an op of CHLO is translated as that op, which is shorter than its decomposition."""
    name = node.string("name")
    translator = TRANSLATORS.find(name) if name.startswith("chlo.") else None
    if translator is None or ("", name) in TRANSLATORS.without_kernel:
        return node.inline(node.function(node.string("decomposition")), *node.inputs)
    op = replace(node.op, name=name, attributes=node.attribute("composite_attributes", {}, dict))
    return translator(Node(node.translation, op, node.inputs))
