"""Programs in MLIR's own dialects give IREE's shapes and results, or NumPy's, and every translator has one."""

from pathlib import Path

import numpy as np
import pytest

import symshape
from symshape.importers.mlir.node import TRANSLATORS
from tests.importers.harness import Case, Run, check_results, check_shapes, exercised, recorded_case
from tests.importers.mlir import numpy_programs  # noqa: F401  (has programs)
from tests.importers.mlir.upstream_writer import PROGRAMS, SIZES
from tests.importers.recordings import read_recordings

RECORDINGS = read_recordings(Path(__file__).with_name("upstream.tar.xz"))
NAMES = [*RECORDINGS, *(name for name, program in PROGRAMS.items() if program.expected)]
DIALECTS = {"affine", "arith", "cf", "complex", "linalg", "math", "scf", "shape", "tensor", "tosa"}


def case_of(name, folder):
    if name in RECORDINGS:
        return recorded_case(RECORDINGS[name], folder)
    program = PROGRAMS[name]
    (path := folder / "program.mlir").write_text(program.text())
    inputs = map(program.arrays, SIZES)
    return Case(path, [Run(given, [np.asarray(own(*given)) for own in program.expected]) for given in inputs])


@pytest.mark.parametrize("name", NAMES)
def test_every_shape_is_resolved_and_every_result_is_right(name, tmp_path):
    case = case_of(name, tmp_path)
    check_results(case, check_shapes(case))


@pytest.mark.parametrize("name", RECORDINGS)
def test_the_generic_form_gives_the_same(name, tmp_path):
    case = case_of(name, tmp_path)._replace(source=tmp_path / "generic.mlir")
    check_results(case, check_shapes(case))


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_module_in_memory_gives_the_same(name, tmp_path):
    case = case_of(name, tmp_path)._replace(source=symshape.load(tmp_path / "generic.mlir"))
    check_results(case, check_shapes(case))


def test_every_translator_has_a_case(tmp_path_factory):
    cases = [case_of(name, tmp_path_factory.mktemp(name)) for name in NAMES]
    missing = set(TRANSLATORS.built_in()) - exercised(TRANSLATORS, cases)
    # A loop nest binds its counters itself.
    assert [key.op_type for key in missing if key.op_type.partition(".")[0] in DIALECTS] == ["linalg.index"]
