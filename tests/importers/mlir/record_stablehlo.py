"""Exports the cases with JAX, and records its results. It needs `jax` 0.10, but not symshape.

python -m tests.importers.mlir.record_stablehlo [NAME...]
"""

import re
import sys
from pathlib import Path

import jax
import numpy as np
from jax.extend.backend import get_backend, get_compile_options
from jax.interpreters import mlir

from tests.importers.mlir import jax_contractions  # noqa: F401  (registers its programs)
from tests.importers.mlir.jax_programs import PROGRAMS, SIZES
from tests.importers.mlir.written import OTHERS
from tests.importers.mlir.written_contractions import CONTRACTIONS
from tests.importers.recordings import Recording, read_recordings, write_recordings

ARCHIVE = Path(__file__).with_name("stablehlo.tar.xz")
WRITTEN = OTHERS | CONTRACTIONS
_FOLDERS = re.compile(r'(?<=")/[^"]*/')


def _drawn(rng, dtype, shape):
    return np.asarray(rng.integers(-7, 8, shape) if dtype == "int32" else rng.normal(size=shape), dtype)


def _parsed(argument):
    """Return the dtype and the sizes."""
    typed = re.fullmatch(r"(\w+)\[(.*)\]", argument)
    return typed.groups() if typed else ("float32", argument)


def _text_of(program):
    scope = jax.export.SymbolicScope(program.constraints)
    types = [
        jax.ShapeDtypeStruct(jax.export.symbolic_shape(sizes, scope=scope), dtype)
        for dtype, sizes in map(_parsed, program.arguments)
    ]
    if program.form == "lower":
        return jax.jit(program.function).lower(*types).as_text(debug_info=True)
    text = jax.export.export(jax.jit(program.function), platforms=program.platforms)(*types).mlir_module()
    if program.form == "generic":
        with mlir.make_ir_context():
            return mlir.ir.Module.parse(text).operation.get_asm(print_generic_op_form=True)
    return text


def record(name, program):
    rng = np.random.default_rng(0)
    runs = []
    for values in SIZES:
        inputs = [
            _drawn(rng, dtype, eval(f"[{sizes}]", {}, values)) for dtype, sizes in map(_parsed, program.arguments)
        ]
        outputs = jax.tree.leaves(jax.jit(program.function)(*inputs))
        if len(program.platforms) > 1:
            inputs.insert(0, np.array(program.platforms.index("cpu"), np.int32))
        runs.append((inputs, list(map(np.asarray, outputs))))
    return Recording({f"{name}.mlir": _FOLDERS.sub("", _text_of(program)).encode()}, runs, list(program.marks))


def record_written(name, text):
    rng = np.random.default_rng(0)
    backend = get_backend()
    with mlir.make_ir_context():
        module = mlir.ir.Module.parse(text)
        types = [argument.type for argument in module.body.operations[0].arguments]
        dtypes = [{"f32": "float32", "i32": "int32"}[str(given.element_type)] for given in types]
        executable = backend.compile_and_load(text, backend.devices()[:1], get_compile_options(1, 1))
        runs = []
        for _ in range(3):
            inputs = [_drawn(rng, dtype, given.shape) for dtype, given in zip(dtypes, types, strict=True)]
            runs.append((inputs, list(map(np.asarray, executable.execute(list(map(jax.device_put, inputs)))))))
    return Recording({f"{name}.mlir": text.encode()}, runs, [])


def main(names):
    jax.config.update("jax_traceback_in_locations_limit", 1)
    recordings = read_recordings(ARCHIVE) if names else {}
    for name in names or PROGRAMS | WRITTEN:
        recordings[name] = record(name, PROGRAMS[name]) if name in PROGRAMS else record_written(name, WRITTEN[name])
    write_recordings(ARCHIVE, recordings)


if __name__ == "__main__":
    main(sys.argv[1:])
