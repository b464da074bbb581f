"""An op of your own: its rule, its kernel, and the ONNX node that stands for it.

Run this file to check the rule against the kernel, or load it: `symshape infer model.onnx --plugin custom_op.py`.
"""

import numpy as np

import symshape
from symshape import Context, Tensor, ops


@symshape.op
def frames(cx: Context, signal: Tensor, *, length: int, hop: int = 1) -> Tensor:
    """Cut the last axis into overlapping frames."""
    *batch, samples = signal.shape
    cx.require(samples >= length, "a frame must fit")
    return Tensor(signal.dtype, (*batch, (samples - length) // hop + 1, length))


@frames.kernel()
def frames_in_numpy(signal, *, length, hop):
    return np.lib.stride_tricks.sliding_window_view(signal, length, axis=-1)[..., ::hop, :]


@symshape.onnx_op("Frames", domain="com.example")
def import_frames(node):
    return node.add(frames, node.input(0), length=node.integer("length"), hop=node.integer("hop", 1))


if __name__ == "__main__":
    from symshape.testing import check_rule

    check_rule(frames, "float32[B, T]", length=4, hop=2)
    program = symshape.trace(lambda audio: {"y": ops.frames(audio, length=400, hop=160)}, audio="float32[B, T]")
    analysis = symshape.infer(program)
    print(analysis.type("y"), *analysis.constraints, sep="\n")
    print("ran:", symshape.compile(program)(np.zeros((2, 16000), np.float32))[0].shape)
