"""Pooling and unpooling."""

from __future__ import annotations

import math
from typing import Any

from xdsl.ir import SSAValue

from symshape.importers.paddle.layers import padding_of
from symshape.importers.paddle.node import Node, Outputs, translates

_POOLS = {"max": "max_pool", "avg": "average_pool", "lp": "lp_pool"}


def _windows(node: Node, x: SSAValue, kernel: list[int], padding: list[int] | str) -> dict[str, Any]:
    """Return the windows' attributes. Paddle's ceil mode keeps a last window that starts past the input's end."""
    stride = node.integer_list("strides")
    windows: dict[str, Any] = {"kernel": kernel, "stride": stride, "padding": padding}
    if isinstance(padding, str):
        return windows
    befores = padding[: len(kernel)]
    afters = padding[len(kernel) :]
    if node.flag("ceil_mode"):
        agrees = all(after + step <= taps for after, step, taps in zip(afters, stride, kernel, strict=True))
        afters = [after + step - 1 for after, step in zip(afters, stride, strict=True)]
        windows |= {"ceil_mode": True} if agrees else {"padding": befores + afters}
    if max(stride) > 1:
        # Paddle's division truncates. Where no window fits, its size is ours only if the input is a stride short.
        least = [taps - before - after for taps, before, after in zip(kernel, befores, afters, strict=True)]
        sizes = node.one("shape_of", x, start=2)
        fits = node.one("greater_equal", sizes, least)
        gives_nothing = node.one("equal", node.one("add", sizes, stride), least)
        node.add("demand", node.one("logical_or", fits, gives_nothing), what="the window must fit the padded input")
    return windows


def _pooled(node: Node, x: SSAValue, kind: str, kernel: list[int], **attributes: Any) -> SSAValue:
    if node.flag("global_pooling"):
        return node.one(f"global_{_POOLS[kind]}", x, **attributes)
    if node.flag("adaptive"):
        return node.one({"max": "adaptive_max_pool", "avg": "adaptive_average_pool"}[kind], x, size=kernel)
    padding = padding_of(node, len(kernel))
    if kind == "avg" and not node.flag("exclusive"):
        if isinstance(padding, list) and node.flag("ceil_mode"):  # the padding counts, but no overhang does
            x = node.one("pad", x, padding, None, range(2, 2 + len(kernel)))
            padding = [0] * len(padding)
        else:
            attributes["count_padding"] = True
    return node.one(_POOLS[kind], x, **_windows(node, x, kernel, padding), **attributes)


@translates("pool2d", "pool3d")
def _pool(node: Node) -> Outputs:
    kernel = node.fixed(1, "a kernel size") if node.has(1) else node.integer_list("kernel_size")
    return node.in_own_layout(_pooled(node, node.channels_first(node.input(0)), node.string("pooling_type"), kernel))


@translates("lp_pool2d")
def _lp_pool(node: Node) -> Outputs:
    """Paddle sums the powers of the elements, not those of their magnitudes."""
    x = node.channels_first(node.input(0))
    kernel = node.integer_list("kernel_size")
    order = node.number("norm_type")
    if order == math.inf:
        return node.in_own_layout(_pooled(node, x, "max", kernel))
    if order % 2 == 0:
        return node.in_own_layout(_pooled(node, x, "lp", kernel, p=order))
    powers = node.one("pow", x, order)
    sums = (_pooled(node, node.one("relu", part), "lp", kernel, p=1) for part in (powers, node.one("neg", powers)))
    return node.in_own_layout(node.one("pow", node.one("sub", *sums), 1 / order))


@translates("max_pool2d_with_index", "max_pool3d_with_index")
def _max_pool_with_index(node: Node) -> Outputs:
    """Paddle numbers the places within each channel."""
    x = node.input(0)
    kernel = node.integer_list("kernel_size")
    if not node.wants(1):
        return _pooled(node, x, "max", kernel)
    if node.flag("adaptive") or node.flag("global_pooling"):
        size = [1] * len(kernel) if node.flag("global_pooling") else kernel
        maxima, places = node.add("adaptive_max_pool_with_indices", x, size=size)
    else:
        windows = _windows(node, x, kernel, padding_of(node, len(kernel)))
        maxima, places = node.add("max_pool_with_indices", x, **windows)
        places = node.one("mod", places, node.one("reduce_prod", node.one("shape_of", x, start=2)))
    return [maxima, node.one("cast", places, to="int32")]


@translates("fractional_max_pool2d", "fractional_max_pool3d")
def _fractional_max_pool(node: Node) -> Outputs:
    size = node.integer_list("output_size")
    kernel = node.integer_list("kernel_size")
    offset = node.number("random_u") or None
    maxima, places = node.add("fractional_max_pool", node.input(0), size=size, kernel=kernel, offset=offset)
    return [maxima, node.one("cast", places, to="int32")]


@translates("unpool", "unpool3d")
def _unpool(node: Node) -> Outputs:
    sizes = node.vector(2) if node.has(2) else node.integer_list("output_size")
    shape = node.one("concat", node.one("shape_of", node.input(0), end=2), sizes)
    zeros = node.one("full", shape, node.constant_like(0, node.input(0)))
    planes, places, maxima = (node.one("flatten", tensor, start=2) for tensor in (zeros, node.input(1), node.input(0)))
    return node.one("reshape", node.one("scatter_elements", planes, places, maxima, axis=2), shape)
