"""What the ops of MLIR's own dialects demand, what they cost, and how they treat NaN, empty tensors and bad input."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import symshape
from symshape import InputError, ShapeError
from tests.importers.mlir.linalg_programs import generic, named
from tests.importers.mlir.tosa_programs import tosa
from tests.importers.mlir.upstream_writer import Program
from tests.programs import constraints, shapes

COPY = "linalg.yield %a : f32"
UNIT_STEPS = "{strides = dense<1> : <1:i64>, dilations = dense<1> : <1:i64>}"


@pytest.fixture
def p():
    return Program()


@pytest.fixture
def saved(p, tmp_path):
    def save():
        (path := tmp_path / "program.mlir").write_text(p.text())
        return path

    return save


def runs_at(path, **sizes):
    try:
        symshape.infer(path, bind=sizes)
    except ShapeError:
        return False
    return True


@pytest.mark.parametrize("index", ["5 - i", "i * 2 + 1", "i - 1", "i floordiv 2", "i mod 3", "(5 - i) ceildiv 2", "2"])
def test_an_indexing_map_is_checked_over_its_whole_range(p, saved, index):
    generic(p, "i", [("<n>", index)], [("<m>", "i")], COPY)
    formula = index.replace("floordiv", "//").replace("mod", "%").replace("ceildiv 2", ".__add__(1) // 2")
    assert not symshape.infer(saved()).unchecked
    for size in (1, 3, 6):
        for count in (1, 3, 7):
            fits = all(0 <= eval(formula, {"i": i}) < size for i in range(count))
            assert runs_at(saved(), arg0_0=size, arg1_0=count) == fits


def test_sizes_along_one_loop_agree_and_do_not_broadcast(p, saved):
    named(p, "matmul", ["<n,k>", "<k,m>"], "<n,m>")
    assert set(constraints(symshape.infer(saved()))) == {"arg0_1 == arg1_0", "arg0_0 == arg2_0", "arg1_1 == arg2_1"}


def test_an_element_that_is_picked_by_a_size_must_be_there(p, saved):
    x = p.input("<n>")
    body = f"""%i = linalg.index 0 : index
        %single = arith.cmpi eq, {p.dim(x, 0)}, %c1 : index
        %j = arith.select %single, %c0, %i : index
        %e = tensor.extract {x}[%j] : <n>
        linalg.yield %e : f32"""
    generic(p, "i", [], [("<m>", "i")], body)
    assert not symshape.infer(saved()).unchecked
    assert [runs_at(saved(), arg0_0=size, arg1_0=3) for size in range(5)] == [False, True, False, True, True]


def test_a_convolution_costs_its_outputs_and_may_have_none(p, saved):
    named(p, "conv_1d_ncw_fcw", ["<1,2,n>", "<4,2,3>"], "<1,4,m>", UNIT_STEPS)
    assert symshape.cost(saved()).to_dict()["macs"] == "24*arg2_2"
    (result,) = symshape.compile(saved())(*(np.ones(shape, np.float32) for shape in [(1, 2, 1), (4, 2, 3), (1, 4, 0)]))
    assert result.shape == (1, 4, 0)


def test_a_generic_contraction_is_a_matrix_product(p, saved):
    body = "%p = arith.mulf %b, %a : f32 %s = arith.addf %p, %c : f32 linalg.yield %s : f32"
    generic(p, "i, j, l", [("<5,n>", "l, i"), ("<3,5>", "j, l")], [("<3,n>", "j, i")], body)
    assert "sym.matmul" in {op.name for op in symshape.infer(saved()).program.walk()}
    assert symshape.cost(saved()).to_dict()["macs"] == "15*arg0_1"


@pytest.mark.parametrize(("best", "places"), [("maximumf", [0, 1, -1]), ("maxnumf", [2, 1, -1])])
def test_an_argmax_treats_nan_ties_and_its_start_as_the_loop_does(p, saved, best, places):
    body = f"""%j = linalg.index 1 : index
        %place = arith.index_cast %j : index to i32
        %wins = arith.cmpf ogt, %a, %b : f32
        %best = arith.{best} %a, %b : f32
        %chosen = arith.select %wins, %place, %c : i32
        linalg.yield %best, %chosen : f32, i32"""
    generic(p, "i, j", [("<n,m>", "i, j")], [("<n>", "i"), ("<n:i32>", "i")], body)
    lowered = symshape.compile(saved())
    x = np.float32([[1, np.nan, 5], [1, 2, 2], [0, -1, 0]])
    starts = np.zeros(3, np.float32), np.full(3, -1, np.int32)
    assert_array_equal(lowered(x, *starts)[1], places)
    assert_array_equal(lowered(x[:, :0], *starts)[1], starts[1])


def test_a_reduction_that_is_not_recognised_has_shapes_and_no_kernel(p, saved):
    generic(p, "i, j", [("<n,m>", "i, j")], [("<n>", "i")], "%s = arith.subf %a, %b : f32 linalg.yield %s : f32")
    analysis = symshape.infer(saved())
    assert shapes(analysis, *analysis.outputs) == ["arg0_0"]
    assert not analysis.unchecked
    with pytest.raises(symshape.SymshapeError, match=r"linalg\.generic"):
        symshape.compile(analysis)


def test_a_body_that_is_not_followed_is_unchecked(p, saved):
    body = '%s = "acme.probe"(%a) : (f32) -> f32 linalg.yield %s : f32'
    generic(p, "i", [("<n>", "i")], [("<n>", "i")], body)
    assert symshape.infer(saved()).unchecked


def test_an_unused_global_is_skipped(p, saved):
    p.give(f"math.exp {p.input('<n>')} : <n>", "<n>")
    path = saved()
    path.write_text(
        f"ml_program.global private mutable @seed(dense<0> : tensor<i64>) : tensor<i64>\n{path.read_text()}"
    )
    assert_array_equal(symshape.compile(path)(np.zeros(2, np.float32))[0], [1, 1])


def test_elements_without_a_dtype_keep_their_shapes(p, saved):
    tosa(p, "add", [p.input("<n,1:i48>"), p.input("<1,m:i48>")], "<n,m:i48>")
    analysis = symshape.infer(saved())
    assert shapes(analysis, *analysis.outputs) == ["arg0_0, arg1_1"]


def test_a_convolution_that_sums_in_48_bits_has_its_shape_and_demands(p, saved):
    operands = [p.input("<n,m,5,2:i16>"), p.input("<4,3,1,2:i8>"), p.input("<4:i48>")]
    tosa(p, "conv2d", operands, "<n,k,5,4:i48>", pad=(0, 0, 0, 0), stride=(2, 1), dilation=(1, 1), acc_type="i48")
    analysis = symshape.infer(saved())
    assert analysis.shape_at(analysis.outputs[0], {"arg0_0": 2, "arg0_1": 7}) == (2, 3, 5, 4)
    assert [size for size in range(8) if runs_at(saved(), arg0_1=size)] == [3, 5, 7]


def test_a_tosa_window_must_fit_and_its_stride_divide(p, saved):
    tosa(p, "max_pool2d", [p.input("<1,n,1,1>")], "<1,n,1,1>", kernel=(4, 1), stride=(2, 1), pad=(1, 0, 0, 0))
    assert [size for size in range(8) if runs_at(saved(), arg0_1=size)] == [3, 5, 7]


def test_a_slice_at_a_place_from_the_data_has_its_size_and_is_checked_when_it_runs(p, saved):
    x = p.input("<n>")
    start = p.let(f"tensor.extract {p.input('<:index>')}[] : <:index>", "index")
    p.give(f"tensor.extract_slice {x}[{start}] [3] [2] : <n> to <n>", "<n>")
    analysis = symshape.infer(saved())
    assert (shapes(analysis, *analysis.outputs), constraints(analysis)) == (["3"], ["arg0_0 >= 5"])
    lowered = symshape.compile(analysis)
    assert_array_equal(lowered(np.arange(6, dtype=np.float32), np.array(1))[0], [1, 3, 5])
    with pytest.raises(ValueError, match="the slice must lie"):
        lowered(np.arange(6, dtype=np.float32), np.array(2))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tensor.empty() : <n>", "one operand for each dynamic size"),
        ("tensor.collapse_shape %arg0 [[1, 0]] : <n,m> into <n>", "list the 2 axes in order"),
        ("arith.cmpi near, %c0, %c1 : index", "no such predicate"),
        ("linalg.matmul ins(%arg0 : <n,m>) outs(%arg0 : <n,m>) -> <n>", "each operand needs an indexing map"),
    ],
)
def test_a_malformed_op_is_named_with_its_place(p, saved, text, message):
    p.input("<n,m>")
    p.give(text, "<n>")
    with pytest.raises(InputError, match=f"program.mlir:6:(?s:.*){message}"):
        symshape.infer(saved())
