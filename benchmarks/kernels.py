"""Compiled programs beside their peers: `python benchmarks/kernels.py [--target cupy]`.

NumPy runs on one thread, beside onnxruntime and plain NumPy. CuPy runs beside PyTorch on the same card.
"""

from timing import best_time

# isort: split

import argparse
import time
import tracemalloc
from functools import partial

import kernel_programs as programs
import numpy as np
from kernel_programs import normal

import symshape

ROUNDS = 5
BERT_LAYERS, BERT_WIDTH = 6, 384
CONV = "conv3d, 2x16x16x56x56, 32 filters"
CHAIN = "8 elementwise ops, 16M values"
BERT = "BERT, 6 layers of 384, 8x128 tokens"


def report(label, ours, peer, theirs, timer=best_time):
    """The two take turns, so that a busy moment slows both."""
    our_time, their_time = np.min([[timer(run, repeats=2) for run in (ours, theirs)] for _ in range(ROUNDS)], axis=0)
    ratio = our_time / their_time
    print(f"{label:38} {1e3 * our_time:8.2f} ms  {peer:11} {1e3 * their_time:8.2f} ms  {ratio:4.2f}x its time")


def peak_megabytes(run):
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def on_numpy():
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    for label, model, x in (
        (CONV, programs.conv3d(normal(32, 16, 3, 3, 3)), normal(2, 16, 16, 56, 56)),
        (BERT, programs.bert(BERT_LAYERS, BERT_WIDTH), normal(8, 128, BERT_WIDTH)),
    ):
        ours = partial(symshape.compile(model), x)
        theirs = partial(onnxruntime.InferenceSession(model.SerializeToString(), options).run, None, {"x": x})
        np.testing.assert_allclose(ours(), theirs(), rtol=1e-3, atol=1e-3)
        report(label, ours, "onnxruntime", theirs)
        print(f"{'  peak memory':38} {peak_megabytes(ours):8.1f} MB  of which the result {ours()[0].nbytes / 1e6:.1f}")

    x = normal(1 << 24)
    ours, theirs = partial(symshape.compile(programs.elementwise()), x), partial(programs.elementwise_unfused, np, x)
    np.testing.assert_array_equal(ours()[0], theirs())
    report(CHAIN, ours, "NumPy", theirs)
    print(f"{'  peak memory':38} {peak_megabytes(ours):8.1f} MB  {'NumPy':11} {peak_megabytes(theirs):8.1f} MB")


def on_cupy():
    import cupy
    import torch

    def device_time(run, repeats):
        times = []
        for _ in range(repeats + 1):
            start = time.perf_counter()
            run()
            cupy.cuda.runtime.deviceSynchronize()
            times.append(time.perf_counter() - start)
        return min(times[1:])

    torch.set_grad_enabled(False)
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False  # CuPy computes in full float32
    print(torch.cuda.get_device_name())
    weight = normal(32, 16, 3, 3, 3)
    convolve = partial(torch.nn.functional.conv3d, weight=torch.from_numpy(weight).cuda(), padding=1)
    layer = torch.nn.TransformerEncoderLayer(BERT_WIDTH, programs.HEADS, 4 * BERT_WIDTH, 0.0, "gelu", batch_first=True)
    encoder = torch.nn.TransformerEncoder(layer, BERT_LAYERS).cuda().eval()  # the same work, on weights of its own
    for label, model, peer, x in (
        (CONV, programs.conv3d(weight), convolve, normal(2, 16, 16, 56, 56)),
        (BERT, programs.bert(BERT_LAYERS, BERT_WIDTH), encoder, normal(8, 128, BERT_WIDTH)),
        (CHAIN, programs.elementwise(), partial(programs.elementwise_unfused, torch), normal(1 << 24)),
    ):
        ours = partial(symshape.compile(model, "cupy"), cupy.asarray(x))
        np.testing.assert_allclose(ours()[0].get(), symshape.compile(model)(x)[0], rtol=1e-3, atol=1e-3)
        report(label, ours, "PyTorch", partial(peer, torch.from_numpy(x).cuda()), device_time)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", choices=["numpy", "cupy"], default="numpy")
    on_cupy() if parser.parse_args().target == "cupy" else on_numpy()
