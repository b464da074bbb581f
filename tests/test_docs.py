"""Every example in the docs runs: Python blocks as code, and console blocks against their printed output."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from symshape.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "ir/README.md", ROOT / "rules/README.md"]
LIGHT_START = """\
import sys

assert not {"sympy", "xdsl", "numpy", "onnx"} & set(sys.modules)
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def with_blocks(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.fixture(autouse=True)
def scratch_checkout(tmp_path, monkeypatch, own_registries):
    for folder in ("examples", "rules", "ir"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copytree(ROOT / "examples/ci/models", tmp_path / "models", ignore=shutil.ignore_patterns("*.shapes.json"))
    monkeypatch.chdir(tmp_path)


@with_blocks("python")
def test_python_examples_run(page):
    """A page's blocks are one script, or one test module where they define tests."""
    code = "\n".join(blocks(page, "python"))
    if re.search(r"^def test_", code, re.MULTILINE):
        run_test_module(code)
    else:
        Path("page.py").write_text(code, encoding="utf-8")
        assert runpy.run_path("page.py")


def run_test_module(code):
    """Under xdist, and after a start in which the plugin has loaded nothing heavy."""
    Path("test_page.py").write_text(LIGHT_START + code, encoding="utf-8")
    options = ["-q", "-n", "2", "-p", "no:hypothesispytest", "--update-shapes", "test_page.py"]
    done = subprocess.run([sys.executable, "-m", "pytest", *options], capture_output=True, text=True)
    assert f"{code.count('def test_')} passed" in done.stdout, done.stdout + done.stderr
    assert "assumed: M <= 2048" in Path("__shapes__/test_page/test_snapshot.shapes.json").read_text()


@with_blocks("console")
def test_commands_print_what_the_docs_show(page, capsys):
    """Where a page shows no output, the command must succeed. A snapshot that it shows must have been written."""
    session = "".join(blocks(page, "console"))
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        status, printed = run_command(shlex.split(command, comments=True), capsys)
        assert printed.rstrip("\n") == shown.rstrip("\n") if shown else status == 0, command
    snapshots = [path.read_text() for path in Path("models").glob("*.shapes.json")]
    assert [block for block in blocks(page, "json") if block not in snapshots] == []


def run_command(words, capsys):
    match words:
        case ["symshape", *arguments]:
            return main(arguments), "".join(capsys.readouterr())
        case ["sed", "-i", script, name]:  # macOS's sed takes other arguments
            _, old, new, _ = script.split("/")
            Path(name).write_text(re.sub(old, new, Path(name).read_text()))
            return 0, ""
    pytest.fail(f"cannot replay {words}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"]\((?!https?:)([\w./-]+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_attention_example(capsys):
    runpy.run_path("examples/attention.py", run_name="__main__")
    printed = capsys.readouterr().out
    assert "scores: float32[batch, 4, seq, past + seq]" in printed
    assert "ran: (2, 5, 64) (2, 4, 12, 16)" in printed


def test_the_shipped_unet_is_what_its_script_makes():
    model = runpy.run_path("examples/make_unet3d.py")["build"]()
    assert model.SerializeToString() == Path("examples/unet3d.onnx").read_bytes()


def test_the_five_ops_example_runs():
    assert main(["run", "examples/five_ops.mlir"]) == 0
