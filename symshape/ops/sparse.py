"""Sparse ops under the names, and with the attributes, that Paddle's users know."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from symshape.importers.kit.rulebooks import add_sparse_conv, add_sparse_inverse_conv, add_sparse_max_pool
from symshape.ops.convolution import Padding, padding_of, per_axis
from symshape.ops.recording import current_builder
from symshape.ops.tracing import Value, apply_one, as_operand, wrap


def sparse_conv3d(
    x: Any,
    weight: Any,
    bias: Any = None,
    *,
    stride: int | Sequence[int] = 1,
    padding: Padding = 0,
    dilation: int | Sequence[int] = 1,
    subm: bool = False,
) -> Value:
    """Convolve a COO tensor `[N, D, H, W, C]` with a weight `[kD, kH, kW, C, M]`.

    With `subm` the result has the input's sites, and stride and padding are ignored. Layers with the same sites and
    geometry share one rulebook.
    """
    convolved = add_sparse_conv(
        current_builder(),
        as_operand(x),
        as_operand(weight),
        None if bias is None else as_operand(bias),
        stride=per_axis(stride, "stride"),
        padding=padding_of(padding, channels_last=True),
        dilation=per_axis(dilation, "dilation"),
        subm=subm,
    )
    return wrap([convolved])[0]


def sparse_inverse_conv3d(x: Any, weight: Any, bias: Any = None) -> Value:
    """Convolve `x` back onto the sites and the grid that it had before its last regular convolution or pooling.

    It takes that layer's rulebook, so the weight `[kD, kH, kW, C, M]` must have that layer's kernel sizes.
    """
    added = None if bias is None else as_operand(bias)
    return wrap([add_sparse_inverse_conv(current_builder(), as_operand(x), as_operand(weight), added)])[0]


def sparse_max_pool3d(
    x: Any,
    kernel: int | Sequence[int],
    *,
    stride: int | Sequence[int] | None = None,
    padding: Padding = 0,
    dilation: int | Sequence[int] = 1,
) -> Value:
    """The largest stored value in each window of a COO tensor `[N, D, H, W, C]`. The default stride is the kernel."""
    pooled = add_sparse_max_pool(
        current_builder(),
        as_operand(x),
        kernel=per_axis(kernel, "kernel"),
        stride=per_axis(kernel if stride is None else stride, "stride"),
        padding=padding_of(padding, channels_last=True),
        dilation=per_axis(dilation, "dilation"),
    )
    return wrap([pooled])[0]


def values(x: Any) -> Value:
    """The stored values of a sparse tensor, as `[nnz, dense dims...]`."""
    return apply_one("sparse_values", x)


def indices(x: Any) -> Value:
    """The stored sites of a sparse tensor, as int64 `[sparse dims, nnz]`."""
    return apply_one("sparse_indices", x)
