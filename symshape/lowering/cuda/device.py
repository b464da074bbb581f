"""Finding the GPU, and the block sizes that suit it: every block costs a few launches, and none stays in a cache."""

import cupy

CONV_TILE_VALUES = 1 << 26
CONV_TILE_LEAST_COLUMNS = 1 << 16
CONV_SLAB_MOST_WEIGHTS = 0
DEPTHWISE_LEAST_CHANNELS = 1 << 62  # never: CuPy's einsum would unfold the windows whole
NORM_BLOCK_VALUES = 1 << 28
SPECIAL_BLOCK_VALUES = 1 << 26


def require_gpu(*libraries: str) -> None:
    """CuPy loads a CUDA library on its first use, so try each on a small matrix."""
    try:
        cupy.cuda.runtime.getDeviceCount()
    except RuntimeError as error:
        raise ImportError(f"the CuPy target needs an NVIDIA GPU: install its driver, or use NumPy ({error})") from error
    uses = {
        "NVRTC": lambda x: x + x,
        "cuBLAS": lambda x: x @ x,
        "cuFFT": lambda x: cupy.fft.fft(x),
        "cuSOLVER": lambda x: cupy.linalg.det(x),
    }
    matrix = cupy.asarray([[1.0, 0.0], [0.0, 1.0]])
    for library in libraries:
        try:
            uses[library](matrix)
        except Exception as error:  # each library fails in a way of its own, and so do missing headers
            advice = "pip install 'cupy-cuda13x[ctk]', or 'cupy-cuda12x[ctk]' for CUDA 12"
            raise ImportError(f"the CuPy target cannot use CUDA's {library}: {advice} ({error})") from error
