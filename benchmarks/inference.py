"""Inference from file to shapes, beside its peers: `python benchmarks/inference.py [MODEL.onnx ...]`.

Without arguments it takes those of `inference_models.py`. Each run is in a new process whose imports are done and whose
caches are cold, as in a compiler that meets a model for the first time.
"""

import timing  # noqa: F401  (one thread)

# isort: split

import argparse
import contextlib
import gc
import logging
import multiprocessing
import statistics
import tempfile
import time
from pathlib import Path

import islpy  # noqa: F401  (imports are not timed)
import onnx
import onnx_ir
import onnx_shape_inference
from inference_models import conv_stack, saved_models
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference

import symshape

RUNS = 9
MAX_SECONDS = 60


def with_onnxruntime(path):
    SymbolicShapeInference.infer_shapes(onnx.load(path, load_external_data=False), auto_merge=True)


ENGINES = {
    "symshape": lambda path: symshape.infer(path).to_dict(),
    "onnxruntime": with_onnxruntime,
    "onnx-shape-inference": lambda path: onnx_shape_inference.infer_symbolic_shapes(onnx_ir.load(path)),
    "onnx (C++)": lambda path: onnx.shape_inference.infer_shapes(
        onnx.load(path, load_external_data=False), data_prop=True
    ),
}


def cold_seconds(engine, path, warm_up):
    """Return the CPU time of one run in a forked child, or infinity if it fails or takes too long."""
    context = multiprocessing.get_context("fork")
    seconds = context.Value("d", float("inf"))

    def measure():
        engine(warm_up)
        start = time.process_time()
        try:
            engine(path)
        except Exception:
            return
        seconds.value = time.process_time() - start

    child = context.Process(target=measure)
    child.start()
    child.join(MAX_SECONDS)
    child.kill()
    return seconds.value


def compare(paths, warm_up):
    for engine in ENGINES.values():
        engine(warm_up)
    gc.freeze()
    print(f"{'ms':24}" + "".join(f"{name:>22}" for name in ENGINES) + "  vs faster symbolic peer")
    ratios = []
    for path in paths:
        times = [min(cold_seconds(engine, path, warm_up) for _ in range(RUNS)) for engine in ENGINES.values()]
        ratio = min(times[1:3]) / times[0]
        ratios += [ratio] if 0 < ratio < float("inf") else []
        print(f"{path.stem:24}" + "".join(f"{1e3 * seconds:22.1f}" for seconds in times) + f"  {ratio:.1f}x")
    if ratios:
        print(f"geometric mean {statistics.geometric_mean(ratios):.1f}x, least {min(ratios):.1f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=lambda name: Path(name).resolve())
    paths = parser.parse_args().models
    logging.disable(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):  # a peer leaves files where it gives up
        onnx.save(conv_stack(1), warm_up := Path(folder, "warm_up.onnx"))
        compare(paths or saved_models(Path(folder)), warm_up)


if __name__ == "__main__":
    main()
