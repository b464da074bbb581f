"""What runtimes' fused attention layers need besides `attention`: operands of many forms."""

from symshape.dims import Dim, all_of, any_of, eq, ge
from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import FLOATS, INDICES
from symshape.rules.attention import by_head
from symshape.rules.support.expectations import expect_shape


@op(keeps_dtype=True)
def split_heads(cx: Context, x: Tensor, bias: Tensor | None = None, *, heads: int) -> Tensor:
    """Add a bias to `[batch, step, head * feature]`, and give `[batch, head, step, feature]`. Rank 4 stays as it is."""
    dtype = cx.dtype(x, bias, among=FLOATS)
    batch, given_heads, steps, width = by_head(cx, x, x.rank, heads, "the operand")
    cx.equal(given_heads, heads, "numbers of heads")
    expect_shape(cx, bias, (heads * width,), "the bias")
    return Tensor(dtype, (batch, heads, steps, width))


@op(shape_only=["query", "key", "past_key"])
def score_bias(
    cx: Context,
    query: Tensor,
    key: Tensor,
    past_key: Tensor | None = None,
    padding: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    penalty: float = -10000.0,
    causal: bool = False,
    more_forms: bool = False,
) -> Tensor:
    """A `mask` for `attention`: the bias, plus a penalty for padding. If `causal`, only the last query sees ahead.

    `padding` is 0 at padded keys, for each item or each query. As a vector it starts with the items' lengths, and has
    `batch` or `3 * batch + 2` elements. `more_forms` adds lengths followed by starts, and a column that pads nothing.
    """
    cx.dtype(padding, among=INDICES)
    cx.dtype(bias, among=FLOATS)
    batch, heads, queries, _ = cx.shape(query, 4, "the query")
    keys = cx.shape(key, 4, "the key")[2]
    if past_key is not None:
        keys += cx.shape(past_key, 4, "the past keys")[2]
    if padding is not None and padding.dims is not None:
        cx.check(not causal or padding.rank != 4, "a mask of rank 4 cannot be made causal")
        _check_padding(cx, padding, batch, queries, keys, more_forms)
    bias_heads = 1 if bias is None else check_bias(cx, bias, batch, heads, queries, keys)
    return Tensor("float32", (batch, bias_heads, queries, keys))


def _check_padding(cx: Context, padding: Tensor, batch: Dim, queries: Dim, keys: Dim, more_forms: bool) -> None:
    match padding.shape:
        case (length,):
            lengths = [batch, 3 * batch + 2, 2 * batch] if more_forms else [batch, 3 * batch + 2]
            fits = any_of(*(eq(length, allowed) for allowed in lengths))
            cx.agree(fits, "the mask has {} lengths for a batch of {}", length, batch)
        case (rows, columns) if more_forms:
            is_column = all_of(eq(columns, 1), any_of(eq(rows, batch), eq(rows, 1)))
            fits = any_of(all_of(eq(rows, batch), eq(columns, keys)), is_column)
            cx.agree(fits, "the mask is {} by {}, but must be {} by {}", rows, columns, batch, keys)
        case (_, _):
            expect_shape(cx, padding, (batch, keys), "the mask")
        case (rows, _, side, _) if more_forms:
            expect_shape(cx, padding, (batch, 1, side, side), "the mask")
            cx.require(ge(side, keys), f"a mask of side {side} must cover {keys} keys")
        case _:
            expect_shape(cx, padding, (batch, queries, keys), "the mask")


def check_bias(cx: Context, bias: Tensor, batch: Dim, heads: Dim, queries: Dim, keys: Dim) -> Dim:
    """Return the bias's number of heads."""
    own_batch, own_heads, *_ = cx.shape(bias, 4, "the attention bias")
    cx.broadcast_to((own_batch, own_heads), (batch, heads))
    expect_shape(cx, bias, (own_batch, own_heads, queries, keys), "the attention bias")
    return own_heads
