"""Record the programs of MLIR's own dialects: as MLIR prints them in both forms, and with IREE's results.

With iree-base-compiler and iree-base-runtime installed, run `python -m tests.importers.mlir.record_upstream [NAME]...`.
"""

import subprocess
import sys
from functools import cache
from pathlib import Path

from iree import compiler, runtime

from tests.importers.mlir import linalg_programs, tosa_programs, upstream_programs  # noqa: F401  (each has programs)
from tests.importers.mlir.upstream_writer import PROGRAMS, SIZES
from tests.importers.recordings import Recording, read_recordings, write_recordings

ARCHIVE = Path(__file__).with_name("upstream.tar.xz")
_FLAGS = ["--iree-llvmcpu-target-cpu=generic", "--iree-llvmcpu-link-embedded=false", "--iree-opt-const-eval=false"]


def printed(text, *flags):
    command = [Path(sys.executable).with_name("iree-opt"), *flags]
    return subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True).stdout


@cache
def load(text):
    lowered = printed(text, "--convert-elementwise-to-linalg", "--lower-affine") if "tosa" not in text else text
    compiled = compiler.compile_str(lowered, target_backends=["llvm-cpu"], extra_args=_FLAGS)
    return runtime.load_vm_flatbuffer(compiled, driver="local-sync")


def run(text, inputs):
    results = load(text).main(*inputs)
    return [result.to_host().copy() for result in (results if isinstance(results, tuple) else [results])]


def record(name):
    program = PROGRAMS[name]
    text = program.text()
    files = {"custom.mlir": printed(text), "generic.mlir": printed(text, "--mlir-print-op-generic")}
    runs = []
    for sizes in SIZES:
        inputs = program.arrays(sizes)
        runs.append((inputs, run(program.text(sizes) if program.runs_static else text, inputs)))
    return Recording(files, runs, [])


if __name__ == "__main__":
    recordings = read_recordings(ARCHIVE) if sys.argv[1:] and ARCHIVE.exists() else {}
    write_recordings(ARCHIVE, recordings | {name: record(name) for name in sys.argv[1:] or PROGRAMS})
