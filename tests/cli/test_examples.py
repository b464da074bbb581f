"""The CI example's commands do their job."""

import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
REGRESSION = "runs at seq=513 in the snapshot, now needs seq <= 512"


@pytest.mark.parametrize("config", [".github/workflows/shapes.yml", ".pre-commit-config.yaml"])
def test_the_ci_example_passes_until_its_model_regresses(cli, tmp_path, config):
    shutil.copytree(ROOT / "examples" / "ci", tmp_path, dirs_exist_ok=True)
    (command,) = re.findall(r"(?:run|entry): symshape (.*)", Path(config).read_text())
    assert cli(*command.split()).status == 0
    program = Path("models/embedding.mlir")
    program.write_text(program.read_text().replace("1024", "512"))
    status, out, _ = cli(*command.split())
    assert status == 1 and REGRESSION in out
