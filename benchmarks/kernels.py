"""Compiled programs on one thread, beside onnxruntime and plain NumPy: `python benchmarks/kernels.py`."""

from timing import best_time

# isort: split

import tracemalloc
from functools import partial

import kernel_programs as programs
import numpy as np
import onnxruntime
from kernel_programs import normal

import symshape

ROUNDS = 5
BERT_LAYERS, BERT_WIDTH = 6, 384
CONV = "conv3d, 2x16x16x56x56, 32 filters"
CHAIN = "8 elementwise ops, 16M values"
BERT = "BERT, 6 layers of 384, 8x128 tokens"


def report(label, ours, peer, theirs):
    """The two take turns, so that a busy moment slows both."""
    our_time, their_time = np.min(
        [[best_time(run, repeats=2) for run in (ours, theirs)] for _ in range(ROUNDS)], axis=0
    )
    ratio = our_time / their_time
    print(f"{label:38} {1e3 * our_time:8.2f} ms  {peer:11} {1e3 * their_time:8.2f} ms  {ratio:4.2f}x its time")


def peak_megabytes(run):
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main():
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    for label, model, x in (
        (CONV, programs.conv3d(normal(32, 16, 3, 3, 3)), normal(2, 16, 16, 56, 56)),
        (BERT, programs.bert(BERT_LAYERS, BERT_WIDTH), normal(8, 128, BERT_WIDTH)),
        ("Inverted residual, 1x64x14x14", programs.inverted_residual(64), normal(1, 64, 14, 14)),
        ("LSTM, 100 steps of 256 units", programs.lstm(256), normal(100, 1, 256)),
        ("int8 product, 128x768 by 768x768", programs.integer_product(768), normal(128, 768)),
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


if __name__ == "__main__":
    main()
