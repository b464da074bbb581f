"""What is missing, unknown or damaged is named, and nothing but our own errors gets out."""

import contextlib
import json
import random

import numpy as np
import pytest

import symshape
from symshape import InputError, ShapeError, SymshapeError, UnsupportedError
from symshape.importers.paddle import is_paddle_program, read_paddle
from symshape.testing.options import Options
from symshape.testing.recording import take_snapshot
from tests.importers.paddle.saved import attribute, first_op, ops_of, text_of, unpack

IMAGE = np.zeros((1, 2, 5, 5), np.float32)
ODD_VALUES = [
    None,
    True,
    0,
    -1,
    1,
    2,
    7,
    -3,
    2**63,
    10**30,
    1e308,
    float("nan"),
    0.5,
    "",
    "x",
    "SAME",
    [],
    [1],
    [[]],
    {},
]


def test_only_a_pir_document_is_a_program(tmp_path):
    assert is_paddle_program(json.loads(text_of("tiny")))
    assert not any(map(is_paddle_program, [[], {}, {"base_code": 1}, {"base_code": {"magic": "other"}}]))
    with pytest.raises(InputError, match=r"not a program that paddle\.jit\.save wrote"):
        read_paddle('{"model_type": "bert"}', None)
    (old := tmp_path / "old.pdmodel").write_bytes(b"\x0a\x03abc")
    with pytest.raises(InputError, match=r"paddle\.jit\.save"):
        symshape.infer(old)


def test_shapes_need_no_weights_and_lowering_says_what_is_missing(tmp_path):
    path = unpack("tiny", tmp_path)
    report = symshape.infer(path).to_dict()
    path.with_suffix(".pdiparams").unlink()
    assert symshape.infer(path).to_dict() == symshape.infer(read_paddle(text_of("tiny"), None)).to_dict() == report
    with pytest.raises(SymshapeError, match=r"no file .*tiny\.pdiparams"):
        symshape.compile(path)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-1], "truncated: it ends before the weight 'linear_0.w_0'"),
        (lambda data: b"", "truncated"),
        (lambda data: data + data, "holds more than the 4 weights"),
        (lambda data: data.replace(b"\x08\x05", b"\x08\x02", 1), r"holds int32\[2\] where the weight"),
        (lambda data: b"<html>" + data, "no file of Paddle weights"),
        (lambda data: b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
    ],
)
def test_a_wrong_weights_file_is_named_for_what_it_is(damage, message, tmp_path):
    weights = (path := unpack("tiny", tmp_path)).with_suffix(".pdiparams")
    weights.write_bytes(damage(weights.read_bytes()))
    assert symshape.infer(path).warnings == []
    with pytest.raises(SymshapeError, match=message):
        symshape.compile(path)


def test_saved_result_dims_are_not_believed(tmp_path):
    def falsify(document):
        first_op(document, "1.conv2d")["O"][0]["TT"]["D"][1] = [9, 9, 0, 0]

    expected = symshape.infer(unpack("tiny", tmp_path)).to_dict()
    assert symshape.infer(unpack("tiny", tmp_path, falsify)).to_dict() == expected


def test_a_false_rank_is_refused_only_where_a_translation_rests_on_it(tmp_path):
    def falsify(document):
        for op in ops_of(document):
            if op["#"] in ("1.unsqueeze", "1.tile", "1.transpose"):
                op["O"][0]["TT"]["D"][1] = [-1]

    with pytest.raises(InputError, match="operand of rank 1, as the file says, not 2"):
        symshape.infer(unpack("diagonal_of_transpose", tmp_path, falsify))
    for name in ("gather", "tile", "linear_v2"):
        expected = symshape.infer(unpack(name, tmp_path)).to_dict()
        assert symshape.infer(unpack(name, tmp_path, falsify)).to_dict() == expected


def test_a_mask_that_is_saved_as_integers_is_refused(tmp_path):
    def falsify(document):
        first_op(document, "0.combine")["O"][0]["TT"]["D"][0]["D"][0] = {"#": "0.t_i64"}

    with pytest.raises(InputError, match="operand of dtype int64, as the file says, not bool"):
        symshape.infer(unpack("index_put_by_mask", tmp_path, falsify))


def test_an_unknown_op_keeps_rank_and_dtype_and_cannot_be_lowered(tmp_path):
    path = unpack("tiny", tmp_path, lambda document: first_op(document, "1.relu").update({"#": "1.novelty"}))
    analysis = symshape.infer(path)
    assert (analysis.dtype("novelty_0"), len(analysis.shape("novelty_0"))) == ("float32", 4)
    assert analysis.shape(analysis.outputs[0])[1] == 3
    assert "there is no rule for novelty" in analysis.warnings[0]
    with pytest.raises(UnsupportedError, match="novelty"):
        symshape.compile(path)


def test_an_op_without_a_rule_for_complex_numbers_is_unknown_and_no_contradiction(tmp_path):
    path = unpack(
        "complex_numbers", tmp_path, lambda document: first_op(document, "1.multiply").update({"#": "1.dist"})
    )
    assert "dist on complex numbers" in symshape.infer(path).warnings[0]


def test_an_unknown_sparse_op_leaves_its_users_open_but_possible(tmp_path):
    path = unpack("sparse", tmp_path, lambda document: first_op(document, "1.relu_coo_sp").update({"#": "1.odd_sp"}))
    assert symshape.infer(path).shape("fetch_name_0") is None


def test_a_result_without_a_translation_is_unknown_only_where_it_is_used(tmp_path):
    def fetch_statistics(document):
        first_op(document, "1.fetch")["I"] = [{"%": first_op(document, "1.batch_norm_")["O"][3]["%"]}]

    (warning,) = symshape.infer(unpack("convolutions", tmp_path, fetch_statistics)).warnings
    assert "result 4 of batch_norm" in warning


def test_a_window_that_does_not_fit_is_a_contradiction(tmp_path):
    with pytest.raises(ShapeError, match="window must fit"):
        symshape.infer(unpack("channelslast", tmp_path), inputs={"x": "N, 2, 1, 4"})


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda document: first_op(document, "1.relu").update(I=[{"%": 999}]), "relu_0.*999 is used where it is not"),
        (lambda document: first_op(document, "1.relu").update(I=[]), "relu_0.*needs its operand 'x'"),
        (lambda document: first_op(document, "1.relu").update(O=3), "'relu' is malformed: its 'O' must be a list"),
        (lambda document: attribute(first_op(document, "1.conv2d"), "groups").update(D="x"), "conv2d_0.*'groups'"),
        (lambda document: first_op(document, "1.relu").update(O=[]), "is used where it is not defined"),
        (lambda document: ops_of(document).pop(), "no outputs"),
    ],
)
def test_a_malformed_program_names_the_file_and_the_op(edit, message, tmp_path):
    with pytest.raises(InputError, match=rf"tiny\.json: .*{message}"):
        symshape.infer(unpack("tiny", tmp_path, edit))


def places_in(node):
    """Yield each container in a JSON document, with each of its keys."""
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        if key not in ("OA", "DA", "QA"):
            yield node, key
            if isinstance(node[key], dict | list):
                yield from places_in(node[key])


def mutate(document, rng):
    places = list(places_in(document))
    numbers = [(node, key) for node, key in places if type(node[key]) in (int, float)]
    node, key = rng.choice(rng.choice([places, numbers, numbers]))
    match rng.randrange(5):
        case 0:
            del node[key]
        case 1:
            other, other_key = rng.choice(places)
            node[key] = json.loads(json.dumps(other[other_key]))
        case 2:
            labelled = [node for node, key in places if key == "I"]
            rng.choice(labelled)["#"] = rng.choice(labelled).get("#")
        case _:
            node[key] = rng.choice(ODD_VALUES)


@pytest.mark.parametrize("name", ["tiny", "control", "core", "sparse", "resampling", "indexing"])
def test_a_mutated_program_gives_a_result_or_our_error(name):
    rng, text, outcomes = random.Random(name), text_of(name), set()
    for _ in range(30):
        mutate(document := json.loads(text), rng)
        try:
            outcomes.add(type(symshape.infer(read_paddle(json.dumps(document), None)).to_dict()))
        except SymshapeError:
            outcomes.add(SymshapeError)
    assert outcomes == {dict, SymshapeError}


def test_a_mutated_weights_file_gives_a_result_or_our_error(tmp_path):
    rng, weights = random.Random(0), (path := unpack("tiny", tmp_path)).with_suffix(".pdiparams")
    original, results = weights.read_bytes(), []
    for _ in range(60):
        start = rng.randrange(len(original))
        weights.write_bytes(original[:start] + rng.randbytes(rng.randrange(3)) + original[start + rng.randrange(3) :])
        with contextlib.suppress(SymshapeError), np.errstate(all="ignore"):
            results.append(symshape.compile(path)(IMAGE)[0].shape)
    assert set(results) == {(1, 3)}
    assert len(results) < 60


def test_a_snapshot_sees_the_attributes_of_an_unknown_op(tmp_path):
    def snapshot(groups):
        def edit(document):
            op = first_op(document, "1.conv2d")
            op["#"] = "1.novelty"
            attribute(op, "groups")["D"] = groups

        return take_snapshot(unpack("tiny", tmp_path, edit), Options()).text()

    assert snapshot(1) == snapshot(1) != snapshot(2)
