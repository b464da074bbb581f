"""Run one test on the NumPy kernels and on their CuPy versions, with NumPy arrays going in and coming out."""

import ast
import functools
import types
from pathlib import Path

import numpy as np
import pytest

import symshape.lowering
from symshape.lowering.kernels import sparse, sparse_conv
from tests.cuda.devices import DEVICES, cupy_on

LOWERING = Path(symshape.lowering.__file__).parent
FAMILIES = ("sparse", "sparse_conv", "kron")
on_every_target = pytest.mark.parametrize("target", ["numpy", *DEVICES])


@functools.cache
def linked_for_cupy(device):
    """The kernels in one namespace, as in an emitted module: `xp` is CuPy, and `cuda` overrides by name."""
    paths = [LOWERING / folder / f"{family}.py" for folder in ("kernels", "cuda") for family in FAMILIES]
    with cupy_on(device) as cupy:
        namespace = {"xp": cupy, "Array": cupy.ndarray}
        for path in [LOWERING / "cuda" / "launch.py", *paths]:
            tree = ast.parse(path.read_text())
            tree.body = [node for node in tree.body if not getattr(node, "module", "").startswith("symshape")]
            exec(compile(tree, path, "exec"), namespace)
    return types.SimpleNamespace(**namespace)


def _move(value, kind, convert, classes):
    """Convert each array of type `kind`, and rebuild named tuples with their namesakes in `classes`."""
    if isinstance(value, kind):
        return convert(value)
    if not isinstance(value, tuple | list):
        return value
    items = [_move(item, kind, convert, classes) for item in value]
    return classes(type(value).__name__)(*items) if hasattr(value, "_fields") else type(value)(items)


def run(target, kernel, /, *operands, **attributes):
    """Call the target's version of the NumPy function `kernel`, on operands that it may not modify."""
    if target == "numpy":
        return kernel(*_move(operands, np.ndarray, _read_only, _numpy_class), **attributes)
    linked = linked_for_cupy(target)
    on_device = _move(operands, np.ndarray, linked.xp.asarray, functools.partial(getattr, linked))
    result = getattr(linked, kernel.__name__)(*on_device, **attributes)
    return _move(result, linked.Array, linked.xp.asnumpy, _numpy_class)


def _read_only(array):
    view = array.view()
    view.flags.writeable = False
    return view


def _numpy_class(name):
    return getattr(sparse, name, None) or getattr(sparse_conv, name)
