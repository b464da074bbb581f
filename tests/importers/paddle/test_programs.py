"""The formulas, names and rulebooks that Paddle's programs get."""

import numpy as np
import pytest

import symshape
from symshape.ir.syntax.program import parse_program, print_program
from tests.importers.paddle.saved import attribute, first_op, ops_of, unpack


def shapes_of(analysis):
    values = analysis.to_dict()["values"]
    return [values[name]["shape"] for name in analysis.outputs]


@pytest.mark.parametrize("name", ["control", "sparse"])
def test_an_imported_program_survives_its_text(name, tmp_path):
    program = symshape.load(unpack(name, tmp_path))
    before, after = symshape.infer(program), symshape.infer(parse_program(print_program(program), "again.mlir"))
    assert before.types().items() <= after.types().items()
    assert before.constraints == after.constraints


def test_values_and_symbols_have_readable_names(tmp_path):
    report = symshape.infer(unpack("tiny", tmp_path)).to_dict()
    assert (report["inputs"], report["outputs"]) == (["x"], ["fetch_name_0"])
    assert report["values"]["x"]["shape"] == ["x_0", 2, "x_2", "x_3"]
    assert report["values"]["conv2d_0"]["shape"] == ["x_0", 2, "(x_2 - 1) // 2", "(x_3 - 1) // 2"]
    assert report["values"]["conv2d_0.w_0"]["shape"] == [2, 2, 3, 3]
    assert report["symbols"]["x_0"] == {"kind": "input", "generated": True}
    assert report["constraints"][0] == {"expr": "x_2 >= 3", "kind": "required", "source": "conv2d 'conv2d_0' at Conv2D"}


def test_the_rules_find_which_dynamic_dims_are_equal(tmp_path):
    analysis = symshape.infer(unpack("core", tmp_path))
    assert analysis.prove("x_1 == y_1")
    assert analysis.prove("x_0 == y_0") is None


def test_branches_and_counted_loops_give_formulas(tmp_path):
    assert shapes_of(symshape.infer(unpack("control", tmp_path))) == [
        ["x_0", "2*x_1 if x_0 >= 2 else x_1"],
        ["x_0*((x_1 + 3) // 2)", "x_1"],
        ["x_1", "x_0"],
    ]


def test_an_unrolled_recurrent_layer_keeps_its_sizes(tmp_path):
    assert shapes_of(symshape.infer(unpack("sequences", tmp_path)))[-2:] == [["ids_0", "ids_1", 2], ["ids_0", 2]]


def test_a_scale_is_the_fraction_that_was_written(tmp_path):
    shapes = shapes_of(symshape.infer(unpack("resampling", tmp_path)))
    assert shapes.count(["x_0", 1, "7*x_2 // 10", "7*x_3 // 10"]) == 2


def test_sparse_layers_share_a_rulebook_through_bias_norm_and_residual(tmp_path):
    analysis = symshape.infer(unpack("sparse", tmp_path))
    rulebooks = [op.given_attributes for op in analysis.program.walk() if op.name == "sym.sparse_rulebook"]
    assert [attributes.get("subm", False) for attributes in rulebooks] == [True, False, False]
    assert analysis.type("conv3d_sp_2").nnz == analysis.type("dense_to_coo_sp_0").nnz
    assert shapes_of(analysis)[0] == ["x_0", "(x_1 + 1) // 2", "(x_2 + 1) // 2", "(x_3 + 1) // 2", 1]  # Paddle saves 0s


def test_an_older_format_holds_a_scale_in_single_precision(tmp_path):
    def in_first_version(document):
        document["base_code"]["version"] = 1
        for op in ops_of(document):
            for scale in attribute(op, "scale")["D"] if op["#"].endswith("_interp") else ():
                scale["D"] = float(np.float32(scale["D"]))

    expected = shapes_of(symshape.infer(unpack("resampling", tmp_path)))
    assert shapes_of(symshape.infer(unpack("resampling", tmp_path, in_first_version))) == expected


def test_detections_are_bounded_by_their_limits(tmp_path):
    analysis = symshape.infer(unpack("multiclass_nms3", tmp_path))
    assert shapes_of(analysis)[:3] == [["detections", 6], ["detections", 1], ["boxes_0"]]
    assert analysis.prove("detections <= 5*boxes_0")
    assert analysis.prove("detections <= 4*boxes_0") is None


def test_the_levels_of_a_pyramid_share_all_regions(tmp_path):
    analysis = symshape.infer(unpack("distribute_fpn_proposals", tmp_path))
    assert analysis.prove(" + ".join(f"({rows})" for rows, _ in shapes_of(analysis)[:4]) + " == regions_0")


def test_an_unknown_op_keeps_no_saved_type_that_may_be_false(tmp_path):
    def unknown_after(name, label):
        path = unpack(name, tmp_path, lambda document: first_op(document, label).update({"#": "1.novelty"}))
        return symshape.infer(path).type("novelty_0")

    assert unknown_after("slogdet", "1.abs").dims is None
    assert unknown_after("exp_of_integers_reshaped", "1.reshape").dtype is None


def test_a_rank_that_hangs_on_a_size_is_not_taken_from_the_file(tmp_path):
    def keep_the_width(document):
        attribute(first_op(document, "1.full_int_array"), "value")["D"][-1]["D"] = 1

    path = unpack("after_a_squeeze_that_keeps_its_axis", tmp_path, keep_the_width)
    assert symshape.infer(path).shape("diagonal_0") is None
    for width, shape in ((1, (2,)), (4, (3, 2))):
        assert symshape.infer(path, bind={"x_0": 2, "x_1": width}).shape("diagonal_0") == shape
        assert symshape.compile(path)(np.ones((2, width), np.float32))[0].shape == shape


def test_a_reflection_must_be_shorter_than_its_axis(tmp_path):
    path = unpack("pad_reflect", tmp_path)
    analysis = symshape.infer(path)
    assert analysis.prove("signal_2 >= 3 or signal_2 == 0")
