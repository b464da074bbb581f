"""Programs that JAX exported give JAX's shapes and results, and every translator has one."""

from pathlib import Path

import pytest

from tests.importers.harness import check, recorded_case
from tests.importers.recordings import read_recordings

RECORDINGS = read_recordings(Path(__file__).with_name("stablehlo.tar.xz"))


@pytest.mark.parametrize("name", RECORDINGS)
def test_every_shape_is_resolved_and_every_result_is_xlas(name, tmp_path):
    check(recorded_case(RECORDINGS[name], tmp_path))
