"""Every example in the docs runs: Python blocks as code, and console blocks against their printed output."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from symshape.cli import main
from symshape.importers.onnx.node import TRANSLATORS
from symshape.ir import REGISTRY

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "ir/README.md", ROOT / "rules/README.md"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def with_blocks(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.fixture(autouse=True)
def scratch_checkout(tmp_path, monkeypatch):
    for folder in ("examples", "rules", "ir"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    registries = [(registry, dict(registry)) for registry in (REGISTRY, TRANSLATORS)]
    yield
    for registry, before in registries:
        registry.clear()
        registry.update(before)


@with_blocks("python")
def test_python_examples_run(page):
    Path("page.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    assert runpy.run_path("page.py")


@with_blocks("console")
def test_commands_print_what_the_docs_show(page, capsys):
    for block in blocks(page, "console"):
        for command, shown in re.findall(r"^\$ symshape (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            main(shlex.split(command, comments=True))
            printed = capsys.readouterr()
            assert (printed.out + printed.err).split() == shown.split(), command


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
