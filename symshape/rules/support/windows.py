"""The sizes that sliding windows give, shared by convolution and pooling."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from symshape.dims import Dim, ceildiv, ge, minimum
from symshape.ir import Context

Ints: TypeAlias = tuple[int, ...]
Padding: TypeAlias = Ints | Literal["same_upper", "same_lower"]
"""Every axis's amount before and then those after, or the side that takes the odd unit of an automatic padding."""


class Window(NamedTuple):
    """How a window slides along one axis. `padding` is None where it is automatic."""

    span: Dim
    stride: int
    padding: tuple[int, int] | None

    def count(self, size: Dim, *, ceil_mode: bool = False) -> Dim:
        """The number of places that the window takes on an axis of this size."""
        if self.padding is None:
            return ceildiv(size, self.stride)
        before, after = self.padding
        if ceil_mode:
            # The last window may hang over the end, but must start before the padding that follows the axis.
            return ceildiv(size + before + minimum(after - self.span + self.stride, 0), self.stride)
        return (size + before + after - self.span) // self.stride + 1

    def covered(self, count: Dim, extra: int = 0) -> Dim:
        """The size that this many windows and `extra` more elements cover, without the padding."""
        reach = (count - 1) * self.stride + self.span + extra
        if self.padding is None:
            return minimum(reach, count * self.stride)  # an automatic padding is never negative
        return reach - sum(self.padding)


def per_axis(cx: Context, name: str, values: Ints, count: int, *, least: int) -> Ints:
    """Check a list of `count` attributes. An empty list stands for the least that each may be."""
    cx.check(len(values) in (0, count), f"{name} needs {count} values, not {len(values)}")
    cx.check(all(value >= least for value in values), f"{name} must be at least {least}, not {list(values)}")
    return values or (least,) * count


def sliding_windows(cx: Context, kernel: Sequence[Dim], stride: Ints, padding: Padding, dilation: Ints) -> list[Window]:
    """Check the attributes of a convolution or a pooling, and return the window on each spatial axis."""
    rank = len(kernel)
    cx.check(rank > 0, "there must be at least one spatial axis")
    for taps in kernel:
        cx.require(ge(taps, 1), "the kernel cannot be empty")
    stride = per_axis(cx, "stride", stride, rank, least=1)
    dilation = per_axis(cx, "dilation", dilation, rank, least=1)
    margins: Sequence[tuple[int, int] | None] = [None] * rank
    if not isinstance(padding, str):
        amounts = per_axis(cx, "padding", padding, 2 * rank, least=0)
        margins = list(zip(amounts[:rank], amounts[rank:], strict=True))
    spans = [gap * (taps - 1) + 1 for gap, taps in zip(dilation, kernel, strict=True)]
    return list(map(Window, spans, stride, margins))
