"""The peak that `cost` gives, beside that of the emitted NumPy module: `python benchmarks/memory.py`."""

import tracemalloc

import numpy as np
from inference_models import conv_stack, transformer

import symshape
from symshape.lowering import random_inputs

CASES = {
    "transformer": (transformer(4), {"batch": 4, "seq": 512}),
    "conv_stack": (conv_stack(3), {"batch": 4, "height": 256, "width": 256}),
}


def main():
    for name, (model, sizes) in CASES.items():
        analysis = symshape.infer(model, bind=sizes)
        lowered = symshape.compile(analysis)
        inputs = random_inputs(analysis, sizes, np.random.default_rng(0))
        tracemalloc.start()
        lowered(*[array.copy() for array in inputs])
        _, measured = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        said = int(symshape.cost(analysis).peak_bytes)
        print(f"{name}: cost gives {said / 2**20:.1f} MiB, and the module takes {measured / 2**20:.1f} MiB")


if __name__ == "__main__":
    main()
