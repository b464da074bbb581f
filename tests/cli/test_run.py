"""`symshape lower` and `symshape run`."""

import runpy
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from onnx import helper, numpy_helper

from tests.cli.programs import PRODUCT, function, model, relu_model

X, W = np.full((1, 2, 3), np.nan, np.float32), np.ones((1, 3, 4), np.float32)


@pytest.mark.parametrize("printed", [False, True])
def test_a_lowered_module_runs_with_its_weights(cli, write, printed):
    weight = np.arange(1000, dtype=np.float32)
    nodes, stored = [helper.make_node("Add", ["x", "w"], ["y"])], [numpy_helper.from_array(weight, "w")]
    path = write("a.onnx", model(nodes, {"x": ["N", 1]}, initializers=stored))
    if printed:
        write("kernels.py", cli("lower", path).out)
    else:
        assert cli("lower", path, "-o", "kernels.py").out == "Wrote kernels.py, and its weights to kernels.npz\n"
    (y,) = runpy.run_path("kernels.py")["main"](np.ones((2, 1), np.float32))
    np.testing.assert_array_equal(y, [weight + 1] * 2)


def test_an_op_without_a_kernel_is_named(cli, write):
    path = write("a.onnx", model([helper.make_node("Fused", ["x"], ["y"], domain="vendor")], {"x": [1]}))
    status, _, err = cli("lower", path, "-o", "kernels.py")
    assert status == 2 and "Fused" in err and not Path("kernels.py").exists()


@pytest.mark.parametrize("save", [lambda: np.savez("in", w=W, x=X), lambda: np.savez_compressed("in", X, W)])
def test_inputs_by_name_or_in_order(cli, write, save):
    save()
    status, out, _ = cli("run", write("p.mlir", PRODUCT), "-o", "out.npz", "in.npz", "--check-shapes")
    assert status == 0 and "y  bool     [1, 2, 4]  True, True, True, True, ..." in out
    np.testing.assert_array_equal(np.load("out.npz")["y"], np.ones((1, 2, 4), bool), strict=True)


def test_one_array_from_standard_input_and_an_awkward_name(cli, write):
    np.save("x.npy", np.array([-1, 2], ">f4"))
    cli(
        "run", write("a.onnx", relu_model(["N"], result="file")), "-", "-o", "out.npz", stdin=Path("x.npy").read_bytes()
    )
    assert np.load("out.npz")["file"].tolist() == [0, 2]


def test_random_inputs_follow_the_sizes_and_the_seed(cli, write):
    path = write("p.mlir", PRODUCT)
    first, again, other = (cli("run", path, "--bind", "B=2,M=5,N=7", "--seed", seed) for seed in (1, 1, 2))
    assert first.status == 0 and "[2, 5, 7]" in first.out and first == again != other


def test_sparse_values_are_several_arrays(cli, write):
    path = write("p.mlir", function("%x: float32[R, C] coo(2)", "%y = sym.to_csr %x"))
    np.savez("in", **{"x.indices": [[0, 1], [2, 0]], "x.values": np.float32([5, 6]), "x.shape": [2, 3]})
    assert cli("run", path, "in.npz", "-o", "out.npz").status == 0
    saved = {key: array.tolist() for key, array in np.load("out.npz").items()}
    assert saved == {"y.crows": [0, 1, 2], "y.cols": [2, 0], "y.values": [5, 6], "y.shape": [2, 3]}


def test_values_that_numpy_cannot_save_as_they_are(cli, write):
    parameters = "%b: bfloat16[2], %s: object[1], %q: sequence(int64[?]), %o: optional(int64[1])"
    given = {
        "b": np.array([1.5, 2], ml_dtypes.bfloat16),
        "s": np.array(["é"]),
        "q.0": np.int64([1]),
        "q.1": np.int64([]),
    }
    np.savez("in", **given)
    assert (
        cli("run", write("p.mlir", function(parameters, returns="%b, %s, %q, %o")), "in.npz", "-o", "out.npz").status
        == 0
    )
    saved = dict(np.load("out.npz"))
    saved["b"] = saved["b"].view(ml_dtypes.bfloat16)
    assert {key: array.tolist() for key, array in saved.items()} == {key: a.tolist() for key, a in given.items()}


@pytest.mark.parametrize(
    ("arrays", "said"),
    [
        ({"x": X, "weight": W}, "has no array 'w'; it also has weight"),
        ({"x": X, "w": W, "xx": X}, "'xx', which is no input"),
        ({"x": X, "w": W[:, :2]}, "K == K2"),
        ({"x": X.astype(float), "w": W}, "float64"),
        ({"x": X[0], "w": W}, "input 'x'"),
        ({"x": np.array([{}]), "w": W}, "Python objects, which are never loaded"),
    ],
)
def test_wrong_inputs_are_named(cli, write, arrays, said):
    np.savez("in", **arrays)
    status, _, err = cli("run", write("p.mlir", PRODUCT), "in.npz", "-o", "out.npz")
    assert status == 2 and said in err and not Path("out.npz").exists()


def test_a_wrong_file_of_inputs_is_named(cli, write):
    np.savez("in", x=X, w=W)
    path = write("p.mlir", PRODUCT)
    assert "would overwrite in.npz" in cli("run", path, "in.npz", "-o", "in.npz").err
    assert "truncated" in cli("run", path, write("cut.npz", Path("in.npz").read_bytes()[:300])).err
    assert "not a .npz file" in cli("run", path, write("a.csv", "1,2,3")).err
    assert "Git LFS pointer" in cli("run", path, write("a.npz", "version https://git-lfs.github.com/spec/v1")).err


def test_arrays_in_the_wrong_place_are_named(cli):
    np.savez("inputs.npz", x=X)
    assert "NumPy arrays, not a program" in cli("run", "inputs.npz", "model.onnx").err
    assert "saved by name in a .npz file" in cli("run", "model.onnx", "-o", "y.npy").err
