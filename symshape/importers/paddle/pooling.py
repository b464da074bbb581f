"""Pooling and unpooling."""

from __future__ import annotations

from typing import Any

from xdsl.ir import SSAValue

from symshape.importers.paddle.layers import padding_of
from symshape.importers.paddle.node import Node, Results, translates

_POOLS = {"max": "max_pool", "avg": "average_pool", "lp": "lp_pool"}


def _windows(node: Node, kernel: list[int], padding: list[int] | str) -> dict[str, Any]:
    """Return the windows' attributes. Paddle's ceil mode keeps a last window that starts past the input's end."""
    stride, rank = node.integers("strides"), len(kernel)
    windows: dict[str, Any] = {"kernel": kernel, "stride": stride, "padding": padding}
    if isinstance(padding, str) or not node.flag("ceil_mode"):
        return windows
    ends = list(zip(padding[rank:], stride, kernel, strict=True))
    if all(after + step <= taps for after, step, taps in ends):
        return windows | {"ceil_mode": True}
    return windows | {"padding": padding[:rank] + [after + step - 1 for after, step, _ in ends]}


def _pooled(node: Node, x: SSAValue, kind: str, kernel: list[int]) -> SSAValue:
    settings: dict[str, Any] = {"p": node.attribute("norm_type", float)} if kind == "lp" else {}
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
    return node.emit(_POOLS[kind], x, **_windows(node, kernel, padding), **settings)


@translates("pool2d", "pool3d", "lp_pool2d")
def _pool(node: Node) -> Results:
    kernel = node.fixed(1, "a kernel size") if node.has(1) else node.integers("kernel_size")
    return node.in_own_layout(_pooled(node, node.channels_first(node[0]), node.attribute("pooling_type", str), kernel))


@translates("max_pool2d_with_index", "max_pool3d_with_index")
def _max_pool_with_index(node: Node) -> Results:
    """Paddle numbers the places within each channel."""
    x, kernel = node[0], node.integers("kernel_size")
    if node.flag("adaptive") or node.flag("global_pooling") or not node.translation.is_used(node.op.results[1]):
        return _pooled(node, x, "max", kernel)
    windows = _windows(node, kernel, padding_of(node, len(kernel)))
    maxima, places = node.emit_all("max_pool_with_indices", x, **windows)
    plane = node.emit("reduce_prod", node.emit("shape_of", x, start=2))
    return [maxima, node.emit("cast", node.emit("mod", places, plane), to="int32")]


@translates("unpool", "unpool3d")
def _unpool(node: Node) -> Results:
    sizes = node.vector(2) if node.has(2) else node.integers("output_size")
    shape = node.emit("concat", node.emit("shape_of", node[0], end=2), sizes)
    zeros = node.emit("full", shape, node.emit("cast_like", 0, node[0]))
    planes, places, maxima = (node.emit("flatten", tensor, start=2) for tensor in (zeros, node[1], node[0]))
    return node.emit("reshape", node.emit("scatter_elements", planes, places, maxima, axis=2), shape)
