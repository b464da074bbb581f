"""The number of windows that a pooling has along an axis, by ONNX's specification and in onnxruntime."""

from symshape.dims import Dim, any_of, eq, ge, gt, maximum
from symshape.ir import Context
from symshape.rules.support.runtimes import RUNTIMES_DIFFER
from symshape.rules.support.windows import Window


def specified_count(cx: Context, window: Window, size: Dim, ceil_mode: bool) -> Dim:
    """Unlike a convolution, a pooling may find no place for its window and give an empty result."""
    count = window.count(size, ceil_mode=ceil_mode)
    _require_suited(cx, ge(count, 0), window, size)
    return count


def onnxruntime_count(cx: Context, window: Window, taps: int, size: Dim, ceil_mode: bool) -> Dim:
    """Count the windows as onnxruntime does where it runs, and elsewhere as the specification does.

    Let the slack be the padded size less the window's span. Outside ceil mode, the specification counts
    `floor(slack / stride) + 1` windows. onnxruntime rounds toward 0, which may give one more at a negative slack.
    """
    if window.padding is None:
        _assume_padded_as_specified(cx, window, taps, size)
        return window.count(size)
    if max(window.padding) >= taps:
        cx.warn("onnxruntime refuses a padding as large as the kernel", is_refusal=True)
        return specified_count(cx, window, size, ceil_mode)
    stride = window.stride
    slack = size + sum(window.padding) - window.span
    if ceil_mode or stride == 1 or cx.may_assume(ge(slack, 0), RUNTIMES_DIFFER):
        return specified_count(cx, window, size, ceil_mode)

    specified = window.count(size)
    _require_suited(cx, gt(slack, -2 * stride), window, size)
    # An empty axis, which onnxruntime refuses, gains nothing by its rounding.
    _require_suited(cx, any_of(ge(size, 1), ge(specified, 0)), window, size)
    count = cx.choose(gt(slack, -stride), maximum(specified, 1), 0)
    if not cx.prove(eq(count, specified)):
        cx.warn("where the window is wider than the padded input, onnxruntime has one more than ONNX specifies")
    return count


def _assume_padded_as_specified(cx: Context, window: Window, taps: int, size: Dim) -> None:
    if window.span != taps:
        # They differ at every size, and ONNX's own tests hold to the specification.
        cx.warn("onnxruntime leaves the dilation out of an automatic padding, and may give a smaller result")
    elif taps < window.stride:
        reach = (window.count(size) - 1) * window.stride + taps
        # Subsampling ends before its input at everyday sizes, so a lowered program accepts them.
        if not cx.may_assume(ge(reach, size), RUNTIMES_DIFFER, narrow=True):
            cx.warn("onnxruntime may refuse an automatic padding that is negative", is_refusal=True)


def _require_suited(cx: Context, condition: Dim, window: Window, size: Dim) -> None:
    cx.require(condition, f"a window that spans {window.span} must suit the size {size}")
