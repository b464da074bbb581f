"""The array library that kernels compute with: NumPy here, and CuPy in a module emitted for that target."""

from typing import Any

import numpy as xp
from numpy.typing import NDArray

__all__ = ["Array", "xp"]

Array = NDArray[Any]
