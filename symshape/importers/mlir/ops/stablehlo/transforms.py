"""`fft`, `cholesky` and `triangular_solve`."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.mlir.node import Node, Outputs, translates


@translates("stablehlo.fft")
def _fft(node: Node) -> Outputs:
    """`sym.dft` takes one axis at a time, and has real and imaginary parts on a last axis."""
    kind = node.string("fft_type")
    lengths = node.integers("fft_length")
    rank = node.rank_of(0)
    if kind not in ("FFT", "IFFT", "RFFT", "IRFFT") or not 1 <= len(lengths) <= rank:
        raise InputError(f"a tensor of rank {rank} has no {kind} of the lengths {list(lengths)}")
    if 0 in lengths:
        node.unknown("of length 0")
    *others, last = range(rank - len(lengths), rank)
    bins = lengths[-1] // 2 + 1 if kind == "IRFFT" else lengths[-1]
    x = node.one("conform", node.input(0), sizes=(*[None] * (rank - len(lengths)), *lengths[:-1], bins))
    parts = [x] if kind == "RFFT" else [node.one("real", x), node.one("imag", x)]
    x = node.one("stack", *parts, axis=-1)
    if kind == "RFFT":
        x = node.one("dft", x, None, last, onesided=True)
    for axis in others if kind.endswith("RFFT") else (*others, last):
        x = node.one("dft", x, None, axis, inverse=kind.startswith("I"))
    if kind == "IRFFT":
        return node.one("squeeze", node.one("dft", x, lengths[-1], last, inverse=True, onesided=True), [-1])
    return node.one("to_complex", node.one("gather", x, 0, axis=-1), node.one("gather", x, 1, axis=-1))


def _transposed(node: Node, x: SSAValue) -> SSAValue:
    return node.one("transpose_matrices", x)


@translates("stablehlo.cholesky")
def _cholesky(node: Node) -> Outputs:
    if node.flag("lower"):
        return node.one("cholesky", node.input(0))
    # If the transpose of `a` is `l @ l^H`, then `a` is `u^H @ u` with `u` the transpose of `l`.
    return _transposed(node, node.one("cholesky", _transposed(node, node.input(0))))


@translates("stablehlo.triangular_solve")
def _triangular_solve(node: Node) -> Outputs:
    a = node.input(0)
    b = node.input(1)
    is_left = node.flag("left_side")
    is_lower = node.flag("lower")
    transposition = node.string("transpose_a")
    node.add(
        "expect_shapes", a, b, patterns=("matrix: *batch n n", f"right-hand side: *batch {'n _' if is_left else '_ n'}")
    )
    if node.flag("unit_diagonal"):
        strict = node.one("trilu", a, -1 if is_lower else 1, upper=not is_lower)
        positions = node.one("arange", 0, node.size(a, -1), 1)
        a = node.one("where", node.one("equal", node.one("unsqueeze", positions, [1]), positions), 1, strict)
    else:
        a = node.one("trilu", a, upper=not is_lower)
    if transposition == "ADJOINT":
        a = node.one("conj", a)
    # `x @ a == b` is the transpose of a system with the matrix on the left.
    if is_left == (transposition != "NO_TRANSPOSE"):
        a = _transposed(node, a)
    if is_left:
        return node.one("solve", a, b)
    return _transposed(node, node.one("solve", a, _transposed(node, b)))
