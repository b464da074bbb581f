"""`fft`."""

from __future__ import annotations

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
