"""Names, guards, recorded sizes, writes and messages."""

import json
import subprocess
import sys

import numpy as np
import pytest

import symshape
from symshape.cli import main
from symshape.dims import Symbol, evaluate, parse, show
from symshape.importers.torch.formulas import read_formula
from symshape.importers.torch.guards import without_implied
from tests.importers.harness import check_results, recorded_case
from tests.importers.torch.saved import RECORDINGS, edited, graph_of


@pytest.fixture
def saved(tmp_path):
    return lambda name: RECORDINGS[name].unpack(tmp_path)


def constraints(analysis, kind):
    return {show(fact.condition) for fact in analysis.reduced_facts if fact.kind == kind}


def test_a_file_is_read_and_run_without_importing_pytorch_or_unpickling(saved):
    code = (
        "import pickle, sys; pickle.Unpickler = pickle.load = pickle.loads = sys.modules['torch'] = None\n"
        "from symshape.cli import main; sys.exit(main(['run', sys.argv[1]]))"
    )
    done = subprocess.run([sys.executable, "-c", code, saved("transformer")], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("command", [["infer"], ["sizes"], ["cost"], ["lower"], ["explain", "linear"]])
def test_a_command_takes_a_file(command, saved, capsys):
    assert main([command[0], str(saved("convolutional")), *command[1:]]) == 0
    assert "image" in capsys.readouterr().out


def test_a_symbol_is_named_after_its_input_and_axis(saved):
    analysis = symshape.infer(saved("structured"))
    assert {name: str(given) for name, given in analysis.input_types.items() if given.dims} == {
        "x": "float32[x_0, 4*x_1_base]",
        "xs_key_0": "float32[xs_key_0_0]",
        "rest_0": "float32[rest_0_0]",
    }


def test_guards_reach_nested_inputs_and_integers(saved):
    analysis = symshape.infer(saved("structured"))
    assert analysis.warnings == []
    for claim in ("3 <= x_0 <= 64", "xs_key_0_0 % 3 == 0", "rest_0_0 != 5", "shift % 2 == 0"):
        assert analysis.prove(claim), claim
    assert analysis.prove("rest_0_0 >= 2") is None  # the module checks no lower bound below 3


def test_outputs_may_be_sizes_constants_and_none(saved):
    x, items, rest = (np.ones(shape, np.float32) for shape in ((3, 4), 3, 7))
    scaled, shifted, *others = symshape.compile(saved("structured"))(x, items, 6, rest)
    assert (scaled[0, 0], shifted[0], others) == (2, 7, [7, None, 3])


def test_guards_are_assumed_apart_from_what_the_ops_demand(saved):
    report = symshape.infer(saved("transformer")).to_dict()
    assert [(fact["expr"], fact["kind"]) for fact in report["constraints"]] == [("source_1 <= 16", "required")]
    report = symshape.infer(saved("guarded")).to_dict()
    assert {fact["reason"] for fact in report["constraints"]} == {"export-guard"}
    assert {"inputs_0_0 >= 3", "inputs_0_1 % 2 == 0"} <= {fact["expr"] for fact in report["constraints"]}


def test_an_option_leaves_the_guards_out(saved):
    program = symshape.load(saved("guarded"))
    assert not symshape.infer(program, ignore_guards=True).reduced_facts
    assert symshape.compile(program, ignore_guards=True)(np.ones((1, 3), np.float32))[0].shape == (1, 3)
    with pytest.raises(symshape.ShapeError, match=r"torch\.export"):
        symshape.infer(program, bind={"inputs_0_0": 1})


def test_a_snapshot_keeps_that_option(saved):
    path = saved("guarded")
    assert main(["check", str(path), "--update", "--ignore-guards"]) == 0
    snapshot = json.loads(path.with_name(f"{path.name}.shapes.json").read_text())
    assert (snapshot["options"], snapshot["constraints"]) == ({"ignore_guards": True}, [])
    assert main(["check", str(path)]) == 0


def test_guards_hold_of_a_shape_that_replaces_an_inputs(saved):
    assert symshape.infer(saved("guarded"), inputs={"inputs_0": "B, W"}).prove("B >= 3 and W % 2 == 0")
    assert symshape.infer(saved("structured"), inputs={"x": "B, W"}).prove("B <= 64")
    with pytest.raises(symshape.ShapeError):
        symshape.infer(saved("guarded"), inputs={"inputs_0": "3, 7"})


def test_a_guard_that_is_not_understood_is_left_out_and_never_run(tmp_path):
    mark = tmp_path / "ran"
    path = edited(tmp_path, "narrowed", lambda document: document["guards_code"].append(f"open({str(mark)!r}, 'w')"))
    (warning,) = symshape.infer(path).warnings
    assert "left out" in warning and "open" in warning
    assert not mark.exists()


@pytest.mark.parametrize(
    ("guard", "meaning"),
    [
        ("math.trunc(0.5*torch.sym_float({n})) >= 2", lambda n: n >= 4),
        ("math.ceil({n} / 3) == 2 or not 1 < {n} <= 9", lambda n: n not in (2, 3, 7, 8, 9)),
        ("max(1, (-1) + {n}) % 2 != min({n}**2, 1)", lambda n: max(1, n - 1) % 2 != min(n, 1)),
        ("(3 if {n} > 4 else -{n} // 2) + math.trunc((2 - {n}) / 4) > 0", lambda n: n > 4),
    ],
)
def test_a_guard_means_what_it_does_in_python(guard, meaning):
    n = Symbol("n")
    condition = read_formula(guard.format(n="L['xs'][0].size()[1]"), {("xs_0", 1): n})
    assert [bool(evaluate(condition, {n: size})) for size in range(12)] == list(map(meaning, range(12)))


def test_a_stale_size_gets_a_warning_and_changes_no_shape(tmp_path):
    def falsify(document):
        graph_of(document)["tensor_values"]["narrow"]["sizes"] = [{"as_int": 7}, {"as_int": 2}]

    analysis = symshape.infer(edited(tmp_path, "narrowed", falsify))
    assert str(analysis.type("narrow")) == "float32[inputs_0_0, 2]"
    assert analysis.warnings == ["stale shape: 'narrow' is written as float32[7, 2], but is float32[inputs_0_0, 2]"]


def test_a_false_dtype_that_a_translation_rests_on_is_an_error(tmp_path):
    def falsify(document):
        graph_of(document)["tensor_values"]["slice_2"]["dtype"] = 5

    with pytest.raises(symshape.InputError, match="dtype int64"):
        symshape.infer(edited(tmp_path, "guarded", falsify))


def test_a_squeeze_assumes_the_exported_rank_and_gives_way(saved, tmp_path):
    analysis = symshape.infer(saved("squeezes"))
    check_results(recorded_case(RECORDINGS["squeezes"], tmp_path), analysis)
    assert "inputs_0_0 != 1" in constraints(analysis, "assumed")
    assert symshape.infer(saved("squeezes"), bind={"inputs_0_0": 1, "inputs_0_2": 4}).type("squeeze_1").dims == (4,)


def test_an_assert_on_a_size_from_data_is_a_constraint(saved):
    analysis = symshape.infer(saved("sizes_from_data"))
    assert str(analysis.type(analysis.outputs[0])) == "float32[inputs_0_0, inputs_2]"
    assert "inputs_2 <= inputs_0_1" in constraints(analysis, "required")


def test_a_negative_index_fails_where_aten_takes_none(saved):
    ((x, ids, picks), _), *_ = RECORDINGS["scatters"].runs
    with pytest.raises(IndexError, match="between 0 and"):
        symshape.compile(saved("scatters"))(x, ids - 1, picks)


@pytest.mark.parametrize("name", ["cached", "cached.core"])
def test_a_mutated_buffer_gives_the_first_calls_results_and_a_warning(name, tmp_path):
    case = recorded_case(RECORDINGS[name], tmp_path)
    analysis = symshape.infer(case.source)
    check_results(case, analysis)
    (warning,) = analysis.warnings
    assert "changes 'cache'" in warning


@pytest.mark.parametrize("name", ["write_of_unknown_reach", "write_to_a_diagonal"])
def test_a_write_that_cannot_be_placed_keeps_its_shapes_and_is_refused(name, saved):
    analysis = symshape.infer(saved(name))
    assert str(analysis.type(analysis.outputs[0])) == "float32[inputs_0_0, inputs_0_1]"
    with pytest.raises(symshape.UnsupportedError, match="a write to memory that may be shared"):
        symshape.compile(analysis)


def test_a_message_names_the_module_and_the_source_line(saved):
    with pytest.raises(symshape.ShapeError, match=r"embedding 'embedding_1' at places models\.py:\d+"):
        symshape.infer(saved("transformer"), bind={"source_1": 17})


@pytest.mark.parametrize(
    ("edit", "kind"),
    [
        (lambda node: node.update(target="torch.ops.mine.crop.default"), "mine.crop.default"),
        (lambda node: node["inputs"].append({"name": "new", "arg": {"as_int": 1}}), "narrow.default with this new"),
    ],
)
def test_an_unknown_op_or_argument_is_given_up_by_name(edit, kind, tmp_path):
    analysis = symshape.infer(edited(tmp_path, "narrowed", lambda document: edit(graph_of(document)["nodes"][-1])))
    assert f"there is no rule for {kind}" in analysis.warnings[0]
    assert analysis.type("narrow").rank == 2


@pytest.mark.parametrize(("name", "claim"), [("broadcast_query", "inputs_0_0 >= 1"), ("unshuffled", "inputs_0_2 >= 1")])
def test_an_empty_operand_is_ruled_out_where_pytorch_gives_it_another_shape(name, claim, saved):
    assert symshape.infer(saved(name), ignore_guards=True).prove(claim)


def test_a_guard_on_a_product_is_left_out_only_if_plainer_ones_imply_it():
    plain = [parse(text) for text in ("h % 8 == 0", "w % 8 == 0", "h >= 10", "w >= 10", "1 % (w // 2) >= 1")]
    implied = parse("16*((h + 6) // 8)*((w + 6) // 8) % ((h // 2)*(w // 2)) == 0")
    needed = parse("h*w >= 300")
    assert without_implied([*plain, implied, needed]) == [*plain, needed]
