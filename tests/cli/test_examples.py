"""The CI example's commands do their job, and the docs' terminal sessions print what they show."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
REGRESSION = "runs at seq=513 in the snapshot, now needs seq <= 512"


def shrink_table():
    program = Path("models/embedding.mlir")
    program.write_text(program.read_text().replace("1024", "512"))


@pytest.mark.parametrize("config", [".github/workflows/shapes.yml", ".pre-commit-config.yaml"])
def test_the_ci_example_passes_until_its_model_regresses(cli, tmp_path, config):
    shutil.copytree(ROOT / "examples" / "ci", tmp_path, dirs_exist_ok=True)
    (command,) = re.findall(r"(?:run|entry): symshape (.*)", Path(config).read_text())
    assert cli(*command.split()).status == 0
    shrink_table()
    status, out, _ = cli(*command.split())
    assert status == 1 and REGRESSION in out


def replay(cli, page):
    """Run each `$ symshape` line of a page. Where the page shows output, that must be what is printed."""
    sessions = re.findall(r"^\$ symshape (.*)\n((?:(?!\$ |```).*\n)*)", page, re.MULTILINE)
    assert sessions
    for command, shown in sessions:
        status, out, err = cli(*shlex.split(command, comments=True))
        assert out + err == shown if shown else status == 0, command


def test_the_command_lines_page(cli, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    replay(cli, (ROOT / "docs" / "cli.md").read_text())


def test_the_regression_tests_page(cli, tmp_path):
    shutil.copytree(ROOT / "examples" / "ci", tmp_path, dirs_exist_ok=True)
    Path("models/embedding.mlir.shapes.json").unlink()
    page = (ROOT / "docs" / "regression-tests.md").read_text()
    before, after = page.split("$ sed -i")
    replay(cli, before)
    assert Path("models/embedding.mlir.shapes.json").read_text() in page
    shrink_table()
    replay(cli, after)
