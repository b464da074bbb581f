"""The array library that every kernel computes with, and the conventions that kernels follow.

A kernel is a function in this package that `@implements` an op. It has the rule's operands, attributes and defaults,
computes with `xp` (NumPy here, and CuPy in a module emitted for that target), uses `np` for the host, and never
modifies an argument. The linker copies it, with all that it uses, into one namespace. So top-level names are unique
across these modules, and only what a decorator alone uses may come from the rest of symshape.

A tensor arrives as an array of any strides, of rank 0 for a scalar, and must be returned as one, in the rule's dtype.
Several results are a tuple or a list. A sequence is a list of arrays, and a missing optional value is None.
"""

from typing import Any, TypeAlias

import numpy as xp
from numpy.typing import NDArray

__all__ = ["Array", "xp"]

Array: TypeAlias = NDArray[Any]
