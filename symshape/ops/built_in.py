"""Our own ops, also where a user's op hides one: `ops.built_in.add`."""

from typing import Any

from symshape.ir import BUILT_IN
from symshape.ops.tracing import traced_function


def __getattr__(name: str) -> Any:
    if name not in BUILT_IN:
        raise AttributeError(f"there is no built-in op {name!r}")
    return traced_function(BUILT_IN[name])
