"""The shapes of ops that decode and score sequences. They take a padded batch with its lengths."""

from __future__ import annotations

from symshape.dims import Dim, gt
from symshape.importers.paddle.node import shape_rule
from symshape.ir import Context, Tensor, UnresolvedError
from symshape.rules.support.demands import require_between
from symshape.rules.support.expectations import expect_shape


def _check_lengths(cx: Context, lengths: Tensor | None, batch: Dim, steps: Dim) -> None:
    if lengths is None:
        raise UnresolvedError("the sequences' lengths are not an operand")
    cx.equal(lengths.count, batch, "numbers of lengths and sequences")
    require_between(cx, lengths, 0, steps, "the lengths")


@shape_rule("gather_tree")
def _gather_tree(cx: Context, ids: Tensor, parents: Tensor) -> Tensor:
    return Tensor(ids.dtype, cx.same_shape(cx.shape(ids, 3, "the ids"), parents.shape))


@shape_rule("viterbi_decode")
def _viterbi_decode(cx: Context, potentials: Tensor, transitions: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    batch, steps, tags = cx.shape(potentials, 3, "the potentials")
    expect_shape(cx, transitions, (tags, tags), "the transitions")
    expect_shape(cx, lengths, (batch,), "the lengths")
    cx.require(gt(potentials.count, 0), "the potentials cannot be empty")
    return Tensor(potentials.dtype, (batch,)), Tensor("int64", (batch, cx.fresh("longest", at_most=steps)))


@shape_rule("crf_decoding")
def _crf_decoding(
    cx: Context, emissions: Tensor, transitions: Tensor, labels: Tensor | None = None, lengths: Tensor | None = None
) -> Tensor:
    if lengths is None:
        return Tensor("int64", (cx.shape(emissions, 2, "the emissions")[0], 1))
    batch, steps, tags = cx.shape(emissions, 3, "the emissions")
    expect_shape(cx, transitions, (tags + 2, tags), "the transitions")
    _check_lengths(cx, lengths, batch, steps)
    if labels is not None:
        cx.same_shape(labels.shape[:2], (batch, steps), "sizes of the labels and the emissions")
    return Tensor("int64", (batch, steps))


@shape_rule("ctc_align")
def _ctc_align(cx: Context, tokens: Tensor, lengths: Tensor | None = None) -> tuple[Tensor, Tensor]:
    batch, steps = cx.shape(tokens, 2, "the tokens")
    _check_lengths(cx, lengths, batch, steps)
    return Tensor(tokens.dtype, (batch, steps)), Tensor(tokens.dtype, (batch, 1))


@shape_rule("edit_distance")
def _edit_distance(
    cx: Context, guesses: Tensor, truths: Tensor, lengths: Tensor | None = None, true_lengths: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    batch, steps = cx.shape(guesses, 2, "the hypotheses")
    true_batch, true_steps = cx.shape(truths, 2, "the references")
    _check_lengths(cx, lengths, batch, steps)
    _check_lengths(cx, true_lengths, true_batch, true_steps)
    return Tensor("int64", (1,)), Tensor("float32", (cx.equal(batch, true_batch, "batch sizes"), 1))


@shape_rule("warpctc")
def _ctc_loss(
    cx: Context, logits: Tensor, labels: Tensor, lengths: Tensor | None = None, label_lengths: Tensor | None = None
) -> Tensor:
    if lengths is None:
        raise UnresolvedError("the sequences' lengths are not an operand")
    steps, batch, _ = cx.shape(logits, 3, "the logits")
    label_batch, label_steps = cx.shape(labels, 2, "the labels")
    _check_lengths(cx, lengths, batch, steps)
    _check_lengths(cx, label_lengths, label_batch, label_steps)
    cx.require(gt(logits.count, 0), "the logits cannot be empty")
    return Tensor(logits.dtype, (cx.equal(batch, label_batch, "batch sizes"), 1))


@shape_rule("warprnnt")
def _transducer_loss(cx: Context, logits: Tensor, labels: Tensor, lengths: Tensor, label_lengths: Tensor) -> Tensor:
    batch, steps, label_steps, _ = cx.shape(logits, 4, "the logits")
    cx.equal(batch, cx.shape(labels, 2, "the labels")[0], "batch sizes")
    _check_lengths(cx, lengths, batch, steps)
    _check_lengths(cx, label_lengths, batch, label_steps - 1)
    cx.require(gt(logits.count, 0), "the logits cannot be empty")
    return Tensor(logits.dtype, (batch,))
