"""What only a real process shows: what it imports, and how it ends."""

import os
import subprocess
import sys

import pytest

from tests.cli.programs import PRODUCT, relu_model

LIST_MODULES = "import sys; from symshape.cli import main; main(); print(*sys.modules)"
NEVER_FOR_INFER = {"networkx", "pytest", "symshape.lowering", "symshape.testing", "symshape.importers.paddle"}


def modules_after(*arguments):
    done = subprocess.run([sys.executable, "-c", LIST_MODULES, *arguments], capture_output=True, text=True, check=True)
    assert done.stderr == ""
    return set(done.stdout.splitlines()[-1].split())


def test_help_imports_nothing_heavy():
    assert modules_after("--help") & {"sympy", "xdsl", "numpy", "onnx"} == set()


@pytest.mark.parametrize(
    ("name", "contents", "needed", "needless"),
    [
        ("p.mlir", PRODUCT, "symshape.ir.syntax.program", "onnx"),
        ("a.onnx", relu_model(["N"]), "symshape.importers.onnx", "symshape.ir.syntax.program"),
    ],
    ids=["mlir", "onnx"],
)
def test_infer_imports_only_what_its_file_needs(tmp_path, write, name, contents, needed, needless):
    modules = modules_after("infer", tmp_path / write(name, contents))
    assert needed in modules and modules & {needless, *NEVER_FOR_INFER} == set()


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        command = [sys.executable, "-m", "symshape", "infer", "-"]
        done = subprocess.run(command, input=PRODUCT.encode(), stdout=closed, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (141, b"")
