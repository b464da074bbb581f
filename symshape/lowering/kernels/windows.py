"""The arithmetic of sliding windows, shared by convolution and pooling."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from symshape.lowering.kernels.arrays import Array, xp


class WindowAxis(NamedTuple):
    """How `windows` windows of `taps` elements slide along one axis of `size` elements."""

    size: int
    taps: int
    stride: int
    dilation: int
    before: int
    after: int
    windows: int

    @property
    def reach(self) -> int:
        """The length that the windows cover, from the start of the padding."""
        return (self.windows - 1) * self.stride + window_span(self.taps, self.dilation)


def window_span(taps: int, dilation: int) -> int:
    return dilation * (taps - 1) + 1


def split_same_padding(total: int, padding: Sequence[int] | str) -> tuple[int, int]:
    """The padding before and after. Only "same_upper" puts the odd unit after."""
    total = max(total, 0)
    before = total // 2 if padding == "same_upper" else total - total // 2
    return before, total - before


def explicit_padding(padding: Sequence[int], axis: int) -> tuple[int, int]:
    return (padding[axis], padding[len(padding) // 2 + axis]) if padding else (0, 0)


def plan_windows(
    sizes: Sequence[int],
    kernel: Sequence[int],
    stride: Sequence[int],
    padding: Sequence[int] | str,
    dilation: Sequence[int],
    ceil_mode: bool = False,
    onnxruntime: bool = False,
) -> list[WindowAxis]:
    """Resolve the attributes of a convolution or a pooling against the spatial sizes of its input."""
    ones = (1,) * len(sizes)
    plan = []
    for axis, (size, taps, step, gap) in enumerate(zip(sizes, kernel, stride or ones, dilation or ones, strict=True)):
        span = window_span(taps, gap)
        if isinstance(padding, str):
            windows = -(-size // step)
            total = (windows - 1) * step + span - size
            before, after = split_same_padding(total, padding)
            if onnxruntime and total < 0 < size and span == taps:
                # onnxruntime halves a negative padding too, toward 0, and so skips the first elements.
                before = int((total + (padding == "same_lower")) / 2)
        else:
            before, after = explicit_padding(padding, axis)
            slack = before + size + after - span
            # onnxruntime rounds toward 0, unless the padding is one that it refuses.
            rounds_up = ceil_mode or (onnxruntime and slack < 0 and max(before, after) < taps)
            windows = (-(-slack // step) if rounds_up else slack // step) + 1
            if windows < 0:
                raise ValueError(f"a window of {span} is wider than spatial axis {axis}: {span + slack} with padding")
            if ceil_mode:
                windows = min(windows, -(-(before + size) // step))
        plan.append(WindowAxis(size, taps, step, gap, before, after, windows))
    return plan


def pad_for_windows(x: Array, plan: Sequence[WindowAxis], fill: float = 0) -> Array:
    """Pad the trailing axes so that every window lies inside. Gives `x` or a view of it if they all do already."""
    if any(axis.before < 0 for axis in plan):
        lead = [slice(None)] * (x.ndim - len(plan))
        x = x[*lead, *(slice(max(-axis.before, 0), None) for axis in plan)]
        plan = [axis._replace(size=axis.size + min(axis.before, 0), before=max(axis.before, 0)) for axis in plan]
    extents = (max(axis.reach, axis.before + axis.size) for axis in plan)
    shape = (*x.shape[: x.ndim - len(plan)], *extents)
    if shape == x.shape:
        return x
    padded = xp.full(shape, fill, x.dtype)
    unpadded_part(padded, plan)[...] = x
    return padded


def unpadded_part(padded: Array, plan: Sequence[WindowAxis]) -> Array:
    lead = [slice(None)] * (padded.ndim - len(plan))
    return padded[*lead, *(slice(axis.before, axis.before + axis.size) for axis in plan)]


def window_view(padded: Array, plan: Sequence[WindowAxis]) -> Array:
    """View the trailing axes as `[taps..., windows...]`, without a copy."""
    lead = padded.ndim - len(plan)
    steps = list(zip(plan, padded.strides[lead:], strict=True))
    shape = (*padded.shape[:lead], *(axis.taps for axis in plan), *(axis.windows for axis in plan))
    tap_strides = (axis.dilation * step for axis, step in steps)
    window_strides = (axis.stride * step for axis, step in steps)
    return xp.lib.stride_tricks.as_strided(padded, shape, (*padded.strides[:lead], *tap_strides, *window_strides))
