"""A buffer planner, whose plan holds at every size: `python examples/buffer_planner.py [MODEL]`.

It goes through the ops in order. Each result takes a free buffer that is provably large enough, or else a new one. A
buffer is free again after the last op that reads its value.
"""

import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import symshape
from symshape import dims, ops


@dataclass
class Buffer:
    size: object
    """In bytes, as a formula of the inputs' sizes."""
    values: list = field(default_factory=list)


def byte_count(analysis, value):
    """Return None for a value that cannot be planned before the program runs."""
    count = analysis.element_count(value)
    if count is None or analysis.depends_on_data(value):
        return None
    return count * np.dtype(analysis.dtype(value)).itemsize


def last_readers(body):
    """An op reads all that the ops in its regions do."""
    return {value: op for op in body for inner in op.walk() for value in inner.operands}


def smallest_fit(analysis, free, size):
    best = None
    for buffer in free:
        fits = analysis.prove(dims.ge(buffer.size, size))
        if fits and (best is None or analysis.prove(dims.le(buffer.size, best.size))):
            best = buffer
    return best


def plan(analysis):
    body = list(analysis.main.body.ops)
    last_reader = last_readers(body)
    buffers = []
    free = []
    held = {}
    for op in body:
        call = ops.read(op)
        if call is not None and call.traits.literal:  # weights have their own memory
            continue
        for result in op.results:
            if (size := byte_count(analysis, result)) is None:
                continue
            if (buffer := smallest_fit(analysis, free, size)) is None:
                buffer = Buffer(size)
                buffers.append(buffer)
            else:
                free.remove(buffer)
            buffer.values.append(result)
            held[result] = buffer
        for value in list(held):
            if last_reader.get(value, op) is op:
                free.append(held.pop(value))
    return buffers


def main():
    model = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).with_name("unet3d.onnx")
    analysis = symshape.infer(model)
    for number, buffer in enumerate(plan(analysis)):
        print(f"buffer {number}: {buffer.size} bytes, for {', '.join(map(analysis.name, buffer.values))}")


if __name__ == "__main__":
    main()
