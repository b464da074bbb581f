"""The stand-in is only worth having if it fails where CuPy would."""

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
