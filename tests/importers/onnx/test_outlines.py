"""`check` sees what changes inside an op that has no rule."""

import re

import onnx
import pytest
from onnx import helper

import symshape
from symshape.cli import main
from symshape.ir.syntax.program import print_program
from tests.importers.onnx.models import parse
from tests.programs import analyse

BODY = "body = b (float[?] a) => (float[?] r) <int64[1] cut = {4}> { s = Slice(a, cut, cut)  r = Add(s, near) }"
CALLING = "body = b (float[?] a) => (float[?] r) { r = my.Inner(a) }"
FUNCTION = '<domain: "my", opset_import: ["": 21, "my": 1]> %s'
WEIGHTS = "w = float[2, 2] {1, 2, 3, 4}"
LONG_LIST = "w = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]"


def vendor(attributes, functions="", before="near = Neg(x)"):
    return parse(
        f"g (float[N] x, float[M] z) => (float[?] y) {{ {before}  y = my.Op<{attributes}>(x) }}", 21, functions
    )


def calling(nodes):
    return vendor(CALLING, FUNCTION % f"Inner (p) => (q) {{ {nodes} }}")


def through_function(group):
    wrapper = FUNCTION % "Op <group> (p) => (q) { q = my.Fused<group: int = @group>(p) }"
    return vendor(f"group = {group}", wrapper)


def with_list_of_graphs(attributes):
    model = vendor(attributes)
    (attribute,) = model.graph.node[-1].attribute
    attribute.CopyFrom(helper.make_attribute("bodies", [attribute.g]))
    return model


CHANGES = {
    "an integer": (vendor("kernel = 3"), vendor("kernel = 5")),
    "a list": (vendor("kernel = [3, 3]"), vendor("kernel = [3, 5]")),
    "a scale": (vendor("scale = 0.5"), vendor("scale = 0.25")),
    "a string": (vendor('pad = "same"'), vendor('pad = "valid"')),
    "a new attribute": (vendor("kernel = 3"), vendor("kernel = 3, stride = 2")),
    "a tensor of indices": (vendor("t = int64[2, 1] {1, 2}"), vendor("t = int64[2, 1] {1, 3}")),
    "the shape of weights": (vendor(WEIGHTS), vendor(WEIGHTS.replace("2, 2", "4, 1"))),
    "an op in a subgraph": (vendor(BODY), vendor(BODY.replace("Add", "MatMul"))),
    "a constant in a subgraph": (vendor(BODY), vendor(BODY.replace("{4}", "{5}"))),
    "the wiring of a subgraph": (vendor(BODY), vendor(BODY.replace("Add(s,", "Add(a,"))),
    "a value that a subgraph reads": (vendor(BODY), vendor(BODY, before="near = Neg(z)")),
    "a list of subgraphs": (with_list_of_graphs(BODY), with_list_of_graphs(BODY.replace("{4}", "{5}"))),
    "a function that a subgraph calls": (calling("q = Neg(p)"), calling("q = MatMul(p, p)")),
    "an attribute that a call passes on": (through_function(2), through_function(3)),
}
NO_CHANGES = {
    "the order of attributes": (vendor("kernel = 3, stride = 2"), vendor("stride = 2, kernel = 3")),
    "weights": (vendor(WEIGHTS), vendor(WEIGHTS.replace("4}", "5}"))),
    "a long list of floats": (vendor(LONG_LIST), vendor(LONG_LIST.replace("9.0", "0.5"))),
    "names": (vendor(BODY), vendor(BODY.replace("cut", "end").replace("near", "far"), before="far = Neg(x)")),
}


@pytest.fixture
def check(tmp_path, capsys):
    def verdict(old, new):
        onnx.save(old, path := tmp_path / "model.onnx")
        assert main(["check", str(path), "--update"]) == 0
        capsys.readouterr()
        onnx.save(new, path)
        return main(["check", str(path)]), capsys.readouterr().out.split()[0]

    return verdict


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_inside_an_unknown_op_is_undecided(change, check):
    assert check(*CHANGES[change]) == (1, "undecided")


@pytest.mark.parametrize("change", NO_CHANGES)
def test_names_and_training_change_nothing(change, check):
    assert check(*NO_CHANGES[change]) == (0, "ok")


def test_the_text_of_an_unknown_op_loads_with_a_digest_and_without():
    text = print_program(symshape.load(vendor("kernel = 3")))
    older = re.sub(r', digest = "\w+"', "", text)
    assert older != text
    assert analyse(older).to_dict() == analyse(text).to_dict()
