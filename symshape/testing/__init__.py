"""Testing shapes: assertions, snapshots, and a check of a rule against its kernel."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symshape.testing.checker import check_rule
    from symshape.testing.expectations import assert_shapes

# Each name is imported on first use, as pytest loads this package with the plugin.
_HOMES = {"assert_shapes": "expectations", "check_rule": "checker"}

__all__ = ["assert_shapes", "check_rule"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'symshape.testing' has no attribute {name!r}")
    return getattr(importlib.import_module(f"symshape.testing.{_HOMES[name]}"), name)
