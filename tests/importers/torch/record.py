"""Exports the cases, and records PyTorch's results. It needs `torch` 2.13, NumPy and `expecttest`, but not symshape.

python -m tests.importers.torch.record [NAME...]
"""

import copy
import inspect
import json
import sys
from contextlib import suppress
from pathlib import Path

import torch

from tests.importers.recordings import read_recordings, write_recordings
from tests.importers.torch.exporting import Function, export, recording, run, sweep
from tests.importers.torch.functions import FUNCTIONS, INPUTS, SIZES
from tests.importers.torch.models import MODELS, with_structured_inputs
from tests.importers.torch.samples import SAMPLED, record_samples

ARCHIVE = Path(__file__).with_name("recordings.tar.xz")
DECOMPOSED = ("convolutional", "transformer", "cached", "writes_through_views", "resampling")
"""These are recorded in Core ATen too, as NAME.core."""
SWEPT = (
    "added_product", "attention", "ceiling_pool", "chunks", "convolutional", "creation", "extremes", "loops",
    "narrowed", "negative_positions", "padded_convolution", "pools", "positions", "recurrent", "reflection",
    "resampling", "same_convolutions", "splits", "stated_repeats", "transposed_convolution", "write_in_place",
    "writes_through_views",
)  # fmt: skip
"""For these, it is also recorded at which small sizes the graph runs."""


def draw(given, sizes):
    dtype, *dims = given.split()
    shape = [int(sizes.get(size, size)) for size in dims]
    drawn = torch.randn(shape) if "float" in dtype else torch.randint(3, shape)
    return drawn.to(getattr(torch, dtype))


def module_of(name):
    """Return a module, and the inputs that it takes."""
    if name in FUNCTIONS:
        return Function(FUNCTIONS[name]), [INPUTS[given] for given in inspect.signature(FUNCTIONS[name]).parameters]
    module = MODELS[name]().eval()
    for weight in module.state_dict().values():
        if weight.ndim == 1:  # biases and statistics start at 0 or 1, which would hide a mix-up
            weight.uniform_(0.5, 1.5)
    return module, module.inputs


def record(name):
    if name.startswith("opinfo."):
        return record_samples(name.removeprefix("opinfo."))
    if name == "structured":
        return recording(name, with_structured_inputs(), [])
    torch.manual_seed(0)
    module, described = module_of(name.removesuffix(".core"))
    example, *others = ([draw(given, sizes) for given in described] for sizes in SIZES)
    program = export(copy.deepcopy(module), [x.clone() for x in example])
    if name.endswith(".core"):
        program = program.run_decompositions()
    runs = [run(copy.deepcopy(module), example)]
    for inputs in others:
        with suppress(AssertionError, RuntimeError):  # a guard refuses it, or an op
            run(copy.deepcopy(program).module(), inputs)
            runs.append(run(copy.deepcopy(module), inputs))
    made = recording(name, program, runs, random=name.startswith("random"))
    if name in SWEPT:
        made.files["sweep.json"] = json.dumps(sweep(copy.deepcopy(program), example)).encode()
    return made


def main(names):
    cases = [
        *FUNCTIONS,
        *MODELS,
        "structured",
        *(f"{name}.core" for name in DECOMPOSED),
        *(f"opinfo.{name}" for name in SAMPLED),
    ]
    recordings = read_recordings(ARCHIVE) if names else {}
    for name in names or cases:
        recordings[name] = record(name)
    write_recordings(ARCHIVE, {name: made for name, made in recordings.items() if name in cases})


if __name__ == "__main__":
    main(sys.argv[1:])
