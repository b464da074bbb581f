"""The targets that modules are emitted for."""

from __future__ import annotations

from typing import NamedTuple

from symshape.errors import InputError
from symshape.wording import did_you_mean

NUMPY_DTYPES = frozenset(
    {"bool", "float16", "float32", "float64", "complex64", "complex128"}
    | {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
)
PLAIN_DTYPES = NUMPY_DTYPES | {"bfloat16"}
"""Every target has these, and every kernel takes them."""


class Target(NamedTuple):
    name: str
    xp: str
    """What the emitted module calls its array library."""
    on_device: bool


TARGETS = {target.name: target for target in (Target("numpy", "np", False), Target("cupy", "cupy", True))}


def target_named(name: str) -> Target:
    if name not in TARGETS:
        raise InputError(f"there is no target {name!r}, only {' and '.join(TARGETS)}{did_you_mean(name, TARGETS)}")
    return TARGETS[name]
