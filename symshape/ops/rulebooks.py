"""Adding a sparse convolution to a program, with the rulebook of an earlier layer wherever one serves."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from weakref import WeakKeyDictionary

from xdsl.ir import OpResult, SSAValue

from symshape.ir import Builder, SymOp, Tensor
from symshape.ir.literals import freeze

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
) -> list[SSAValue]:
    """Append a `sparse_conv`, and a `sparse_rulebook` unless an equal one is in reach. Return their results."""
    geometry = {"dilation": dilation} | ({"subm": True} if subm else {"stride": stride, "padding": padding})
    planned = _planned.setdefault(builder, {})
    key = (source_of_sites(x), _kernel_of(weight), freeze(list(geometry.items())))
    if key in planned and _in_open_block(planned[key]):
        return [builder.one("sparse_conv", x, planned[key], weight, bias)]
    planned[key] = builder.one("sparse_rulebook", x, builder.one("shape_of", weight, end=3), **geometry)
    return [builder.one("sparse_conv", x, planned[key], weight, bias), planned[key]]


def _producer(value: SSAValue) -> SymOp | None:
    return value.op if isinstance(value, OpResult) and isinstance(value.op, SymOp) else None


def _is_elementwise(op: SymOp) -> bool:
    return op.declaration.rule.__module__ == "symshape.rules.unary" or op.declaration.name == "identity"


def source_of_sites(x: SSAValue) -> SSAValue:
    """Return the earliest value that is sure to have the same set of sites: a tensor, or a regular rulebook."""
    while (op := _producer(x)) is not None:
        if op.declaration.name == "sparse_conv":
            plan = _producer(rulebook := op.operands[1])
            if plan is None or not plan.settings.get("subm"):
                return rulebook
        elif not _is_elementwise(op) and op.declaration.name not in ("coalesce", "with_values"):
            break
        x = op.operands[0]
    return x


def _kernel_of(weight: SSAValue) -> Hashable:
    """Return the kernel's sizes where they are declared. Otherwise the weight stands for them."""
    while (op := _producer(weight)) is not None and _is_elementwise(op):
        weight = op.operands[0]
    if op is not None and op.declaration.name == "constant":
        return tuple(op.settings["value"].shape[:3])
    return weight.type.dims[:3] if isinstance(weight.type, Tensor) and weight.type.dims else weight


def _in_open_block(value: SSAValue) -> bool:
    """A builder puts a block in its region when it is done, and from then on the block's values are out of reach."""
    return value.owner.parent_region() is None
