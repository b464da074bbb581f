"""Softmax and the normalisations."""

from symshape.dims import Dim, any_of, eq
from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import FLOATS


def _along(cx: Context, x: Tensor, axis: int) -> Tensor:
    cx.dtype(x, among=FLOATS)
    if x.dims is not None:
        cx.axis(axis, x.rank)
    return x.like()


@op(keeps_dtype=True)
def softmax(cx: Context, x: Tensor, *, axis: int = -1) -> Tensor:
    """`exp(x)`, scaled to sum to 1 along the axis."""
    return _along(cx, x, axis)


@op(keeps_dtype=True)
def log_softmax(cx: Context, x: Tensor, *, axis: int = -1) -> Tensor:
    """The logarithm of `softmax`."""
    return _along(cx, x, axis)


@op(keeps_dtype=True)
def hardmax(cx: Context, x: Tensor, *, axis: int = -1) -> Tensor:
    """1 at the first maximum along the axis, and 0 elsewhere."""
    return _along(cx, x, axis)


@op(keeps_dtype=True)
def lp_norm(cx: Context, x: Tensor, *, axis: int = -1, p: float = 2) -> Tensor:
    """Divide by the p-norm along the axis. A vector of zeros stays as it is."""
    cx.check(p > 0, f"p must be above 0, not {p}")
    return _along(cx, x, axis)


def _ranked_floats(cx: Context, *parameters: Tensor | None) -> list[Tensor]:
    """Check the dtypes of scales and their kin, which may be wider than the input's, and return those of known rank."""
    for parameter in parameters:
        cx.dtype(parameter, among=FLOATS)
    return [parameter for parameter in parameters if parameter is not None and parameter.dims is not None]


def _scaled(cx: Context, x: Tensor, axis: int, *parameters: Tensor | None) -> Tensor:
    for parameter in _ranked_floats(cx, *parameters):
        if x.dims is not None:
            cx.broadcast_to(parameter.shape, x.dims)
    return _along(cx, x, axis)


@op(dtype_peers=[("x", "scale", "bias")])
def layer_norm(
    cx: Context,
    x: Tensor,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    axis: int = -1,
    epsilon: float = 1e-5,
) -> tuple[Tensor, Tensor, Tensor]:
    """Standardise over the axes from `axis` on. Also gives the mean and the inverse deviation, in float32 at least."""
    y = _scaled(cx, x, axis, scale, bias)
    kept = None if x.dims is None else x.dims[:axis] + (1,) * len(x.dims[axis:])
    statistic = Tensor(x.dtype if x.dtype in (None, "float64") else "float32", kept)
    return y, statistic, statistic


@op(keeps_dtype=True, dtype_peers=[("x", "scale")])
def rms_norm(cx: Context, x: Tensor, scale: Tensor | None = None, *, axis: int = -1, epsilon: float = 1e-5) -> Tensor:
    """Divide by the root mean square over the axes from `axis` on."""
    return _scaled(cx, x, axis, scale)


def _channels(cx: Context, x: Tensor) -> Dim | None:
    cx.dtype(x, among=FLOATS)
    if x.dims is None:
        return None
    cx.check(x.rank >= 2, f"the input must have rank 2 or more, not {x.rank}")
    return x.dims[1]


def _per_channel(cx: Context, channels: Dim | None, *parameters: Tensor | None) -> None:
    for parameter in _ranked_floats(cx, *parameters):
        (length,) = cx.shape(parameter, 1, "a value per channel")
        channels = length if channels is None else cx.equal(channels, length, "numbers of channels")


@op(keeps_dtype=True)
def batch_norm(
    cx: Context,
    x: Tensor,
    scale: Tensor,
    bias: Tensor,
    mean: Tensor,
    variance: Tensor,
    *,
    epsilon: float = 1e-5,
    channels_last: bool = False,
) -> Tensor:
    """Standardise each channel by the given statistics. A vector is a batch with one channel."""
    planes = Tensor(x.dtype, (*x.dims, 1)) if x.dims is not None and x.rank == 1 else x
    channels = _channels(cx, planes)
    _per_channel(cx, planes.dims[-1] if channels_last and planes.dims else channels, scale, bias, mean, variance)
    return x.like()


@op
def batch_norm_training(
    cx: Context,
    x: Tensor,
    scale: Tensor,
    bias: Tensor,
    mean: Tensor,
    variance: Tensor,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
) -> tuple[Tensor, Tensor, Tensor]:
    """Standardise each channel by the batch's own statistics, and blend those into the running mean and variance."""
    return batch_norm(cx, x, scale, bias, mean, variance), mean.like(), variance.like()


@op(keeps_dtype=True)
def instance_norm(
    cx: Context, x: Tensor, scale: Tensor | None = None, bias: Tensor | None = None, *, epsilon: float = 1e-5
) -> Tensor:
    """Standardise each channel of each item."""
    _per_channel(cx, _channels(cx, x), scale, bias)
    return x.like()


@op(keeps_dtype=True)
def group_norm(
    cx: Context,
    x: Tensor,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    groups: int,
    epsilon: float = 1e-5,
) -> Tensor:
    """Standardise each group of channels. `scale` and `bias` hold a value per channel, or one per group."""
    cx.check(groups > 0, f"groups must be at least 1, not {groups}")
    lengths = [cx.shape(parameter, 1, "a scale or a bias")[0] for parameter in _ranked_floats(cx, scale, bias)]
    if (channels := _channels(cx, x)) is not None:
        cx.require(eq(channels % groups, 0), f"{channels} channels must divide into {groups} groups")
        for length in lengths:
            problem = "there are {} scales or biases for {} channels in {} groups"
            cx.agree(any_of(eq(length, channels), eq(length, groups)), problem, length, channels, groups)
    return x.like()


@op(keeps_dtype=True)
def local_response_norm(
    cx: Context, x: Tensor, *, size: int, alpha: float = 1e-4, beta: float = 0.75, bias: float = 1.0
) -> Tensor:
    """Divide by a power of the mean square of `size` neighbouring channels."""
    cx.check(size > 0, f"size must be at least 1, not {size}")
    _channels(cx, x)
    return x.like()


@op(keeps_dtype=True)
def standardize(cx: Context, x: Tensor, *, axes: tuple[int, ...], epsilon: float = 1e-9) -> Tensor:
    """`(x - mean) / (deviation + epsilon)`, with the statistics of these axes, or of all if none are listed."""
    cx.dtype(x, among=FLOATS)
    if x.dims is not None:
        cx.axes(axes, x.rank)
    return x.like()
