"""Adding a sparse convolution or pooling to a program, with the rulebook of an earlier layer wherever one serves."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from xdsl.ir import OpResult, SSAValue

from symshape.errors import InputError
from symshape.importers.kit.emitter import payload_of
from symshape.ir import Builder, SymOp, Tensor
from symshape.ir.literals import freeze
from symshape.rules.sparse_conv import sparse_conv, sparse_inverse_conv, sparse_max_pool, sparse_rulebook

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
    rulebook = _rulebook(builder, x, _kernel_of(weight), lambda: builder.one("shape_of", weight, end=3), geometry)
    return builder.one("sparse_conv", x, rulebook, weight, bias)


def add_sparse_max_pool(
    builder: Builder,
    x: SSAValue,
    *,
    kernel: Sequence[int],
    stride: Sequence[int],
    padding: Sequence[int] | str,
    dilation: Sequence[int],
) -> SSAValue:
    geometry = {"dilation": dilation, "stride": stride, "padding": padding}
    rulebook = _rulebook(builder, x, tuple(kernel), lambda: builder.one("sizes", value=tuple(kernel)), geometry)
    return builder.one("sparse_max_pool", x, rulebook)


def add_sparse_inverse_conv(builder: Builder, x: SSAValue, weight: SSAValue, bias: SSAValue | None) -> SSAValue:
    """Append a `sparse_inverse_conv` with the rulebook of the layer that made the sites of `x`."""
    rulebook = source_of_sites(x)
    if (plan := _producer(rulebook)) is None or plan.declaration is not sparse_rulebook:
        raise InputError("an inverse convolution needs an input whose sites a regular convolution or a pooling made")
    return builder.one("sparse_inverse_conv", x, rulebook, plan.operands[0], weight, bias)


def _rulebook(
    builder: Builder, x: SSAValue, kernel: Hashable, add_sizes: Callable[[], SSAValue], geometry: dict[str, Any]
) -> SSAValue:
    planned = _planned.setdefault(builder, {})
    key = (source_of_sites(x), kernel, freeze(list(geometry.items())))
    if key not in planned or not _in_open_block(planned[key]):
        planned[key] = builder.one("sparse_rulebook", x, add_sizes(), **geometry)
    return planned[key]


def _producer(value: SSAValue) -> SymOp | None:
    return value.op if isinstance(value, OpResult) and isinstance(value.op, SymOp) else None


def source_of_sites(x: SSAValue) -> SSAValue:
    """Return the earliest value that is sure to have the same set of sites: a tensor, or a regular rulebook."""
    while (op := _producer(x)) is not None:
        if op.declaration is sparse_inverse_conv:
            x = op.operands[2]
            continue
        if op.declaration in (sparse_conv, sparse_max_pool):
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
