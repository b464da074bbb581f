"""The page, used as a person uses it."""

import re
from pathlib import Path

import onnx
import pytest

import symshape
from symshape import ops
from symshape.analyses.memory import SLACK_BYTES
from symshape.dims import Symbol, evaluate
from symshape.views.page import to_html
from symshape.views.units import in_bytes, in_words
from tests.importers.onnx import models

EXAMPLES = Path(__file__).parents[2] / "examples"
UNET = EXAMPLES / "unet3d.onnx"
FIVE_OPS = EXAMPLES / "five_ops.mlir"


def set_sizes(page, **sizes):
    for name, size in sizes.items():
        page.get_by_role("spinbutton", name=name, exact=True).fill(str(size))


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def column(page, name):
    names = page.locator("td.name").evaluate_all("cells => cells.map(cell => cell.title)")
    return dict(zip(names, texts(page, f"td.{name}"), strict=True))


def peak_of(page):
    return int(re.sub(r"\D", "", page.get_attribute("#peak", "title")))


def layers(count, each):
    """A chain of nodes whose names place them in modules."""
    names = [f"/net/layers.{layer}/Relu_{number}" for layer in range(count) for number in range(each)]
    model = models.parse("g (float[batch, seq] x) => (float[] y) { y = Relu(x) }")
    del model.graph.node[:]
    for operand, name in zip(["x", *names], [*names, "y"], strict=True):
        model.graph.node.append(onnx.helper.make_node("Relu", [operand], [name], name))
    return symshape.infer(model)


@pytest.mark.parametrize(
    ("source", "sizes"),
    [
        (UNET, {"batch": 3, "depth": 12, "height": 200, "width": 4}),
        (UNET, {"batch": 0, "depth": 4, "height": 4, "width": 4}),
        (UNET, {"batch": 1, "depth": 2**53 + 4, "height": 4, "width": 4}),
        (FIVE_OPS, {"B": 2, "B2": 2, "M": 1, "K": 5, "K2": 5, "N": 3, "R": 7, "D": 9, "H": 1, "W": 30}),
    ],
)
def test_the_numbers_are_the_engines(open_page, source, sizes):
    analysis = symshape.infer(source)
    page = open_page(analysis)
    set_sizes(page, **sizes)
    page.check("#bookkeeping")

    assert column(page, "shape") == {name: str(list(analysis.shape_at(name, sizes))) for name in analysis.types()}
    assert texts(page, "#verdict strong") == ["Runs at these sizes"]
    cost = symshape.cost(analysis)
    at = {Symbol(name): size for name, size in sizes.items()}
    assert 0 <= peak_of(page) - evaluate(cost.peak_bytes, at) <= 2 * SLACK_BYTES
    assert page.text_content("#macs") == in_words(evaluate(cost.macs, at))
    assert page.text_content("#weights") == in_bytes(cost.weight_bytes)


def test_a_broken_constraint_names_its_op_and_an_offer_mends_it(open_page):
    page = open_page(symshape.infer(UNET))
    set_sizes(page, depth=10)
    assert texts(page, "#verdict strong") == ["Does not run at these sizes"]
    assert texts(page, "#constraints .fails > :not(.mark)") == ["depth % 4 == 0", "required by Concat 'up1.skip'"]
    assert texts(page, ".fact[data-state=fails]") == ["depth % 4 == 0"]
    assert texts(page, ".offer") == ["depth=8", "depth=12"]

    set_sizes(page, height=31)
    page.get_by_role("button", name="depth=8, height=32").click()
    assert column(page, "shape")["logits"] == "[1, 3, 8, 32, 64]"
    assert texts(page, "#constraints .fails") == []


def test_a_broken_assumption_does_not_say_that_the_program_fails(open_page):
    page = open_page(symshape.infer(UNET, ["depth <= 256"]))
    set_sizes(page, depth=300)
    assert texts(page, "#verdict strong") == ["Outside what is assumed"]
    assert texts(page, "#constraints .outside code") == ["depth <= 256"]
    assert texts(page, "#constraints .fails") == []
    assert texts(page, ".offer") == ["depth=256"]


@pytest.mark.parametrize("text", ["", "-4", "1.5", "1e3", str(2**63)])
def test_what_is_no_size_changes_nothing(open_page, text):
    page = open_page(symshape.infer(UNET))
    set_sizes(page, depth=text)
    assert page.locator("[aria-invalid=true]").count() == 1
    assert column(page, "shape")["volume"] == "[1, 1, 64, 64, 64]"


def test_a_size_from_data_stays_a_symbol_and_counts_at_its_worst(open_page):
    graph = "g (float[n, 3] x) => (int64[] y) { hits = NonZero(x) y = Concat<axis = 1>(hits, hits) }"
    analysis = symshape.infer(models.parse(graph))
    page = open_page(analysis)
    set_sizes(page, n=1000)
    assert column(page, "shape")["y"] == str(analysis.type("y")).removeprefix("int64")
    assert column(page, "memory")["y"] == f"≤ {in_bytes(2 * 6000 * 8)}"
    assert peak_of(page) == max(evaluate(peak, {Symbol("n"): 1000}) for peak in symshape.cost(analysis).worst_peaks())
    assert texts(page, "#left-out li") == ["Sizes that depend on the data count at their worst: hits, y."]


def test_it_says_what_it_leaves_out(open_page):
    page = open_page(symshape.infer(models.parse("g (float[n] x) => (y) { y = my.Mystery(x) }")))
    assert column(page, "memory") == {"x": "256 bytes", "y": "not known"}
    assert texts(page, "#verdict strong") == ["These sizes meet the constraints"]
    assert "Mystery" in page.text_content("#constraints .unchecked")
    unsized, uncounted = texts(page, "#left-out li")
    assert unsized.endswith("no known bound: y.")
    assert "Mystery" in uncounted


def test_a_rank_that_the_sizes_decide(open_page):
    graph = """g (float[n, 2] x) => (y) {
        count = Size(x)
        ten = Constant<value = int64 {10}>()
        large = Greater(count, ten)
        y = If(large) <
            then_branch = a () => (t) { t = Relu(x) },
            else_branch = b () => (e) { e = Constant<value = float {1}>() }
        >
    }"""
    page = open_page(symshape.infer(models.parse(graph)))
    assert column(page, "shape")["y"] == "[64, 2]"
    set_sizes(page, n=5)
    assert column(page, "shape")["y"] == "[]"


def test_a_sparse_tensor_and_a_program_with_no_steps(open_page):
    page = open_page(symshape.infer(symshape.trace(lambda x: x, x="float32[R, 8] csr nnz(stored)")))
    set_sizes(page, R=5, stored=7)
    assert column(page, "shape")["x"] == "[5, 8] csr nnz(7)"
    assert peak_of(page) == 7 * 4 + (7 + 6) * 8


def test_a_program_with_fixed_shapes(open_page):
    page = open_page(symshape.infer(symshape.trace(lambda x: ops.relu(x), x="float32[2, 8]")))
    assert texts(page, "#fields") == ["The inputs have fixed shapes."]
    assert peak_of(page) == 128


def test_groups_open_when_asked_and_the_search_looks_inside_them(open_page):
    page = open_page(layers(20, 150))
    assert list(column(page, "shape")) == ["x", "y"]
    set_sizes(page, seq=7)
    page.get_by_role("button", name="layers.3 150").click()
    page.get_by_role("button", name="Show more").click()
    assert list(column(page, "shape").values()) == ["[1, 7]"] * 152
    page.get_by_role("button", name="layers.3 150").click()
    assert list(column(page, "shape")) == ["x", "y"]

    page.fill("#search", "LAYERS.19 relu_149")
    assert column(page, "shape") == {"/net/layers.19/Relu_149": "[1, 7]"}


def test_shape_arithmetic_is_hidden_at_first(open_page):
    page = open_page(symshape.infer(models.parse("g (float[n] x) => (float[] y) { s = Shape(x) y = Expand(x, s) }")))
    assert list(column(page, "shape")) == ["x", "y"]
    page.check("#bookkeeping")
    assert list(column(page, "shape")) == ["x", "y", "s"]


def test_the_keyboard_reaches_everything(open_page):
    page = open_page(symshape.infer(UNET))

    def press(keys):
        for key in keys.split():
            page.keyboard.press(key)

    press("Tab Tab Tab ArrowRight")
    assert column(page, "shape")["volume"] == "[1, 1, 68, 64, 64]"
    press("Tab ArrowUp Tab Tab Tab Tab Tab Tab Enter")
    assert column(page, "shape")["volume"] == "[1, 1, 72, 64, 64]"
    press("Tab Home ArrowRight")
    assert page.text_content("#step small") == "Relu 'encode1'"
    press("Escape")
    assert page.text_content("#step small") == "Concat 'up1.skip'"
    press("Tab Tab Tab Tab Enter")
    assert "volume" not in column(page, "shape")


def test_dark_mode_and_a_narrow_window(open_page):
    page = open_page(symshape.infer(FIVE_OPS))
    page.emulate_media(color_scheme="dark")
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 50
    for width in (320, 780, 1120):
        page.set_viewport_size({"width": width, "height": 600})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("name", ["</script><img src=x onerror=alert(1)>", "<!--<script>", "__proto__", "$data\u2028é"])
def test_a_name_is_only_ever_text(open_page, name):
    model = models.parse("g (float[n] x, float[4] w) => (float[] y) { t = Add(x, w) y = my.Op(t) }")
    add, unknown = model.graph.node
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = name
    add.name = f"{name}/{name}"
    add.output[0] = unknown.input[0] = unknown.op_type = name
    page = open_page(symshape.infer(model), title=name)
    assert page.text_content("h1") == name
    assert column(page, "shape")[name] == "[4]"
    assert name in page.text_content("#constraints")
    assert page.locator("img, script").count() == 2


def test_the_policy_refuses_any_other_script(browser):
    html = to_html(symshape.infer(UNET), "model")
    page = browser.new_page(offline=True)
    page.set_content(html.replace("</body>", "<script>document.title = 'ran'</script></body>"))
    assert page.title() == "model - symshape"
