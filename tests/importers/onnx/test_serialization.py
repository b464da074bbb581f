"""A model in each of the forms that `onnx.save` writes."""

import onnx
import pytest
from onnx import helper

import symshape
from symshape.importers.sources import is_program
from tests.importers.onnx.models import parse, shapes

pytestmark = pytest.mark.filterwarnings("ignore:The onnxtxt format")

MODEL = "g (float[N, 6] x) => (float[] y) <int64[2] s = {-1, 3}> { y = Reshape(x, s) }"
SUFFIXES = [".onnx", ".onnxtxt", ".onnxtext", ".textproto", ".txtpb", ".prototxt", ".pbtxt", ".json", ".onnxjson"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_each_form_is_read_with_its_suffix_or_without(tmp_path, suffix):
    path = tmp_path / f"model{suffix}"
    onnx.save(parse(MODEL), path)
    assert is_program(path)
    assert shapes(path)["y"] == ["2*N", 3]
    assert shapes(path.rename(tmp_path / "download"))["y"] == ["2*N", 3]


@pytest.mark.parametrize("suffix", [".onnxtxt", ".textproto", ".onnxjson"])
def test_text_that_is_cut_short_is_refused(tmp_path, suffix):
    path = tmp_path / f"model{suffix}"
    onnx.save(parse(MODEL), path)
    text = path.read_text()
    path.write_text(text[: len(text) // 2])
    with pytest.raises(symshape.InputError, match=r"damaged|truncated"):
        symshape.load(path)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.onnxtxt", "<ir_version: 10> g (" + "seq(" * 100_000),
        ("a.textproto", "graph {" + "node { attribute { g {" * 5000),
        ("a.onnxjson", '{"graph": ' + '{"node": [{"attribute": [{"g": ' * 100 + "{}" + "}]}]}" * 100 + "}"),
    ],
    ids=lambda given: given[:12],
)
def test_text_cannot_nest_without_bound(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(symshape.InputError, match="deep"):
        symshape.load(tmp_path / name)


def test_a_servers_configuration_is_no_program(tmp_path):
    path = tmp_path / "config.pbtxt"
    path.write_text('name: "resnet"\nplatform: "onnxruntime_onnx"\n')
    assert not is_program(path)
    with pytest.raises(symshape.InputError, match="not an ONNX model in protobuf's text format"):
        symshape.load(path)


@pytest.mark.parametrize("producer", ["ORTModule", "TFL3"])
def test_a_producers_name_does_not_make_a_model_foreign(tmp_path, producer):
    model = parse(MODEL)
    model.producer_name = producer
    onnx.save(model, tmp_path / "model.onnx")
    assert shapes(tmp_path / "model.onnx")["y"] == ["2*N", 3]


def constant_of(strings, form):
    value = strings
    if form == "value":
        value = onnx.TensorProto(data_type=onnx.TensorProto.STRING, dims=[len(strings)], string_data=strings)
    model = parse("g () => (string[] y) { y = Constant() }")
    model.graph.node[0].attribute.append(helper.make_attribute(form, value))
    return model


@pytest.mark.parametrize("form", ["value", "value_strings"])
def test_strings_are_never_merged(form):
    assert symshape.compile(constant_of([b"a\0", b"a"], form))()[0].tolist() == ["a\0", "a"]
    with pytest.raises(symshape.InputError, match=r"caf\\xe9"):
        symshape.compile(constant_of([b"caf\xe9", b"caf\xe8"], form))


@pytest.mark.parametrize(("op", "name"), [("RegexFullMatch", "pattern"), ("StringSplit", "delimiter")])
def test_an_attribute_that_is_not_utf8_is_refused_by_an_op_that_reads_it(op, name):
    model = parse(f"g (string[N] x) => (float[] y) {{ y = {op}(x) }}")
    model.graph.node[0].attribute.append(helper.make_attribute(name, b"caf\xe9"))
    with pytest.raises(symshape.InputError, match=name):
        symshape.infer(model)
    model.graph.node[0].domain = "my"
    assert symshape.infer(model).outputs == ["y"]
