"""Run one test on the NumPy kernels and on their CuPy versions, with NumPy arrays going in and coming out."""

import functools
import types

import numpy as np
import pytest

from symshape.ir import BUILT_IN
from symshape.lowering.codegen.kernel_lookup import library_kernel
from symshape.lowering.kernels import sparse, sparse_conv
from symshape.lowering.linking.library import library_names
from symshape.lowering.linking.linker import link
from symshape.lowering.targets import TARGETS
from tests.lowering.cuda.devices import DEVICES, cupy_on

PUBLIC_NAMES = [name for name in library_names() if not name.startswith("_")]
POINTWISE = [kernel for kernel in map(library_kernel, BUILT_IN.values()) if kernel and kernel.pointwise]

on_every_target = pytest.mark.parametrize("target", ["numpy", *DEVICES])


@functools.cache
def linked_for_cupy(device):
    """The kernels in one namespace, as in an emitted module: `xp` is CuPy, and `cuda` overrides by name."""
    with cupy_on(device) as cupy:
        namespace = {"xp": cupy}
        exec(link(PUBLIC_NAMES, TARGETS["cupy"]), namespace)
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
    return _move(result, linked.xp.ndarray, linked.xp.asnumpy, _numpy_class)


def _read_only(array):
    view = array.view()
    view.flags.writeable = False
    return view


def _numpy_class(name):
    return getattr(sparse, name, None) or getattr(sparse_conv, name)
