"""Adding a sparse convolution to a program, with the rulebook of an earlier layer wherever one serves."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from weakref import WeakKeyDictionary

from xdsl.ir import OpResult, SSAValue

from symshape.importers.kit.emitter import payload_of
from symshape.ir import Builder, SymOp, Tensor
from symshape.ir.literals import freeze
from symshape.rules.sparse_conv import sparse_conv

_planned: WeakKeyDictionary[Builder, dict[Hashable, SSAValue]] = WeakKeyDictionary()
"""Each unfinished program's rulebooks, by their sites, kernel and geometry."""


def add_sparse_conv(
    builder: Builder,
    x: SSAValue,
    weight: SSAValue,
    bias: SSAValue | None,
    *,
    stride: Sequence[int],
    padding: Sequence[int] | str,
    dilation: Sequence[int],
    subm: bool,
) -> SSAValue:
    """Append a `sparse_conv`, and a `sparse_rulebook` unless an equal one is in reach."""
    geometry = {"dilation": dilation} | ({"subm": True} if subm else {"stride": stride, "padding": padding})
    planned = _planned.setdefault(builder, {})
    key = (source_of_sites(x), _kernel_of(weight), freeze(list(geometry.items())))
    if key not in planned or not _in_open_block(planned[key]):
        planned[key] = builder.one("sparse_rulebook", x, builder.one("shape_of", weight, end=3), **geometry)
    return builder.one("sparse_conv", x, planned[key], weight, bias)


def _producer(value: SSAValue) -> SymOp | None:
    return value.op if isinstance(value, OpResult) and isinstance(value.op, SymOp) else None


def source_of_sites(x: SSAValue) -> SSAValue:
    """Return the earliest value that is sure to have the same set of sites: a tensor, or a regular rulebook."""
    while (op := _producer(x)) is not None:
        if op.declaration is sparse_conv:
            plan = _producer(rulebook := op.operands[1])
            if plan is None or not plan.given_attributes.get("subm"):
                return rulebook
        elif not op.declaration.traits.keeps_sites:
            break
        x = op.operands[0]
    return x


def _kernel_of(weight: SSAValue) -> Hashable:
    """Return the kernel's sizes where they are declared. Otherwise the weight stands for them."""
    while (op := _producer(weight)) is not None and op.declaration.traits.elementwise and _reads_one_operand(op):
        weight = op.operands[0]
    if payload := payload_of(weight):
        return payload.shape[:3]
    return weight.type.dims[:3] if isinstance(weight.type, Tensor) and weight.type.dims else weight


def _reads_one_operand(op: SymOp) -> bool:
    return len(op.operands) - len(op.declaration.traits.shape_only) == 1


def _in_open_block(value: SSAValue) -> bool:
    """A builder puts a block in its region when it is done, and from then on the block's values are out of reach."""
    return value.owner.parent_region() is None
