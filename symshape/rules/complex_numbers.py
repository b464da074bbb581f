"""Complex numbers and their parts."""

from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import NUMBERS

PART_DTYPES = {"complex64": "float32", "complex128": "float64"}
COMPLEX_DTYPES = {part: whole for whole, part in PART_DTYPES.items()}


def _part(cx: Context, x: Tensor) -> Tensor:
    dtype = cx.dtype(x, among=NUMBERS)
    return Tensor(dtype and PART_DTYPES.get(dtype, dtype), x.dims)


@op(pure=True)
def real(cx: Context, x: Tensor) -> Tensor:
    """The real parts. A real number is its own."""
    return _part(cx, x)


@op(pure=True)
def imag(cx: Context, x: Tensor) -> Tensor:
    """The imaginary parts, which are 0 for real numbers."""
    return _part(cx, x)


@op(keeps_dtype=True, pure=True, elementwise=True)
def conj(cx: Context, x: Tensor) -> Tensor:
    """The complex conjugates. A real number is its own."""
    return Tensor(cx.dtype(x, among=NUMBERS), x.dims)


@op
def to_complex(cx: Context, real: Tensor, imag: Tensor) -> Tensor:
    """The complex numbers with these parts, which broadcast."""
    dtype = cx.dtype(real, imag, among=frozenset(COMPLEX_DTYPES))
    return Tensor(dtype and COMPLEX_DTYPES[dtype], cx.broadcast(real.shape, imag.shape))
