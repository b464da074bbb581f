"""Fourier transforms and what goes with them."""

from symshape.importers.kit import Operand
from symshape.importers.onnx.node import Node, Outputs, plain, translates

plain("STFT", "stft", "onesided")


@translates("DFT")
def dft_along_an_attribute(node: Node) -> Outputs:
    return _dft(node, node.integer("axis", 1))


@translates("DFT", since=20)
def dft(node: Node) -> Outputs:
    return _dft(node, node.optional(2))


def _dft(node: Node, axis: Operand) -> Outputs:
    inverse = node.flag("inverse")
    onesided = node.flag("onesided")
    return node.one("dft", node.input(0), node.optional(1), axis, inverse=inverse, onesided=onesided)


@translates("HannWindow")
def hann_window(node: Node) -> Outputs:
    return _window(node, 0.5, -0.5)


@translates("HammingWindow")
def hamming_window_with_fixed_weights(node: Node) -> Outputs:
    return _window(node, 25 / 46, -21 / 46)


@translates("HammingWindow", since=29)
def hamming_window(node: Node) -> Outputs:
    return _window(node, node.number("alpha", 0.54), -node.number("beta", 0.46))


@translates("BlackmanWindow")
def blackman_window(node: Node) -> Outputs:
    return _window(node, 0.42, -0.5, 0.08)


def _window(node: Node, *weights: float) -> Outputs:
    periodic = node.flag("periodic", True)
    dtype = node.dtype("output_datatype", "float32")
    return node.one("cosine_window", node.input(0), weights=weights, periodic=periodic, dtype=dtype)


@translates("MelWeightMatrix")
def mel_weight_matrix(node: Node) -> Outputs:
    return node.one("mel_weight_matrix", *node.inputs, dtype=node.dtype("output_datatype", "float32"))
