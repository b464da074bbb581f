import pytest

import symshape
from symshape import Context, Tensor, dims
from symshape.cli import main
from symshape.importers.onnx.node import TRANSLATORS, shape_rule
from symshape.rules import foreign
from tests.importers.onnx.models import parse

MODEL = "g (float[N, 4] x, float[M] scores) => (float[] y, float[] n) { y, n = com.example.Best<most=5>(x, , scores) }"


@pytest.fixture(autouse=True)
def best(monkeypatch):
    monkeypatch.setattr(TRANSLATORS, "_by_op", dict(TRANSLATORS._by_op))
    monkeypatch.setattr(TRANSLATORS, "without_kernel", set(TRANSLATORS.without_kernel))

    @shape_rule("Best", domain="com.example")
    def rule(
        cx: Context, boxes: Tensor, mask: Tensor | None = None, scores: Tensor | None = None, *, most: int
    ) -> tuple[Tensor, Tensor]:
        assert mask is None
        cx.equal(boxes.shape[0], scores.shape[0])
        kept = cx.fresh("kept", at_most=dims.minimum(boxes.shape[0], most))
        return Tensor(boxes.dtype, [kept, 4]), Tensor("int32", [])

    yield
    del foreign.SHAPE_RULES["onnx", "com.example.Best"]
    foreign.declaration_of.cache_clear()


def test_a_shape_rule_gives_types_and_demands_also_from_text(tmp_path):
    path = tmp_path / "best.mlir"
    path.write_text(str(symshape.load(parse(MODEL))))
    for source in (parse(MODEL), path):
        analysis = symshape.infer(source)
        assert str(analysis.type("y")) == "float32[kept, 4]"
        assert analysis.prove("M == N and kept <= 5") is True
        assert analysis.unchecked == []


def test_lowering_refuses_it_by_name():
    with pytest.raises(symshape.UnsupportedError, match=r"no kernel for: com\.example\.Best"):
        symshape.compile(parse(MODEL))


def test_a_wrong_attribute_is_named():
    with pytest.raises(symshape.InputError, match="most must be int"):
        symshape.infer(parse(MODEL.replace("most=5", 'most="five"')))


def test_the_command_lists_which_ops_lower(capsys):
    assert main(["ops", "onnx"]) == 0
    listed = dict(line.split(maxsplit=1) for line in capsys.readouterr().out.splitlines())
    assert (listed["Conv"], listed["com.example.Best"]) == ("lowers", "shapes only")
