"""Old, damaged and oversized archives give shapes where they can, and else an error that names the cause."""

import json
import random
import zipfile
from contextlib import suppress

import pytest

import symshape
from symshape import InputError, SymshapeError
from symshape.errors import LimitError
from symshape.importers.torch import archive
from tests.importers.torch.saved import PROGRAM, RECORDINGS, edited, graph_of, members_of, write

WEIGHTS = "archive/data/weights/model_weights_config.json"
JUNK = [
    None,
    True,
    -1,
    0,
    3,
    2**70,
    0.5,
    "",
    "x",
    "Symbol('s0')",
    "9**9**9",
    [],
    [0],
    {},
    {"as_int": -5},
    {"as_none": 1},
]


def assert_gives_only_shapes(path, why):
    analysis = symshape.infer(path)
    assert str(analysis.type("linear")) == "float32[image_0, 3]"
    with pytest.raises(SymshapeError, match=why):
        symshape.compile(analysis)


@pytest.mark.parametrize(
    ("program", "pickles"),
    [
        ("serialized_exported_program.json", ["serialized_state_dict.pt", "serialized_constants.pt"]),
        (PROGRAM, ["archive/data/weights/model.pt", "archive/data/constants/model.pt"]),
    ],
)
def test_an_older_archive_gives_shapes_and_says_why_it_cannot_be_lowered(program, pickles, tmp_path):
    def as_in_schema_8_1(entry):
        if "as_none" in entry:
            return {"as_none": []}
        dropped = {"kind", "guards_code", "sym_float_values"} | ({"name"} if "target" in entry else set())
        return {key: given for key, given in entry.items() if key not in dropped}

    document = json.loads(members_of("convolutional")[PROGRAM], object_hook=as_in_schema_8_1)
    members = {program: json.dumps(document)} | dict.fromkeys(pickles, b"\x80\x02")
    assert_gives_only_shapes(write(tmp_path, members), "older PyTorch, which pickled the weights")


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        (lambda entry: entry.update(use_pickle=True), "is pickled"),
        (lambda entry: entry.update(path_name="gone"), "cannot unpack"),
        (lambda entry: entry["tensor_meta"]["device"].update(type="meta"), "meta device"),
        (lambda entry: entry["tensor_meta"].update(dtype=5), "is not stored as"),
        (lambda entry: entry["tensor_meta"].update(storage_offset={"as_int": 1}), "is damaged"),
        (lambda entry: entry["tensor_meta"]["strides"][0].update(as_int=-1), "is damaged"),
    ],
)
def test_a_weight_that_cannot_be_read_stops_only_lowering(edit, why, tmp_path):
    path = edited(tmp_path, "convolutional", lambda document: edit(document["config"]["head.3.weight"]), WEIGHTS)
    assert_gives_only_shapes(path, why)


@pytest.mark.parametrize("suffix", [".pt", ".pt2"])
def test_a_checkpoint_gets_advice(suffix, tmp_path):
    path = write(tmp_path, {"model/data.pkl": b"\x80\x02"}).rename(tmp_path / f"checkpoint{suffix}")
    with pytest.raises(InputError, match=r"a PyTorch checkpoint; export the model with torch\.export"):
        symshape.infer(path)


def test_a_deflated_archive_is_read_under_any_name(tmp_path):
    path = write(tmp_path, members_of("convolutional"), zipfile.ZIP_DEFLATED).rename(tmp_path / "model.pt")
    assert symshape.compile(path).source


def test_a_truncated_archive(tmp_path):
    path = RECORDINGS["convolutional"].unpack(tmp_path)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match="truncated"):
        symshape.infer(path)


def test_an_archive_of_compiled_code_alone(tmp_path):
    with pytest.raises(InputError, match="holds no exported program"):
        symshape.infer(write(tmp_path, {"model/archive_format": "pt2"}))


@pytest.mark.parametrize(("limit", "member"), [("MAX_FILE_BYTES", "archive/more"), ("MAX_TEXT_BYTES", PROGRAM)])
def test_the_limits_hold_for_the_unpacked_size(limit, member, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, limit, 2**20)
    path = write(tmp_path, members_of("narrowed") | {member: b" " * 2**21}, zipfile.ZIP_DEFLATED)
    with pytest.raises(LimitError, match="may unpack to 1 MiB"):
        symshape.infer(path)


def first_size(document):
    return graph_of(document)["tensor_values"]["inputs_0"]["sizes"][0]["as_expr"]


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (lambda document: document["schema_version"].update(major=9), "version 9"),
        (lambda document: document.pop("graph_module"), "'graph_module' is missing"),
        (lambda document: first_size(document).update(expr_str="__import__('os')"), "cannot read the formula"),
        (lambda document: first_size(document).update(expr_str="Pow(9, Pow(9, 9))"), "exponent"),
        (lambda document: graph_of(document)["nodes"][-1]["inputs"].pop(), "narrow.*'length' is missing"),
        (lambda document: graph_of(document)["nodes"][-1]["inputs"].reverse(), "narrow.*of the wrong kind"),
    ],
)
def test_a_malformed_program(edit, problem, tmp_path):
    with pytest.raises(InputError, match=problem):
        symshape.infer(edited(tmp_path, "narrowed", edit))


def places_in(value):
    """Yield each container in a document with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


def damage(document, rng):
    places = list(places_in(document))
    container, key = rng.choice(places)
    alike = [other[at] for other, at in places if at == key and not isinstance(other[at], dict | list)]
    if rng.random() < 0.2:
        del container[key]
    else:
        container[key] = rng.choice(rng.choice([JUNK, alike or JUNK]))


@pytest.mark.parametrize("name", ["convolutional", "loops", "structured", "wrappers", "writes_through_views"])
def test_damaged_json_gives_an_answer_or_one_of_our_errors(name, tmp_path):
    rng = random.Random(name)
    refused = 0
    for _ in range(40):
        try:
            symshape.infer(edited(tmp_path, name, lambda document: damage(document, rng)))
        except SymshapeError:
            refused += 1
    assert 0 < refused < 40


def test_damaged_bytes_give_an_answer_or_one_of_our_errors(tmp_path):
    rng = random.Random(0)
    path = write(tmp_path, members_of("cached"), zipfile.ZIP_DEFLATED)
    whole = path.read_bytes()
    lowered = []
    for _ in range(150):
        at = rng.randrange(len(whole))
        path.write_bytes(whole[:at] + rng.randbytes(2) + whole[at + 2 :])
        with suppress(SymshapeError):
            lowered.append(symshape.compile(path))
    assert 0 < len(lowered) < 150
