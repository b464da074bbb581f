"""A stand-in for CuPy that needs no GPU. NumPy computes, and the real package says what may be asked.

It refuses names and keywords that CuPy lacks, host arrays as operands, and implicit copies to the host.
Where CuPy is known to compute otherwise than NumPy, `quirks` does as CuPy does.
A `RawKernel` is compiled for sm_90 by NVRTC, then built with g++ and run.
"""

import contextlib
import functools
import inspect
import operator
import re
import sys
import types

import cupy as real_cupy
import cupyx.scipy.special
import numpy as np
import scipy.special

from tests.lowering.cuda import quirks
from tests.lowering.cuda.host_build import run_on_host
from tests.lowering.cuda.nvrtc import compile_for_sm90

UPLOADS = {"array", "asarray", "asanyarray"}
UFUNC_KEYWORDS = {"out", "dtype", "casting"}
UFUNC_METHODS = {"at", "reduce", "reduceat", "accumulate", "outer"}
WAITING_FUNCTIONS = {"nonzero", "flatnonzero", "argwhere", "unique", "bincount", "compress", "asnumpy"}
BINARY_OPERATORS = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift".split()  # noqa: SIM905
OTHER_OPERATORS = "eq ne lt le gt ge neg pos abs invert".split()  # noqa: SIM905

host_waits = []  # the calls so far for which a host would have had to wait for its device


def _map_nested(function, value):
    if isinstance(value, dict):
        return {key: _map_nested(function, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [_map_nested(function, item) for item in value]
        return value._make(items) if hasattr(value, "_make") else type(value)(items)
    return function(value)


def _unwrap(value, *, allow_host=False):
    def unwrap_one(item):
        if isinstance(item, np.ndarray) and not allow_host:
            raise TypeError("CuPy does not take a numpy.ndarray here: pass it through cupy.asarray")
        return item._host if isinstance(item, DeviceArray) else item

    return _map_nested(unwrap_one, value)


def _wrap(value):
    """CuPy has no array scalars: they are arrays of rank 0."""
    return _map_nested(lambda item: DeviceArray(item) if isinstance(item, np.ndarray | np.generic) else item, value)


@functools.cache
def keywords_of(real):
    """The keywords that a CuPy callable takes, or None if it takes any."""
    if isinstance(real, real_cupy.ufunc):
        return UFUNC_KEYWORDS
    if real is real_cupy.matmul:
        return UFUNC_KEYWORDS | {"axes", "order"}
    if real is real_cupy.einsum:
        return {"dtype", "optimize"}
    try:
        parameters = inspect.signature(real).parameters.values()
    except (TypeError, ValueError):  # compiled code gives its signature in its docstring
        return set(re.findall(r"(\w+)(?:: [^,=]+)? ?(?:=[^,]*)?[,)]", (real.__doc__ or "").partition("\n")[0]))
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return None
    return {parameter.name for parameter in parameters if parameter.kind is not parameter.POSITIONAL_ONLY}


class Function:
    """Calls `host`, with only the arguments that `real` would accept."""

    def __init__(self, name, real, host):
        self._name, self._real, self._host = name, real, host

    def __call__(self, *args, **keywords):
        known = keywords_of(self._real)
        if known is not None and (unknown := set(keywords) - known):
            raise TypeError(f"CuPy's {self._name} has no keyword {', '.join(sorted(unknown))}")
        if self._name in WAITING_FUNCTIONS:
            host_waits.append(self._name)
        uploads = self._name in UPLOADS
        host_args, host_keywords = _unwrap((args, keywords), allow_host=uploads)
        if uploads and isinstance(args[0], np.ndarray):
            host_args = (args[0].copy(order="K"), *host_args[1:])
        with np.errstate(all="ignore"):
            return _wrap(self._host(*host_args, **host_keywords))

    def __getattr__(self, name):
        if name not in UFUNC_METHODS:
            raise AttributeError(name)
        host = quirks.METHODS.get((self._name, name)) or getattr(self._host, name)
        return Function(name, getattr(self._real, name), host)


class DeviceArray:
    def __init__(self, host):
        self._host = np.asarray(host)
        if self._host.dtype.hasobject or self._host.dtype.type in (np.void, np.str_, np.bytes_):
            raise TypeError(f"CuPy has no arrays of dtype {self._host.dtype}")

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        real, host = getattr(real_cupy.ndarray, name), getattr(self._host, name)
        if not callable(host):
            return _wrap(host)
        return functools.partial(Function(name, real, quirks.FUNCTIONS.get(name) or getattr(np.ndarray, name)), self)

    def __array__(self, dtype=None, copy=None):
        raise TypeError("CuPy does not convert to a NumPy array implicitly: use .get()")

    def __array_ufunc__(self, ufunc, method, *args, **keywords):
        return getattr(getattr(cupy, ufunc.__name__), method)(*args, **keywords)

    def __array_function__(self, function, _types, args, keywords):
        return getattr(cupy, function.__name__)(*args, **keywords)

    def __len__(self):
        return len(self._host)

    def __iter__(self):
        return map(DeviceArray, self._host)

    def __getitem__(self, index):
        return DeviceArray(self._host[quirks.wrapped(self._host, _unwrap(index, allow_host=True))])

    def __setitem__(self, index, value):
        quirks.store(self._host, _unwrap(index, allow_host=True), _unwrap(value))

    def __repr__(self):
        return f"DeviceArray({self._host!r})"


def _operator(name):
    def apply(self, *others):
        with np.errstate(all="ignore"):
            method = quirks.OPERATORS.get(name) or getattr(np.ndarray, name)
            return _wrap(method(self._host, *_unwrap(others)))

    return apply


def _download(name, convert):
    def download(self):
        host_waits.append(name)
        return convert(self._host)

    return download


for _name in (*OTHER_OPERATORS, *(side + name for name in BINARY_OPERATORS for side in ("", "r", "i"))):
    setattr(DeviceArray, f"__{_name}__", _operator(f"__{_name}__"))
for _name, _convert in {
    "get": np.copy,
    **{name: operator.methodcaller(name) for name in ("item", "tolist")},
    **{f"__{kind.__name__}__": kind for kind in (bool, int, float, complex)},
}.items():
    setattr(DeviceArray, _name, _download(_name, _convert))


class RawKernel:
    def __init__(self, code, name, options=()):
        self.code, self.name, self.options = code, name, options

    def __call__(self, grid, block, args):
        (blocks,), (threads,) = grid, block
        if not (0 < blocks < 2**31 and 0 < threads <= 1024):
            raise ValueError(f"CUDA cannot launch {blocks} blocks of {threads} threads")
        compile_for_sm90(self.code, self.options)
        run_on_host(self.code, self.name, blocks, threads, [_kernel_argument(value) for value in _unwrap(args)])


def _kernel_argument(value):
    if isinstance(value, np.ndarray):
        return np.uintp(value.ctypes.data).tobytes()
    return np.asarray(value).tobytes()


class Namespace(types.ModuleType):
    """A module with the names that `real` and `host` both have."""

    def __init__(self, real, host, **members):
        super().__init__(real.__name__)
        vars(self).update(_real=real, _host=host, **members)

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        real, host = getattr(self._real, name), getattr(self._host, name)
        if isinstance(host, types.ModuleType):
            return Namespace(real, host)
        if real is host or not callable(host):
            return host
        function = Function(name, real, quirks.FUNCTIONS.get(name, host))
        setattr(self, name, function)  # so that a function is the same object each time, as in any module
        return function


def _asnumpy(array):
    return array.get() if isinstance(array, DeviceArray) else np.asarray(array)


def _device_count():
    return 1


cupy = Namespace(
    real_cupy,
    np,
    ndarray=DeviceArray,
    RawKernel=RawKernel,
    asnumpy=_asnumpy,
    cuda=types.SimpleNamespace(runtime=types.SimpleNamespace(getDeviceCount=_device_count)),
)
_special = Namespace(cupyx.scipy.special, scipy.special)
_scipy = Namespace(cupyx.scipy, scipy, special=_special)
_cupyx = Namespace(cupyx, types.SimpleNamespace(), scipy=_scipy)


@contextlib.contextmanager
def installed():
    """Within this block, `import cupy` and `import cupyx.scipy.special` give the stand-in."""
    with contextlib.ExitStack() as restore:
        for module in (cupy, _cupyx, _scipy, _special):
            restore.callback(operator.setitem, sys.modules, module.__name__, sys.modules[module.__name__])
            sys.modules[module.__name__] = module
        yield cupy
