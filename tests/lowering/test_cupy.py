"""The CuPy target, as far as it can be tested without a GPU, and on one where there is."""

import ast
import functools
import sys
from pathlib import Path

import numpy as np
import pytest

import symshape
from symshape.errors import UnsupportedError
from symshape.ir import SymOp
from symshape.lowering import random_inputs
from symshape.lowering.codegen.pointwise import ufunc_call
from symshape.lowering.linking.library import definitions_in
from symshape.lowering.linking.linker import link
from symshape.lowering.targets import TARGETS
from tests.lowering.cuda.devices import DEVICES, cupy_on, stand_in_module
from tests.lowering.kernels.targets import POINTWISE, PUBLIC_NAMES
from tests.lowering.programs import compiled, floats

TESTED_ON_EVERY_TARGET_ALREADY = "kron", "sparse_conv"
ROOT = Path(__file__).parents[2]
RULE_BOOK = sorted(ROOT.glob("rules/*.mlir"))
RULE_BOOK = [path for path in RULE_BOOK if path.stem not in TESTED_ON_EVERY_TARGET_ALREADY]
SAMPLES = [ROOT / "examples" / name for name in ("unet3d.onnx", "five_ops.mlir", "ci/models/embedding.mlir")]
NEGATION = "%x: float32[N]", "%y = sym.neg %x", "sym.return %y"


def test_emitting_needs_no_cupy_and_running_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    lowered = compiled(*NEGATION, target="cupy")
    assert "cupy.negative(x)" in lowered.source
    with pytest.raises(UnsupportedError, match="pip install 'cupy"):
        lowered(floats(2))


def test_running_without_a_gpu_says_so(monkeypatch):
    def no_device():
        raise RuntimeError("cudaErrorNoDevice")

    with cupy_on("stand-in") as cupy:
        monkeypatch.setattr(cupy.cuda.runtime, "getDeviceCount", no_device)
        with pytest.raises(UnsupportedError, match="needs an NVIDIA GPU"):
            compiled(*NEGATION, target="cupy")(floats(2))


@pytest.mark.parametrize(
    ("op", "function", "library"),
    [("neg %x", "__add__", "NVRTC"), ("matmul %x, %x", "__matmul__", "cuBLAS")],
)
def test_a_missing_library_is_named(monkeypatch, op, function, library):
    def missing(*_):
        raise OSError("cannot open shared object file")

    with cupy_on("stand-in") as cupy:
        monkeypatch.setattr(cupy.ndarray, function, missing)
        with pytest.raises(UnsupportedError, match=f"cannot use CUDA's {library}: pip install"):
            compiled("%x: float32[2, 2]", f"%y = sym.{op}", "sym.return %y", target="cupy")(floats(2, 2))


@pytest.mark.parametrize(("op", "libraries"), [("neg", "'NVRTC'"), ("det", "'NVRTC', 'cuBLAS', 'cuSOLVER'")])
def test_a_module_asks_only_for_the_libraries_that_it_uses(op, libraries):
    source = compiled("%x: float32[2, 2]", f"%y = sym.{op} %x", "sym.return %y", target="cupy").source
    assert f"\nrequire_gpu({libraries})" in source.replace('"', "'")


def test_dtypes_that_cupy_lacks_are_refused():
    with pytest.raises(UnsupportedError, match="no kernel for: transpose with object"):
        compiled("%x: object[N]", "%y = sym.transpose %x", "sym.return %y", target="cupy")


def test_every_name_and_keyword_exists_in_the_real_package():
    stand_in = stand_in_module()
    inline = [ufunc_call("cupy", ufunc, ["x"], out="x").text for k in POINTWISE for ufunc in k.pointwise.ufuncs]
    tree = ast.parse("\n".join([link([*PUBLIC_NAMES, *definitions_in("cuda")], TARGETS["cupy"]), *inline]))

    def resolve(node):
        first, *rest = ast.unparse(node).split(".")
        is_cupys = first == "cupy" and all(map(str.isidentifier, rest))
        return functools.reduce(getattr, rest, stand_in.real_cupy) if is_cupys else None

    found = [resolve(node) for node in ast.walk(tree) if isinstance(node, ast.Attribute)]
    assert len(set(map(id, found))) > 100
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call) and node.keywords):
        if isinstance(call.func, ast.Attribute) and (function := resolve(call.func)):
            known = stand_in.keywords_of(function)
            assert known is None or {keyword.arg for keyword in call.keywords if keyword.arg} <= known, ast.unparse(
                call
            )


def arrays_in(value):
    if isinstance(value, list | tuple):
        return [array for item in value for array in arrays_in(item)]
    return [value] if hasattr(value, "dtype") else []


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("path", RULE_BOOK + SAMPLES, ids=lambda path: path.stem)
def test_the_rule_book_and_the_samples_give_numpys_results(device, path):
    analysis = symshape.infer(path)
    try:
        on_host, on_device = (symshape.compile(analysis, target) for target in ("numpy", "cupy"))
    except UnsupportedError as refusal:
        pytest.skip(str(refusal))
    if any(isinstance(op, SymOp) and op.declaration.traits.random for op in analysis.program.walk()):
        pytest.skip("its results are random")
    arguments = random_inputs(analysis, {}, np.random.default_rng(0))
    with cupy_on(device):
        results = [array.get() for array in arrays_in(on_device(*arguments))]
    for result, expected in zip(results, arrays_in(on_host(*arguments)), strict=True):
        np.testing.assert_allclose(result, expected, rtol=1e-3, atol=1e-4, strict=True)


def test_the_host_waits_only_for_a_size_that_depends_on_data():
    lines = (
        "%x: float32[B, N, 8]",
        "%weight = sym.constant {value = array(float32[8, 8], 0.5)}",
        "%shape = sym.sizes {value = [dim(B*N), 8]}",
        "%pads = sym.sizes {value = [0, 1, dim(N), 0]}",
        "%a = sym.matmul %x, %weight %b = sym.sigmoid %a %c = sym.reshape %b, %shape",
        "%d = sym.pad %c, %pads %e = sym.softmax %d %hits = sym.nonzero %e",
    )
    waits = stand_in_module().host_waits
    with cupy_on("stand-in") as cupy:
        for result, expected in (("%e", []), ("%hits", ["nonzero"])):
            waits.clear()
            compiled(*lines, f"sym.return {result}", target="cupy")(cupy.asarray(floats(2, 3, 8)))
            assert waits == expected
