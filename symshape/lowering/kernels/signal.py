"""Kernels of Fourier transforms and what goes with them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.precision import in_working_precision


@implements("dft", host=["length", "axis"], fresh=True)
def dft(
    x: Array, length: Array | None = None, axis: Array | None = None, *, inverse: bool = False, onesided: bool = False
) -> Array:
    along = -2 if axis is None else axis.item()
    if not -x.ndim <= along < x.ndim - 1 or along == -1:
        raise ValueError(f"axis {along} is no axis of a signal of rank {x.ndim}")
    along %= x.ndim
    signal = _joined_parts(x)
    to_real = inverse and onesided
    size = length.item() if length is not None else 2 * x.shape[along] - 2 if to_real else x.shape[along]
    if size == 0:  # NumPy's transforms need a point
        bins = int(onesided and not inverse)
        return xp.zeros((*x.shape[:along], bins, *x.shape[along + 1 : -1], 1 if to_real else 2), x.dtype)
    if to_real:
        return xp.fft.irfft(signal, size, along)[..., None].astype(x.dtype)
    transform = xp.fft.ifft if inverse else xp.fft.rfft if onesided else xp.fft.fft
    return _split_parts(transform(signal, size, along)).astype(x.dtype)


@implements("stft", host=["step", "frame_length"], fresh=True)
def stft(
    signal: Array, step: Array, window: Array | None = None, frame_length: Array | None = None, *, onesided: bool = True
) -> Array:
    samples = _joined_parts(signal if signal.ndim == 3 else signal[..., None])
    length = samples.shape[1] if window is None else len(window)
    if frame_length is not None:
        length = frame_length.item()
    if step.item() < 1 or not 1 <= length <= samples.shape[1]:
        raise ValueError(f"frames of {length} cannot step by {step.item()} through {samples.shape[1]} samples")
    frames = samples[:, xp.arange(0, samples.shape[1] - length + 1, step.item())[:, None] + xp.arange(length)]
    if window is not None:
        frames = frames * in_working_precision(window)
    spectra = xp.fft.rfft(frames) if onesided and frames.dtype.kind == "f" else xp.fft.fft(frames)
    return _split_parts(spectra[..., : length // 2 + 1] if onesided else spectra).astype(signal.dtype)


def _joined_parts(x: Array) -> Array:
    x = in_working_precision(x)
    return x[..., 0] if x.shape[-1] == 1 else x[..., 0] + 1j * x[..., 1]


def _split_parts(numbers: Array) -> Array:
    return xp.stack([numbers.real, numbers.imag], axis=-1)


@implements("cosine_window", host=["size"])
def cosine_window(size: Array, *, weights: Sequence[float], periodic: bool = True, dtype: str = "float32") -> Array:
    period = max(size.item() if periodic else size.item() - 1, 1)
    angles = np.outer(np.arange(size.item()), np.arange(len(weights))) * (2 * np.pi / period)
    return xp.asarray((np.cos(angles) @ np.array(weights, np.float64)).astype(dtype))


@implements("mel_weight_matrix", host=["bands", "dft_length", "sample_rate", "lowest", "highest"])
def mel_weight_matrix(
    bands: Array, dft_length: Array, sample_rate: Array, lowest: Array, highest: Array, *, dtype: str = "float32"
) -> Array:
    """As ONNX has it, each filter's corners are rounded down to whole bins, and the last stops short of `highest`."""
    mels = 2595 * np.log10(1 + np.array([lowest.item(), highest.item()], np.float64) / 700)
    hertz = 700 * (10 ** (np.linspace(mels[0], mels[1], bands.item() + 2, endpoint=False) / 2595) - 1)
    corners = np.floor(hertz * (dft_length.item() + 1) / sample_rate.item())
    left = corners[:-2]
    peak = corners[1:-1]
    right = corners[2:]
    distance = np.arange(dft_length.item() // 2 + 1)[:, None] - peak
    slope = np.maximum(np.where(distance < 0, peak - left, right - peak), 1)
    return xp.asarray(np.maximum(1 - np.abs(distance) / slope, 0).astype(dtype))
