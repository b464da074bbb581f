"""What a new user runs, in a folder of their own: stock `xdsl-opt`, the examples, and a plugin."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

from tests.programs import analyse, constraints

EXAMPLES = Path(__file__).parents[1] / "examples"

SYM = """sym.func @main(%x: float32[N, 4], %w: float32[K, 2]) {
  %zero = sym.sizes {value = [0]}
  %cap = sym.sizes {value = [512]}
  %head = sym.slice %x, %zero, %cap
  %y = sym.matmul %head, %w
  sym.return %y
}"""

BUILTIN = """func.func @main(%x: tensor<?x4xf32>, %w: tensor<?x?xf32>, %go: i1) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %x, %c0 : tensor<?x4xf32>
  %columns = tensor.dim %w, %c1 : tensor<?x?xf32>
  %init = tensor.empty(%rows, %columns) : tensor<?x?xf32>
  %y = linalg.matmul ins(%x, %w : tensor<?x4xf32>, tensor<?x?xf32>) outs(%init : tensor<?x?xf32>) -> tensor<?x?xf32>
  %z = scf.if %go -> (tensor<?x?xf32>) {
    %sum = arith.addf %y, %y : tensor<?x?xf32>
    scf.yield %sum : tensor<?x?xf32>
  } else {
    scf.yield %y : tensor<?x?xf32>
  }
  %out = scf.for %i = %c0 to %rows step %c1 iter_args(%last = %z) -> (tensor<?x?xf32>) {
    %next = tosa.sin %last : (tensor<?x?xf32>) -> tensor<?x?xf32>
    scf.yield %next : tensor<?x?xf32>
  }
  func.return %out : tensor<?x?xf32>
}"""


@pytest.fixture
def python(tmp_path):
    def run(*arguments, text=None):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, input=text, capture_output=True, text=True, cwd=tmp_path, timeout=300)

    return run


@pytest.fixture
def xdsl_opt(python):
    return lambda text, *arguments: python("-m", "xdsl.tools.xdsl_opt", *arguments, text=text)


def test_the_passes_run_in_a_pipeline(xdsl_opt):
    done = xdsl_opt(SYM, "-p", 'sym-infer{assume="N <= 512","N % 2 == 0" bind="K=4"},sym-simplify,sym-legalize')
    assert "%y = sym.matmul %x, %w : float32[N, 2]" in done.stdout, done.stderr
    assert constraints(analyse(done.stdout)) == ["K == 4", "N % 2 == 0", "N <= 512"]


def test_builtin_types_stay_valid_and_get_their_shapes_beside_them(xdsl_opt):
    first = xdsl_opt(BUILTIN, "-p", "sym-infer")
    assert "sym.types = [!sym.tensor<float32[x_0, w_1]>]" in first.stdout, first.stderr
    assert "%w: tensor<?x?xf32> {sym.type = !sym.tensor<float32[w_0, w_1]>}" in first.stdout
    assert xdsl_opt(first.stdout, "-p", "sym-infer,sym-simplify").stdout == first.stdout


def test_the_targets_emit_modules(xdsl_opt, tmp_path):
    (tmp_path / "model.py").write_text(xdsl_opt(SYM, "-t", "sym-numpy").stdout)
    (y,) = runpy.run_path(str(tmp_path / "model.py"))["main"](
        np.ones((600, 4), np.float32), np.ones((4, 2), np.float32)
    )
    assert y.shape == (512, 2)
    assert "import cupy" in xdsl_opt(SYM, "-t", "sym-cupy").stdout


def test_an_error_is_a_diagnostic(xdsl_opt):
    failed = xdsl_opt(SYM, "-p", 'sym-infer{bind="K=5"}')
    assert failed.returncode == 1
    assert failed.stderr.startswith("sym-infer: error: matmul 'y': the inner sizes 4 and 5 must be equal")
    expected = xdsl_opt(SYM, "-p", 'sym-simplify{assume="n > 1"}', "--verify-diagnostics")
    assert expected.returncode == 0
    assert "did you mean 'N'" in expected.stdout


def test_the_plugin_loads_nothing_until_it_is_used(python):
    loaded = python("-c", "import sys, symshape.universe; print(*sys.modules)").stdout.split()
    assert {name for name in loaded if name.startswith(("symshape.", "sympy"))} == {
        "symshape.errors",
        "symshape.universe",
    }


def test_an_installed_plugin_brings_its_ops_to_xdsl_opt(xdsl_opt, tmp_path):
    (tmp_path / "my_ops.py").write_text((EXAMPLES / "custom_op.py").read_text())
    (metadata := tmp_path / "my_ops-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: my_ops\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[symshape.plugins]\nmy_ops = my_ops\n")
    done = xdsl_opt(
        "sym.func @main(%x: float32[T]) { %y = sym.frames %x {length = 4} sym.return %y }", "-p", "sym-infer"
    )
    assert "float32[T - 3, 4]" in done.stdout, done.stderr


def test_the_example_pass(python):
    done = python(EXAMPLES / "shape_pass.py")
    assert done.stdout.splitlines() == ["expands left: 1", "y: float32[N, 8]", "z: float32[2, N, 8]"], done.stderr


def test_the_example_op(python):
    done = python(EXAMPLES / "custom_op.py")
    assert done.stdout.endswith("ran: (2, 98, 400)\n"), done.stderr


def test_the_command_line_loads_the_example_op_for_an_onnx_model(python, tmp_path):
    model = onnx.parser.parse_model("""<ir_version: 10, opset_import: ["" : 20, "com.example" : 1]>
        main (float[B, T] audio) => (float[?, ?, ?] y) { y = com.example.Frames <length = 4, hop = 2> (audio) }""")
    onnx.save(model, tmp_path / "model.onnx")
    done = python("-m", "symshape", "infer", "model.onnx", "--plugin", EXAMPLES / "custom_op.py", "--format", "json")
    report = json.loads(done.stdout)
    assert report["values"]["y"]["shape"] == ["B", "T // 2 - 1", 4]
    assert [constraint["expr"] for constraint in report["constraints"]] == ["T >= 4"]
