"""Finding the GPU, and the block sizes that suit it: every block costs a few launches, and none stays in a cache."""

import cupy

CONV_TILE_VALUES = 1 << 26
CONV_TILE_LEAST_COLUMNS = 1 << 16
CONV_SLAB_MOST_WEIGHTS = 0
NORM_BLOCK_VALUES = 1 << 28
SPECIAL_BLOCK_VALUES = 1 << 26


def require_gpu() -> None:
    try:
        cupy.cuda.runtime.getDeviceCount()
    except RuntimeError as error:
        raise ImportError(f"the CuPy target needs an NVIDIA GPU: install its driver, or use NumPy ({error})") from error
