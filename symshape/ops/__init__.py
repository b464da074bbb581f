"""The ops, as functions to call inside `symshape.trace` or `building`. Every declared op is here under its name."""

from typing import TYPE_CHECKING, Any

import symshape.rules  # noqa: F401  (declares the ops)
from symshape.ir import REGISTRY
from symshape.ops import built_in
from symshape.ops.convolution import conv3d
from symshape.ops.editing import building
from symshape.ops.reading import read
from symshape.ops.sparse import indices, sparse_conv3d, sparse_inverse_conv3d, sparse_max_pool3d, values
from symshape.ops.tracing import Value, assume, cond, loop, traced_function
from symshape.wording import did_you_mean

if TYPE_CHECKING:
    from symshape.ops.signatures import *  # noqa: F403

__all__ = [
    "Value", "assume", "building", "built_in", "cond", "conv3d", "indices", "loop", "read", "sparse_conv3d",
    "sparse_inverse_conv3d", "sparse_max_pool3d", "values",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in REGISTRY:
        raise AttributeError(f"there is no op {name!r}{did_you_mean(name, __dir__())}")
    return traced_function(REGISTRY[name])


def __dir__() -> list[str]:
    return sorted({*__all__, *REGISTRY})
