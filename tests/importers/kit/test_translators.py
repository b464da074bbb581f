"""Which translator serves an op."""

import pytest

import symshape
from symshape import InputError
from symshape.importers.kit import Translators
from symshape.importers.onnx.node import translates
from symshape.ir import Tensor, op
from tests.importers.onnx.models import parse, shapes


def test_a_translator_serves_from_its_opset_up_to_the_next_ones():
    table = Translators()
    table.plain("Op", "abs", since=13)
    table.plain("Op", "neg", since=7)
    old, new = (table.find("Op", opset=opset) for opset in (7, 13))
    assert [table.find("Op", opset=opset) for opset in (6, 12, 99)] == [None, old, new]
    assert old is not new
    assert table.find("Op", "other", 13) is None
    assert sorted(map(str, table.built_in())) == ["Op since opset 13", "Op since opset 7"]


def test_a_second_registration_is_refused():
    table = Translators()
    table.plain("Op", "abs")
    with pytest.raises(InputError, match="Op has a translator already"):
        table.plain("Op", "neg")


def test_a_plugin_may_run_again_but_not_replace_another():
    def first(node): ...

    def second(node): ...

    table = Translators()
    table.translates("Op")(first)
    table.translates("Op")(first)
    with pytest.raises(InputError, match=r"already: .*first"):
        table.translates("Op")(second)
    assert list(table.built_in()) == []


def test_a_plugins_translator_hides_ours_and_means_its_own_op(own_registries):
    @op(name="relu")
    def doubled(cx, x: Tensor) -> Tensor:
        return Tensor(x.dtype, [2 * x.dims[0]])

    @translates("Softmax")
    def softmax(node):
        return node.one("relu", node.input(0))

    model = parse("g (float[N] x) => (theirs, ours) { theirs = Softmax (x) ours = Relu (x) }")
    assert shapes(model) == {"x": ["N"], "theirs": ["2*N"], "ours": ["N"]}
    assert symshape.infer(model).warnings == []
