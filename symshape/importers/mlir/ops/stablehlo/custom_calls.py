"""`custom_call`, by its target, and `composite`."""

from __future__ import annotations

from collections.abc import Callable

from symshape.importers.mlir.node import Node, Outputs, translates

CUSTOM_CALLS: dict[str, Callable[[Node], Outputs]] = {}
"""By target. Operands that only give the results' shapes come last."""


@translates("stablehlo.custom_call")
def _custom_call(node: Node) -> Outputs:
    target = node.string("call_target_name")
    if target in CUSTOM_CALLS:
        return CUSTOM_CALLS[target](node)
    node.unknown(f"@{target}")
