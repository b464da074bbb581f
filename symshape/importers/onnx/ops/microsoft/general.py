"""Ops of general use, some of which ONNX took over later, and whole searches for a sequence."""

from symshape.dims import ge
from symshape.importers.onnx.composing import as_standard, by_rule, choice, demand, expect, rule_on
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, plain, shape_rule, translates
from symshape.ir import Context, Tensor
from symshape.ir.dtypes import STRINGS

_FIRST_OPSET_WITH_GRID_SAMPLE = 16

# The optimiser puts these, in the default domain, between the nodes of two devices.
plain("MemcpyFromHost", "identity")
plain("MemcpyToHost", "identity")


@translates("GatherND", "GridSample", "Trilu", domain=MICROSOFT)
def standard(node: Node) -> Outputs:
    return as_standard(node, node.op_type, *node.tensors(), opset=_FIRST_OPSET_WITH_GRID_SAMPLE)


@translates("ExpandDims", domain=MICROSOFT)
def expand_dims(node: Node) -> Outputs:
    return node.one("unsqueeze", node.input(0), node.input(1))


@translates("CDist", domain=MICROSOFT)
def distances(node: Node) -> Outputs:
    x, y = map(node.input, range(2))
    expect(node, {"first matrix: _ features": x, "second matrix: _ features": y})
    demand(node, node.size(x, 1), "greater", 0, "there must be a feature")
    reduction = choice(node, "metric", "sqeuclidean", {"sqeuclidean": "reduce_sum_square", "euclidean": "reduce_l2"})
    return node.one(reduction, node.one("sub", node.one("unsqueeze", x, [1]), y), [2])


@translates("Inverse", domain=MICROSOFT)
def inverse(node: Node) -> Outputs:
    x = node.input(0)
    expect(node, {"operand: *_ side side": x})
    zeros = node.one("full", node.one("shape_of", x, start=-2), node.constant(0, "float64"))
    solution = node.one("solve", node.one("cast", x, to="float64"), node.one("eye_like", zeros))
    return node.one("cast_like", solution, x)


@shape_rule("MurmurHash3", domain=MICROSOFT)
def murmur_hash(cx: Context, x: Tensor, *, positive: int = 1) -> Tensor:
    return x.like("uint32" if positive == 1 else "int32")


@shape_rule("Tokenizer", domain=MICROSOFT, translated=False)
def tokens(cx: Context, texts: Tensor) -> Tensor:
    return Tensor(cx.dtype(texts, among=STRINGS), (*texts.shape, cx.fresh("tokens")))


@translates("Tokenizer", domain=MICROSOFT, lowers=False)
def tokenizer(node: Node) -> Outputs:
    """Without any text there is no axis for the tokens."""
    texts = node.input(0)
    expect(node, {"texts: *_ _": texts})
    demand(node, node.count_axes(texts), "less_equal", 2, "the texts must have rank 1 or 2")
    some = by_rule(node, 0)
    none = [node.one("slice", texts, [0], [0], [-1])]
    has_texts = node.one("greater", node.one("element_count", texts), 0)
    return node.emitter.branch(has_texts, lambda: some, lambda: none)


@shape_rule("DynamicTimeWarping", domain=MICROSOFT)
def dynamic_time_warping(cx: Context, costs: Tensor) -> Tensor:
    """The path through the costs, by which Whisper aligns words."""
    cx.check(costs.rank in (2, 3), f"the costs must have rank 2 or 3, not {costs.rank}")
    *batch, rows, columns = costs.shape
    for size in batch:
        cx.equal(size, 1, "batch sizes")
    return Tensor("int32", (2, cx.fresh("path", at_most=rows + columns)))


@rule_on("GreedySearch", "Sampling", domain=MICROSOFT, inputs=(0, 1))
def search(cx: Context, prompts: Tensor, max_length: Tensor, *_others: Tensor) -> tuple[Tensor, Tensor]:
    """The models in its attributes are not inferred, nor are the scores of each step."""
    cx.check(prompts.rank > 0 and max_length.count == 1, "there must be a batch of prompts, and one length")
    cx.unchecked("the models in its attributes must run at each length")
    return Tensor("int32", (prompts.shape[0], *cx.sizes(max_length))), cx.give_up(None, "the scores of a search")


@rule_on("BeamSearch", "WhisperBeamSearch", domain=MICROSOFT, inputs=(0, 1, 3, 4))
def beam_search(
    cx: Context, prompts: Tensor, max_length: Tensor, beams: Tensor, wanted: Tensor, *_others: Tensor
) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
    cx.check(beams.count == 1 and wanted.count == 1, "each number of beams must have one element")
    sequences, scores = search(cx, prompts, max_length)
    batch, length = sequences.shape
    (count,) = cx.sizes(wanted)
    cx.require(ge(cx.sizes(beams)[0], count), f"there must be {count} beams to return")
    return Tensor("int32", (batch, count, length)), Tensor(None, (batch, count)), scores, scores, scores
