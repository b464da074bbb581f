"""Multi-head attention with a key cache, traced from Python, inferred, lowered and run."""

import numpy as np

import symshape
from symshape import ops

HEADS, WIDTH = 4, 64


def attention(x, past, weights):
    batch, seq = x.size(0), x.size(1)

    def heads(projected):
        return ops.transpose(ops.reshape(projected, [batch, seq, HEADS, WIDTH // HEADS]), perm=(0, 2, 1, 3))

    query, new = map(heads, ops.split(x @ weights, parts=2, axis=-1))
    memory = ops.concat(past, new, axis=2)
    scores = ops.softmax(query @ ops.transpose(memory, perm=(0, 1, 3, 2)) / 4.0).named("scores")
    merged = ops.transpose(scores @ memory, perm=(0, 2, 1, 3))
    return {"y": ops.reshape(merged, [batch, seq, WIDTH]), "present": memory}


program = symshape.trace(
    attention, x="float32[batch, seq, width]", past="float32[batch, 4, past, 16]", weights="float32[64, 128]"
)

if __name__ == "__main__":
    analysis = symshape.infer(program)
    for name in ("scores", "y", "present"):
        print(f"{name}: {analysis.type(name)}")
    print(*analysis.constraints, sep="\n")

    arrays = [np.ones(shape, np.float32) for shape in ((2, 5, 64), (2, 4, 7, 16), (64, 128))]
    print("ran:", *(result.shape for result in symshape.compile(program)(*arrays)))
