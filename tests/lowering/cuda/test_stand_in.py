"""The stand-in is only worth having if it fails where CuPy would."""

import ml_dtypes
import numpy as np
import pytest

from tests.lowering.cuda.devices import cupy_on


@pytest.fixture
def cupy():
    with cupy_on("stand-in") as module:
        yield module


def test_importing_gives_the_stand_in(cupy):
    namespace = {}
    exec("import cupy\nfrom cupyx.scipy.special import erf", namespace)
    assert namespace["cupy"] is cupy
    assert namespace["erf"](cupy.zeros(2)).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda cupy, x: cupy.errstate, AttributeError, "errstate"),
        (lambda cupy, x: cupy.take(x, x, mode="clip"), TypeError, "no keyword mode"),
        (lambda cupy, x: x.take(x, mode="clip"), TypeError, "no keyword mode"),
        (lambda cupy, x: x.max(initial=0), TypeError, "no keyword initial"),
        (lambda cupy, x: cupy.add(x, x, where=True), TypeError, "no keyword where"),
        (lambda cupy, x: cupy.einsum("i->i", x, out=x), TypeError, "no keyword out"),
        (lambda cupy, x: cupy.unique(x, axis=0), TypeError, "differences"),
        (lambda cupy, x: x.view("V8"), TypeError, "no arrays of dtype"),
        (lambda cupy, x: x + np.arange(3), TypeError, "numpy.ndarray"),
        (lambda cupy, x: np.arange(3) + x, TypeError, "numpy.ndarray"),
        (lambda cupy, x: cupy.concatenate([x, np.arange(3)]), TypeError, "numpy.ndarray"),
        (lambda cupy, x: np.asarray(x), TypeError, "implicitly"),
        (lambda cupy, x: range(x.sum()), TypeError, "integer"),
    ],
)
def test_what_cupy_refuses_is_refused(cupy, misuse, error, message):
    with pytest.raises(error, match=message):
        misuse(cupy, cupy.arange(3))


def test_what_cupy_computes_otherwise_is_computed_so(cupy):
    def floats(*values):
        return cupy.asarray(np.float32(values))

    narrow = cupy.asarray(np.ones(1, ml_dtypes.bfloat16))
    assert cupy.where(narrow > 0, narrow, narrow).dtype == np.float32
    assert cupy.fmod(cupy.asarray([2**53 + 1]), 2).tolist() == [0]
    assert (floats(1e10) % floats(3)).tolist() == [0]
    assert cupy.floor_divide(floats(1), floats(0.1)).tolist() == [10]
    assert floats(1, 2)[cupy.asarray([3])].tolist() == floats(1, 2).take(cupy.asarray([3])).tolist() == [2]

    x = cupy.asarray([1e300, 1])
    cupy.maximum.at(x, cupy.arange(2), cupy.asarray([0, np.nan]))
    assert x.tolist() == [np.inf, 1]
    x[cupy.asarray([0, 0])] = cupy.asarray([5.0, 6.0])
    assert x.tolist() == [5, 1]


def test_a_kernel_takes_arrays_and_scalars_of_the_declared_sizes(cupy):
    source = 'extern "C" __global__ void fill(float* out, float step) { out[threadIdx.x] = step * threadIdx.x; }'
    fill, out = cupy.RawKernel(source, "fill"), cupy.zeros(4, dtype=np.float32)
    fill((1,), (3,), (out, np.float32(1.5)))
    assert out.tolist() == [0, 1.5, 3, 0]
    with pytest.raises(TypeError, match="do not match"):
        fill((1,), (3,), (out, 1.5))


def test_a_kernel_that_only_the_host_could_build_is_refused(cupy):
    source = 'int host_only() { return 1; }\nextern "C" __global__ void run(int* out) { *out = host_only(); }'
    with pytest.raises(RuntimeError, match="NVRTC cannot compile"):
        cupy.RawKernel(source, "run")((1,), (1,), (cupy.zeros(1, dtype=np.int32),))
