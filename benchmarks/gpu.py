"""The CuPy target beside the NumPy target, and beside PyTorch on the same card: `python benchmarks/gpu.py`.

It checks that the two targets agree, and prints a table for docs/lowering.md.
"""

from timing import best_time

# isort: split

import time
from functools import partial

import cupy
import kernel_programs as programs
import numpy as np
import torch
from kernel_programs import normal
from kernels import BERT, BERT_LAYERS, BERT_WIDTH, CHAIN, CONV

import symshape

ROUNDS = 10


def device_time(run):
    """The least time until the device is done. The first call compiles, and so is never the least."""
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        run()
        cupy.cuda.runtime.deviceSynchronize()
        times.append(time.perf_counter() - start)
    return min(times)


def contests():
    """Yield each label, model, PyTorch's equivalent and input."""
    weight = normal(32, 16, 3, 3, 3)
    convolve = partial(torch.nn.functional.conv3d, weight=torch.from_numpy(weight).cuda(), padding=1)
    yield CONV, programs.conv3d(weight), convolve, normal(2, 16, 16, 56, 56)
    layer = torch.nn.TransformerEncoderLayer(BERT_WIDTH, programs.HEADS, 4 * BERT_WIDTH, 0.0, "gelu", batch_first=True)
    encoder = torch.nn.TransformerEncoder(layer, BERT_LAYERS).cuda().eval()  # the same work, on weights of its own
    yield BERT, programs.bert(BERT_LAYERS, BERT_WIDTH), encoder, normal(8, 128, BERT_WIDTH)
    yield CHAIN, programs.elementwise(), partial(programs.elementwise_unfused, torch), normal(1 << 24)


def main():
    torch.set_grad_enabled(False)
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False  # CuPy computes in full float32
    print(f"float32 on {torch.cuda.get_device_name()}, with CuPy {cupy.__version__} and PyTorch {torch.__version__}.\n")
    print("| Work | NumPy target, one thread | CuPy target | PyTorch | Largest difference of the targets |")
    print("|---|---|---|---|---|")
    for label, model, peer, x in contests():
        on_host = partial(symshape.compile(model), x)
        on_device = partial(symshape.compile(model, "cupy"), cupy.asarray(x))
        expected = on_host()[0]
        result = on_device()[0].get()
        np.testing.assert_allclose(result, expected, rtol=1e-3, atol=1e-3)
        theirs = partial(peer, torch.from_numpy(x).cuda())
        seconds = best_time(on_host, repeats=2), device_time(on_device), device_time(theirs)
        times = " | ".join(f"{1e3 * value:.2f} ms" for value in seconds)
        print(f"| {label} | {times} | {np.abs(result - expected).max():.0e} |")


if __name__ == "__main__":
    main()
