"""Fourier transforms and what goes with them. A last axis of size 2 holds real and imaginary parts."""

from symshape.dims import Dim, all_of, eq, ge, le
from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import FLOATS, INTEGERS, REALS
from symshape.rules.joining import replaced
from symshape.rules.support.scalars import known_size, require_single, single_integer, single_size


def _require_parts(cx: Context, parts: Dim) -> None:
    cx.require(all_of(ge(parts, 1), le(parts, 2)), "the last axis must hold a real part, and may hold an imaginary one")


def _bins(cx: Context, length: Dim | None, source: Tensor, onesided: bool) -> Dim:
    """Return the number of frequencies in a transform. A length that is None is read from `source` at run time."""
    return cx.untracked(source) if length is None else length // 2 + 1 if onesided else length


@op(keeps_dtype=True)
def dft(
    cx: Context,
    x: Tensor,
    length: Tensor | None = None,
    axis: Tensor | None = None,
    *,
    inverse: bool = False,
    onesided: bool = False,
) -> Tensor:
    """The Fourier transform along an axis, by default the last but one. A `onesided` spectrum is a real signal's."""
    cx.dtype(x, among=FLOATS)
    cx.check(x.rank >= 2, "the operand must have an axis for the signal, and one for its real and imaginary parts")
    signal = x.shape[:-1]
    to_real = inverse and onesided
    _require_parts(cx, x.shape[-1])
    if onesided:
        kind = "inverse takes complex" if inverse else "transform takes real"
        cx.require(eq(x.shape[-1], 1 + inverse), f"a one-sided {kind} numbers")
    chosen = -2 if axis is None else single_integer(cx, axis, "the axis")
    if isinstance(chosen, int):
        along = cx.axis(chosen, x.rank)
        cx.check(along < len(signal), "the last axis holds real and imaginary parts, and cannot be transformed")
    elif len(signal) == 1 or (length is None and not onesided):
        along = 0
    else:
        return Tensor(x.dtype, (*(cx.untracked(axis or x) for _ in signal), 2 - to_real))
    if length is not None:
        size = known_size(cx, length, "the length", at_least=1)
    else:
        size = 2 * (signal[along] - 1) if to_real else signal[along]
        cx.require(ge(size, 0), "a one-sided spectrum cannot be empty")
    bins = _bins(cx, size, length or x, onesided and not inverse)
    return Tensor(x.dtype, (*replaced(signal, along, bins), 2 - to_real))


@op(keeps_dtype=True)
def stft(
    cx: Context,
    signal: Tensor,
    step: Tensor,
    window: Tensor | None = None,
    frame_length: Tensor | None = None,
    *,
    onesided: bool = True,
) -> Tensor:
    """The Fourier transforms of windowed frames, as batch, frame, frequency, and real and imaginary part."""
    dtype = cx.dtype(signal, window, among=FLOATS)
    if signal.dims is not None and signal.rank == 2:  # PyTorch leaves out a real signal's last axis
        signal = Tensor(dtype, (*signal.shape, 1))
    batch, samples, parts = cx.shape(signal, 3, "the signal")
    _require_parts(cx, parts)
    length = samples if window is None else cx.shape(window, 1, "the window")[0]
    hop = known_size(cx, step, "the step", at_least=1)
    if frame_length is not None:
        if (given := known_size(cx, frame_length, "the frame length")) is not None:
            length = given if window is None else cx.equal(length, given, "lengths of the window and the frame")
        elif window is None:
            return Tensor(dtype, (batch, *(cx.untracked(frame_length, at_most=samples) for _ in range(2)), 2))
    cx.require(ge(length, 1), "a frame cannot be empty")
    cx.require(le(length, samples), "a frame must fit into the signal")
    frames = cx.untracked(step, at_most=samples - length + 1) if hop is None else (samples - length) // hop + 1
    return Tensor(dtype, (batch, frames, _bins(cx, length, signal, onesided), 2))


@op
def cosine_window(
    cx: Context, size: Tensor, *, weights: tuple[float, ...], periodic: bool = True, dtype: str = "float32"
) -> Tensor:
    """The window `sum(weights[k] * cos(2 * pi * k * n / period))`, of which Hann's and Hamming's are cases."""
    cx.dtype(Tensor(dtype), among=REALS)
    return Tensor(dtype, [single_size(cx, size, "the size")])


@op
def mel_weight_matrix(
    cx: Context,
    bands: Tensor,
    dft_length: Tensor,
    sample_rate: Tensor,
    lowest: Tensor,
    highest: Tensor,
    *,
    dtype: str = "float32",
) -> Tensor:
    """Triangular filters, one in each column, that turn a one-sided spectrum into bands on the mel scale."""
    cx.dtype(Tensor(dtype), among=REALS)
    require_single(cx, sample_rate, "the sample rate", INTEGERS)
    require_single(cx, lowest, "the lowest frequency", FLOATS)
    require_single(cx, highest, "the highest frequency", FLOATS)
    bins = _bins(cx, known_size(cx, dft_length, "the transform's length"), dft_length, onesided=True)
    return Tensor(dtype, (bins, single_size(cx, bands, "the number of bands")))
