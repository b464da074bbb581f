"""Saves the cases with Paddle, and records its results at two sizes. It needs `paddlepaddle` 3.3.1, but not symshape.

python -m tests.importers.paddle.record [NAME...]
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import paddle

from tests.importers.paddle.applied import APPLIED
from tests.importers.paddle.functions import FUNCTIONS
from tests.importers.paddle.models import MODELS
from tests.importers.paddle.numerics import NUMERICS
from tests.importers.paddle.recipes import SIZES, as_recipe
from tests.importers.paddle.sparse_networks import SPARSE_NETWORKS
from tests.importers.recordings import Recording, read_recordings, write_recordings

ARCHIVE = Path(__file__).with_name("recordings.tar.xz")


def record(name, recipe):
    paddle.seed(0)
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder, paddle.utils.unique_name.guard():
        stem = Path(folder, name)
        if recipe.legacy:
            save_converted(recipe, str(stem))
        else:
            save(recipe, str(stem), rng)
        files = {f"{name}.json": program_text(stem.with_suffix(".json"), recipe).encode()}
        if (weights := stem.with_suffix(".pdiparams")).exists():
            files[weights.name] = weights.read_bytes()
        function = recipe.eager or paddle.jit.load(str(stem))
        runs = [run(function, recipe, sizes, rng) for sizes in SIZES]
    return Recording(files, runs, list(recipe.marks))


def input_specs(recipe):
    for name, given in recipe.inputs.items():
        dtype, *dims = given.split()
        yield paddle.static.InputSpec([None if size.isalpha() else int(size) for size in dims], dtype, name)


def save(recipe, stem, rng):
    if isinstance(recipe.program, type):
        program = recipe.program()
        program.eval()
        for weight in program.parameters():
            if weight.ndim == 1:  # biases and statistics start at 0 or 1, which would hide a mix-up
                weight.set_value(rng.uniform(0.5, 1.5, weight.shape).astype("float32"))
    else:
        program = paddle.jit.not_to_static(recipe.program)  # traced as it is, since Paddle misreads a lambda's source
    paddle.jit.save(paddle.jit.to_static(program, input_spec=list(input_specs(recipe)), full_graph=True), stem)


def save_converted(recipe, stem):
    static = paddle.static
    paddle.enable_static()
    try:
        with paddle.pir_utils.OldIrGuard():
            old = static.Program()
            with static.program_guard(old, static.Program()):
                inputs = [static.data(spec.name, spec.shape, spec.dtype) for spec in input_specs(recipe)]
                old = static.normalize_program(old, inputs, flattened(recipe.program(*inputs)))
        paddle.base.core.serialize_pir_program(paddle.pir.translate_to_pir(old.desc), f"{stem}.json")
    finally:
        paddle.disable_static()


def program_text(path, recipe):
    """Return the saved JSON without its call stacks, which hold this machine's paths."""

    def clean(entry):
        if "A" in entry and entry["#"] != "p":
            entry["A"] = [attribute for attribute in entry["A"] if attribute["N"] != "op_callstack"]
        if isinstance(entry.get("#"), str):
            for old, new in recipe.renamed.items():
                if recipe.attributes and old in entry["#"]:
                    entry["A"] = [{"N": name, "AT": {"D": value}} for name, value in recipe.attributes.items()]
                entry["#"] = entry["#"].replace(old, new)
        return entry

    text = json.dumps(json.loads(path.read_text(), object_hook=clean), separators=(",", ":"))
    if ".py" in text:
        raise ValueError(f"{path.name} still names a source file")
    return text


def run(function, recipe, sizes, rng):
    inputs = [draw(given, sizes, rng) for given in recipe.inputs.values()]
    outputs = [result.numpy() for result in flattened(function(*map(paddle.to_tensor, inputs)))]
    if "random" in recipe.marks:
        outputs = list(map(np.zeros_like, outputs))
    return inputs, outputs


def draw(given, sizes, rng):
    dtype, *dims = given.split()
    shape = [int(sizes.get(size, size)) for size in dims]
    drawn = rng.normal(size=shape) if "float" in dtype else rng.integers(3, size=shape)
    return np.asarray(drawn).astype(dtype)


def flattened(results):
    return [leaf for item in results for leaf in flattened(item)] if isinstance(results, list | tuple) else [results]


def main(names):
    cases = {}
    for table in (MODELS, FUNCTIONS, NUMERICS, APPLIED, SPARSE_NETWORKS):
        if twice := cases.keys() & table.keys():
            raise ValueError(f"two cases share a name: {sorted(twice)}")
        cases |= table
    recordings = read_recordings(ARCHIVE) if names else {}
    for name in names or cases:
        recordings[name] = record(name, as_recipe(cases[name]))
    write_recordings(ARCHIVE, recordings)


if __name__ == "__main__":
    main(sys.argv[1:])
