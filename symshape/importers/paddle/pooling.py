"""Pooling and unpooling."""

from __future__ import annotations

from typing import Any

from xdsl.ir import SSAValue

from symshape.importers.paddle.layers import padding_of
from symshape.importers.paddle.node import Node, Results, translates

_POOLS = {"max": "max_pool", "avg": "average_pool", "lp": "lp_pool"}


def _windows(node: Node, x: SSAValue, kernel: list[int], padding: list[int] | str) -> dict[str, Any]:
    """Return the windows' attributes. Paddle's ceil mode keeps a last window that starts past the input's end."""
    stride, rank = node.integers("strides"), len(kernel)
    windows: dict[str, Any] = {"kernel": kernel, "stride": stride, "padding": padding}
    if isinstance(padding, str):
        return windows
    befores, afters = padding[:rank], padding[rank:]
    if node.flag("ceil_mode"):
        agrees = all(after + step <= taps for after, step, taps in zip(afters, stride, kernel, strict=True))
        afters = [after + step - 1 for after, step in zip(afters, stride, strict=True)]
        windows |= {"ceil_mode": True} if agrees else {"padding": befores + afters}
    if max(stride) > 1:  # Paddle's division truncates, so where no window fits, its size and ours would differ
        least = [taps - before - after for taps, before, after in zip(kernel, befores, afters, strict=True)]
        fits = node.emit("greater_equal", node.emit("shape_of", x, start=2), least)
        node.emit_all("demand", fits, what="the window must fit the padded input")
    return windows


def _pooled(node: Node, x: SSAValue, kind: str, kernel: list[int], **settings: Any) -> SSAValue:
    if node.flag("global_pooling"):
        return node.emit(f"global_{_POOLS[kind]}", x, **settings)
    if node.flag("adaptive"):
        return node.emit({"max": "adaptive_max_pool", "avg": "adaptive_average_pool"}[kind], x, size=kernel)
    padding = padding_of(node, len(kernel))
    if kind == "avg" and not node.flag("exclusive"):
        if isinstance(padding, list) and node.flag("ceil_mode"):  # the padding counts, but no overhang does
            x, padding = node.emit("pad", x, padding, None, range(2, 2 + len(kernel))), [0] * len(padding)
        else:
            settings["count_padding"] = True
    return node.emit(_POOLS[kind], x, **_windows(node, x, kernel, padding), **settings)


@translates("pool2d", "pool3d")
def _pool(node: Node) -> Results:
    kernel = node.fixed(1, "a kernel size") if node.has(1) else node.integers("kernel_size")
    return node.in_own_layout(_pooled(node, node.channels_first(node[0]), node.attribute("pooling_type", str), kernel))


@translates("lp_pool2d")
def _lp_pool(node: Node) -> Results:
    """Paddle sums the powers of the elements, not those of their magnitudes."""
    x, kernel, order = node.channels_first(node[0]), node.integers("kernel_size"), node.attribute("norm_type", float)
    if order % 2 == 0:
        return node.in_own_layout(_pooled(node, x, "lp", kernel, p=order))
    powers = node.emit("pow", x, order)
    sums = (_pooled(node, node.emit("relu", part), "lp", kernel, p=1) for part in (powers, node.emit("neg", powers)))
    return node.in_own_layout(node.emit("pow", node.emit("sub", *sums), 1 / order))


@translates("max_pool2d_with_index", "max_pool3d_with_index")
def _max_pool_with_index(node: Node) -> Results:
    """Paddle numbers the places within each channel."""
    x, kernel = node[0], node.integers("kernel_size")
    if not node.translation.is_used(node.op.results[1]):
        return _pooled(node, x, "max", kernel)
    if node.flag("adaptive") or node.flag("global_pooling"):
        size = [1] * len(kernel) if node.flag("global_pooling") else kernel
        maxima, places = node.emit_all("adaptive_max_pool_with_indices", x, size=size)
    else:
        windows = _windows(node, x, kernel, padding_of(node, len(kernel)))
        maxima, places = node.emit_all("max_pool_with_indices", x, **windows)
        places = node.emit("mod", places, node.emit("reduce_prod", node.emit("shape_of", x, start=2)))
    return [maxima, node.emit("cast", places, to="int32")]


@translates("fractional_max_pool2d", "fractional_max_pool3d")
def _fractional_max_pool(node: Node) -> Results:
    size, kernel, offset = node.integers("output_size"), node.integers("kernel_size"), node.attribute("random_u", float)
    maxima, places = node.emit_all("fractional_max_pool", node[0], size=size, kernel=kernel, offset=offset or None)
    return [maxima, node.emit("cast", places, to="int32")]


@translates("unpool", "unpool3d")
def _unpool(node: Node) -> Results:
    sizes = node.vector(2) if node.has(2) else node.integers("output_size")
    shape = node.emit("concat", node.emit("shape_of", node[0], end=2), sizes)
    zeros = node.emit("full", shape, node.emit("cast_like", 0, node[0]))
    planes, places, maxima = (node.emit("flatten", tensor, start=2) for tensor in (zeros, node[1], node[0]))
    return node.emit("reshape", node.emit("scatter_elements", planes, places, maxima, axis=2), shape)
