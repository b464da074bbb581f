# The ops' signatures, for editors. rules/generate.py writes this file.
from collections.abc import Sequence
from typing import Any, Literal

from symshape.ops.tracing import Value

def celu(x: Any, *, alpha: float = ...) -> Value:
    """`alpha * (exp(x / alpha) - 1)` below 0, and `x` elsewhere."""

def dropout(x: Any, ratio: Any = None, training: Any = None) -> tuple[Value, Value]:
    """In training, zero a random share of the elements and scale up the rest. Also gives the mask of those kept."""

def elu(x: Any, *, alpha: float = ...) -> Value:
    """`alpha * (exp(x) - 1)` below 0, and `x` elsewhere."""

def geglu(gate: Any, x: Any, *, approximate: bool = ...) -> Value:
    """`gelu(gate) * x`. Nothing broadcasts."""

def gelu(x: Any, *, approximate: bool = ...) -> Value:
    """`x` times the normal distribution function, or times its approximation by tanh."""

def hard_sigmoid(x: Any, *, alpha: float = ..., beta: float = ...) -> Value:
    """`clip(alpha * x + beta, 0, 1)`."""

def leaky_relu(x: Any, *, alpha: float = ...) -> Value:
    """`alpha * x` below 0, and `x` elsewhere."""

def prelu(x: Any, slope: Any) -> Value:
    """`slope * x` below 0, and `x` elsewhere. The slope broadcasts to `x`."""

def selu(x: Any, *, alpha: float = ..., gamma: float = ...) -> Value:
    """`gamma * elu(x, alpha)`."""

def shrink(x: Any, *, threshold: float = ..., bias: float = ...) -> Value:
    """0 within `threshold` of 0, and elsewhere `x` moved toward 0 by `bias`."""

def silu(x: Any, *, alpha: float = ...) -> Value:
    """`x * sigmoid(alpha * x)`, also called swish."""

def swiglu(gate: Any, x: Any, *, alpha: float = ...) -> Value:
    """`silu(gate, alpha) * x`. Nothing broadcasts."""

def thresholded_relu(x: Any, *, alpha: float = ...) -> Value:
    """`x` above `alpha`, and 0 elsewhere."""

def attention(query: Any, key: Any, value: Any, mask: Any = None, past_key: Any = None, past_value: Any = None, key_lengths: Any = None, *, heads: int = ..., key_heads: int = ..., scale: float | None = ..., causal: bool = ..., window: Sequence[int] = ..., softcap: float = ..., scores: Literal['scaled', 'capped', 'masked', 'softmax'] = ...) -> tuple[Value, Value, Value, Value]:
    """Scaled dot-product attention. Also gives all keys and values so far, and the scores after the named step."""

def causal_conv(x: Any, weight: Any, bias: Any = None, state: Any = None, *, dilation: int = ...) -> tuple[Value, Value]:
    """Convolve each channel of `[batch, channel, step]` with its past. Also gives the past of the next call."""

def grouped_matmul(x: Any, weights: Any, choices: Any, bias: Any = None, *, transpose: bool = ...) -> Value:
    """Multiply each row of a matrix by each of the weight matrices that its row of `choices` names."""

def linear_attention(query: Any, key: Any, value: Any, state: Any = None, decay: Any = None, rate: Any = None, *, heads: int, key_heads: int, value_heads: int = ..., scale: float | None = ..., every_state: bool = ...) -> tuple[Value, ...]:
    """Attend through a state matrix, gated if there is a `decay` and by the delta rule if there is a `rate`."""

def rotary_embedding(x: Any, cos: Any, sin: Any, positions: Any = None, *, heads: int = ..., rotated: int = ..., interleaved: bool = ..., onnxruntime: bool = ...) -> Value:
    """Rotate pairs among the first `rotated` features of each head, or among all, by each token's angles."""

def add(x: Any, y: Any) -> Value:
    """`x + y`."""

def bitwise_and(x: Any, y: Any) -> Value:
    """`and` of each bit."""

def bitwise_or(x: Any, y: Any) -> Value:
    """`or` of each bit."""

def bitwise_xor(x: Any, y: Any) -> Value:
    """`xor` of each bit."""

def broadcast_tensors(*xs: Any) -> tuple[Value, ...]:
    """Each operand, broadcast to the shape that all of them have in common."""

def clip(x: Any, low: Any = None, high: Any = None) -> Value:
    """`min(max(x, low), high)`."""

def div(x: Any, y: Any) -> Value:
    """`x / y`. Integers round toward 0."""

def equal(x: Any, y: Any) -> Value:
    """`x == y`."""

def floor_div(x: Any, y: Any) -> Value:
    """`x // y`."""

def fmod(x: Any, y: Any) -> Value:
    """The remainder, with the sign of `x`."""

def greater(x: Any, y: Any) -> Value:
    """`x > y`."""

def greater_equal(x: Any, y: Any) -> Value:
    """`x >= y`."""

def less(x: Any, y: Any) -> Value:
    """`x < y`."""

def less_equal(x: Any, y: Any) -> Value:
    """`x <= y`."""

def logical_and(x: Any, y: Any) -> Value:
    """`and` of truth values."""

def logical_or(x: Any, y: Any) -> Value:
    """`or` of truth values."""

def logical_xor(x: Any, y: Any) -> Value:
    """`xor` of truth values."""

def maximum(x: Any, y: Any) -> Value:
    """The greater."""

def minimum(x: Any, y: Any) -> Value:
    """The lesser."""

def mod(x: Any, y: Any) -> Value:
    """The remainder, with the sign of `y`."""

def mul(x: Any, y: Any) -> Value:
    """`x * y`."""

def not_equal(x: Any, y: Any) -> Value:
    """`x != y`."""

def pow(x: Any, y: Any) -> Value:
    """`x ** y`, in the dtype of `x`."""

def shift_left(x: Any, y: Any) -> Value:
    """Shift bits to the left. Those past the dtype's width are lost."""

def shift_right(x: Any, y: Any) -> Value:
    """Shift bits to the right, keeping the sign."""

def sub(x: Any, y: Any) -> Value:
    """`x - y`."""

def where(condition: Any, x: Any, y: Any) -> Value:
    """`x` where the condition holds, and `y` elsewhere."""

def adaptive_max_pool_with_indices(x: Any, *, size: Sequence[int]) -> tuple[Value, Value]:
    """`adaptive_max_pool`, and where in its flattened channel each maximum first occurs."""

def fractional_max_pool(x: Any, *, size: Sequence[int], kernel: Sequence[int] = ..., offset: float | None = ...) -> tuple[Value, Value]:
    """Maxima of unevenly spaced bins, and their places. `offset` shifts the bins, and is random if left out."""

def bit_cast(x: Any, *, dtype: Any) -> Value:
    """Read each element's bits as another dtype of the same width."""

def pack(x: Any, *, radix: int, group_size: int = ..., axis: int = ..., dtype: Any = ...) -> Value:
    """Pack codes below `radix` into words along an axis. Each group of codes is one number, in as few bits as fit."""

def unpack(x: Any, count: Any, *, radix: int, group_size: int = ..., axis: int = ...) -> Value:
    """Undo `pack`, which was given `count` codes along the axis."""

def gather_at(x: Any, *indices: Any) -> Value:
    """Take single elements, with a tensor of indices for each axis. Those broadcast, and none is negative."""

def put_block(x: Any, block: Any, offsets: Any, strides: Any) -> Value:
    """A copy of `x` with a block written where `take_block` would read it."""

def take_block(x: Any, offsets: Any, sizes: Any, strides: Any) -> Value:
    """The block that has `sizes` elements along the axes, `strides` apart, from `offsets` on. It must lie inside."""

def cached_attention(query: Any, past_key: Any, past_value: Any, last_positions: Any, total_length: Any, key: Any = None, value: Any = None, cos: Any = None, sin: Any = None, positions: Any = None, bias: Any = None, sinks: Any = None, key_scale: Any = None, value_scale: Any = None, query_lengths: Any = None, *, heads: int, key_heads: int, scale: float | None = ..., window: int = ..., softcap: float = ..., rotate: bool = ..., interleaved: bool = ..., causal: bool = ..., sliding: bool = ..., bits: int = ..., scores: Literal['none', 'masked', 'softmax'] = ..., onnxruntime: bool = ...) -> tuple[Value, ...]:
    """Attention on a cache that may have spare room, and which grows to `total_length` where it has none."""

def conj(x: Any) -> Value:
    """The complex conjugates. A real number is its own."""

def imag(x: Any) -> Value:
    """The imaginary parts, which are 0 for real numbers."""

def real(x: Any) -> Value:
    """The real parts. A real number is its own."""

def to_complex(real: Any, imag: Any) -> Value:
    """The complex numbers with these parts, which broadcast."""

def arange(start: Any, stop: Any, step: Any) -> Value:
    """The numbers from `start` up to `stop`, which is left out."""

def constant(*, value: Any) -> Value:
    """A fixed tensor."""

def declared_as(x: Any, *, dtype: Any = ..., rank: int | None = ...) -> tuple[()]:
    """Check the dtype or the rank that a file declares for a value, where a translation rests on it."""

def demand(condition: Any, *, what: str = ...) -> tuple[()]:
    """Fail unless every element of the condition is true."""

def element_count(x: Any) -> Value:
    """The product of the operand's sizes."""

def full(shape: Any, value: Any) -> Value:
    """A tensor of the given shape, filled with a value that has one element."""

def identity(x: Any) -> Value:
    """Its operand."""

def runtime_needs(condition: Any, *, refused: str) -> tuple[()]:
    """Assume a condition that onnxruntime demands and ONNX's specification does not. `refused` names the other case."""

def shape_of(x: Any, *, start: int = ..., end: int | None = ...) -> Value:
    """The operand's sizes, or a slice of them."""

def sizes(*, value: Any, dtype: Any = ...) -> Value:
    """A scalar or a vector that holds formulas of the function's symbols."""

def unknown_op(*operands: Any, kind: str, types: Any, digest: str | None = ..., sized: bool = ...) -> tuple[Value, ...]:
    """Stands for an op that has no rule. Its results take their dtypes and ranks from `types`."""

def warn(*, text: str) -> tuple[()]:
    """Put an importer's warning in the report."""

def dot_general(x: Any, y: Any, *, x_summed: Sequence[int] = ..., y_summed: Sequence[int] = ..., x_batch: Sequence[int] = ..., y_batch: Sequence[int] = ...) -> Value:
    """Sum products over pairs of axes. The result has the batch, then the rest of `x` and `y`. Nothing broadcasts."""

def conv(x: Any, weight: Any, bias: Any = None, *, stride: Sequence[int] = ..., padding: Any = ..., dilation: Sequence[int] = ..., groups: int = ..., channels_last: bool = ..., onnxruntime: bool = ...) -> Value:
    """Cross-correlate with a weight of `[filters, channels / groups, taps...]`."""

def conv_transpose(x: Any, weight: Any, bias: Any = None, *, stride: Sequence[int] = ..., padding: Any = ..., dilation: Sequence[int] = ..., groups: int = ..., output_padding: Sequence[int] = ..., output_size: Sequence[int] = ..., channels_last: bool = ..., onnxruntime: bool = ...) -> Value:
    """The adjoint of `conv`, with a weight of `[channels, filters / groups, taps...]`."""

def box_proposals(boxes: Any, scores: Any, usable: Any, *, max_overlap: float | None = ..., eta: float = ..., candidates: int = ..., per_image: int = ..., inclusive: bool = ...) -> tuple[Value, Value, Value]:
    """Of each image's best `candidates`, the usable boxes that overlap no better one, their scores, and counts."""

def matrix_nms(boxes: Any, scores: Any, *, min_score: float = ..., min_decayed: float = ..., sigma: float | None = ..., per_class: int = ..., per_image: int = ..., background: int = ..., inclusive: bool = ...) -> tuple[Value, Value, Value]:
    """Like `multiclass_nms`, but an overlap lowers a score: in proportion, or by a Gaussian with `sigma`."""

def multiclass_nms(boxes: Any, scores: Any, counts: Any = None, *, min_score: float = ..., max_overlap: float = ..., eta: float = ..., per_class: int = ..., per_image: int = ..., background: int = ..., inclusive: bool = ...) -> tuple[Value, Value, Value]:
    """Rows of class, score and box for the boxes that overlap no better one of their class, their places, and counts."""

def foreign_op(*operands: Any, importer: str, kind: str, results: int = ..., layout: Sequence[int] = ..., attributes: tuple[tuple[Any, Any], ...] = ...) -> tuple[Value, ...]:
    """Stands for an imported op that has a shape rule and no kernel. `layout` marks lists and absent operands."""

def score_bias(query: Any, key: Any, past_key: Any = None, padding: Any = None, bias: Any = None, *, penalty: float = ..., causal: bool = ..., more_forms: bool = ...) -> Value:
    """A `mask` for `attention`: the bias, plus a penalty for padding. If `causal`, only the last query sees ahead."""

def split_heads(x: Any, bias: Any = None, *, heads: int) -> Value:
    """Add a bias to `[batch, step, head * feature]`, and give `[batch, head, step, feature]`. Rank 4 stays as it is."""

def gather(x: Any, indices: Any, *, axis: int = ...) -> Value:
    """Take the slices at these indices along an axis, as `numpy.take` does."""

def gather_elements(x: Any, indices: Any, *, axis: int = ...) -> Value:
    """Take one element along an axis for each index, as `numpy.take_along_axis` does."""

def gather_nd(x: Any, indices: Any, *, batch_dims: int = ..., spread_indices: bool = ...) -> Value:
    """Take the slices that tuples of indices point to. With `spread_indices`, a batch of 1 of them serves any batch."""

def slice(x: Any, starts: Any, ends: Any, axes: Any = None, steps: Any = None) -> Value:
    """Slice the axes, or the first few. Negative positions count from the end, and all are clamped."""

def demand_indices(x: Any, indices: Any, *, axis: int = ...) -> tuple[()]:
    """Fail unless every index lies on the axis of `x`, and none is negative."""

def forget_rounded(x: Any) -> Value:
    """Its operand, without the elements that float rounding decides, so that no assumption is made for their sake."""

def concat(*xs: Any, axis: int = ...) -> Value:
    """Join tensors along an axis that they have."""

def pad(x: Any, pads: Any, value: Any = None, axes: Any = None, *, mode: Literal['constant', 'reflect', 'edge', 'wrap'] = ..., onnxruntime: bool = ...) -> Value:
    """Pad the axes, or crop them by negative amounts. `pads` has every axis's amount before, then those after."""

def split(x: Any, sizes: Any = None, *, parts: int, axis: int = ..., uneven: bool = ...) -> tuple[Value, ...]:
    """Cut an axis into the given sizes, or into equal parts. With `uneven` the last part may be smaller."""

def stack(*xs: Any, axis: int = ...) -> Value:
    """Join tensors of one shape along a new axis."""

def kron(x: Any, y: Any) -> Value:
    """The Kronecker product, as `numpy.kron` computes it."""

def kron_grad(x: Any, y: Any, out_grad: Any) -> tuple[Value, Value]:
    """The gradients of `kron(x, y)` for `x` and for `y`."""

def bmm(x: Any, y: Any) -> Value:
    """Multiply two batches of matrices. Nothing broadcasts."""

def det(x: Any) -> Value:
    """The determinant of each square matrix on the last two axes."""

def einsum(*xs: Any, equation: str) -> Value:
    """Sum products as `numpy.einsum` does. Between operands, a size of 1 broadcasts."""

def gemm(a: Any, b: Any, c: Any = None, *, alpha: float = ..., beta: float = ..., transpose_a: bool = ..., transpose_b: bool = ..., any_rank: bool = ...) -> Value:
    """`alpha * a @ b + beta * c`, where `b` is a matrix. Without `any_rank`, so is `a`."""

def matmul(x: Any, y: Any) -> Value:
    """Multiply as `numpy.matmul` does."""

def transpose_matrices(x: Any) -> Value:
    """Swap the last two axes. A vector stays as it is."""

def nll_loss(x: Any, target: Any, weight: Any = None, *, reduction: Literal['none', 'sum', 'mean'] = ..., ignore_index: int | None = ...) -> Value:
    """The negative log-likelihood of each target class, from log-probabilities of `[batch, class, ...]`."""

def rows_as_maps(x: Any, *, keys: tuple[int | str, ...]) -> Value:
    """A list with a dict for each row of a matrix. Its sizes are the numbers of rows and of keys."""

def eye_like(x: Any, *, diagonal: int = ..., dtype: Any = ...) -> Value:
    """A matrix of the operand's shape, with ones on a diagonal and zeros elsewhere."""

def one_hot(indices: Any, depth: Any, values: Any, *, axis: int = ..., wrap: bool = ..., onnxruntime: bool = ...) -> Value:
    """Add an axis of `values[0]`, with `values[1]` at each index. With `wrap`, negative ones count from its end."""

def trilu(x: Any, diagonal: Any = None, *, upper: bool = ...) -> Value:
    """Keep each matrix's upper or lower triangle, up to a diagonal that is included, and zero the rest."""

def batch_norm(x: Any, scale: Any, bias: Any, mean: Any, variance: Any, *, epsilon: float = ..., channels_last: bool = ...) -> Value:
    """Standardise each channel by the given statistics. A vector is a batch with one channel."""

def batch_norm_training(x: Any, scale: Any, bias: Any, mean: Any, variance: Any, *, epsilon: float = ..., momentum: float = ...) -> tuple[Value, Value, Value]:
    """Standardise each channel by the batch's own statistics, and blend those into the running mean and variance."""

def group_norm(x: Any, scale: Any = None, bias: Any = None, *, groups: int, epsilon: float = ...) -> Value:
    """Standardise each group of channels. `scale` and `bias` hold a value per channel, or one per group."""

def hardmax(x: Any, *, axis: int = ...) -> Value:
    """1 at the first maximum along the axis, and 0 elsewhere."""

def instance_norm(x: Any, scale: Any = None, bias: Any = None, *, epsilon: float = ...) -> Value:
    """Standardise each channel of each item."""

def layer_norm(x: Any, scale: Any = None, bias: Any = None, *, axis: int = ..., epsilon: float = ...) -> tuple[Value, Value, Value]:
    """Standardise over the axes from `axis` on. Also gives the mean and the inverse deviation, in float32 at least."""

def local_response_norm(x: Any, *, size: int, alpha: float = ..., beta: float = ..., bias: float = ...) -> Value:
    """Divide by a power of the mean square of `size` neighbouring channels."""

def log_softmax(x: Any, *, axis: int = ...) -> Value:
    """The logarithm of `softmax`."""

def lp_norm(x: Any, *, axis: int = ..., p: float = ...) -> Value:
    """Divide by the p-norm along the axis. A vector of zeros stays as it is."""

def rms_norm(x: Any, scale: Any = None, *, axis: int = ..., epsilon: float = ...) -> Value:
    """Divide by the root mean square over the axes from `axis` on."""

def softmax(x: Any, *, axis: int = ...) -> Value:
    """`exp(x)`, scaled to sum to 1 along the axis."""

def standardize(x: Any, *, axes: Sequence[int], epsilon: float = ...) -> Value:
    """`(x - mean) / (deviation + epsilon)`, with the statistics of these axes, or of all if none are listed."""

def optional_get_element(x: Any) -> Value:
    """The value, which must be there."""

def optional_has_element(x: Any) -> Value:
    """Whether the value is there."""

def optional_of(x: Any = None, *, element: Any = ...) -> Value:
    """An optional that holds the operand. Without one it is missing, and `element` says what it would hold."""

def gated_delta_net(query: Any, key: Any = None, value: Any = None, offsets: Any = None, decay: Any = None, rate: Any = None, state: Any = None, log_slopes: Any = None, decay_bias: Any = None, captured: Any = None, *, scale: float | None = ..., gate: Literal['none', 'softplus', 'sigmoid'] = ..., least_decay: float = ..., epsilon: float | None = ..., capacity: int = ...) -> tuple[Value, Value, Value]:
    """`linear_attention` on `[*tokens, head, feature]`, with a state of `[sequence, head, value, key]`."""

def locate_tokens(x: Any, offsets: Any, *, shortest: int = ...) -> tuple[Value, Value]:
    """The sequence of each row of `x`, and its step in that. `offsets` has each sequence's start, and then the end."""

def conform(x: Any, *, dtype: Any = ..., sizes: tuple[int | None, ...]) -> Value:
    """Its operand, which must have this dtype, this rank, and these sizes where they are not None."""

def expect_shapes(*xs: Any, patterns: Sequence[str]) -> tuple[()]:
    """Fail unless each operand fits its pattern, such as `bias: 3 width`. Axes of one name have one size."""

def same_shapes(*xs: Any) -> tuple[()]:
    """Fail unless all operands have one shape."""

def clamped_slice(x: Any, starts: Any, shape: Any) -> Value:
    """The block of this shape at `starts`, which are moved as little as makes it fit."""

def clamped_update(x: Any, block: Any, starts: Any) -> Value:
    """A copy of `x` with a block at `starts`, which are moved as little as makes it fit."""

def pad_between(x: Any, gaps: Any, value: Any) -> Value:
    """Put copies of a scalar between all neighbours, as many as `gaps` has for their axis."""

def adaptive_average_pool(x: Any, *, size: Sequence[int]) -> Value:
    """Cut each spatial axis into `size` bins, and take the mean of each."""

def adaptive_max_pool(x: Any, *, size: Sequence[int]) -> Value:
    """Cut each spatial axis into `size` bins, and take the greatest element of each."""

def average_pool(x: Any, *, kernel: Sequence[int], stride: Sequence[int] = ..., padding: Any = ..., dilation: Sequence[int] = ..., ceil_mode: bool = ..., count_padding: bool = ..., count_overhang: bool = ..., onnxruntime: bool = ...) -> Value:
    """The mean of each window. With `count_padding`, padding counts as zeros, and with `count_overhang` all taps do."""

def global_average_pool(x: Any, *, onnxruntime: bool = ...) -> Value:
    """The mean of each channel."""

def global_lp_pool(x: Any, *, p: float = ..., onnxruntime: bool = ...) -> Value:
    """The p-norm of each channel."""

def global_max_pool(x: Any, *, onnxruntime: bool = ...) -> Value:
    """The greatest element of each channel."""

def lp_pool(x: Any, *, kernel: Sequence[int], stride: Sequence[int] = ..., padding: Any = ..., dilation: Sequence[int] = ..., ceil_mode: bool = ..., p: float = ..., onnxruntime: bool = ...) -> Value:
    """The p-norm of each window."""

def max_pool(x: Any, *, kernel: Sequence[int], stride: Sequence[int] = ..., padding: Any = ..., dilation: Sequence[int] = ..., ceil_mode: bool = ..., onnxruntime: bool = ...) -> Value:
    """The greatest element of each window."""

def max_pool_with_indices(x: Any, *, kernel: Sequence[int], stride: Sequence[int] = ..., padding: Any = ..., dilation: Sequence[int] = ..., ceil_mode: bool = ..., column_major: bool = ..., onnxruntime: bool = ...) -> tuple[Value, Value]:
    """The greatest element of each window, and where in the flattened input it first occurs."""

def max_unpool(x: Any, indices: Any, output_shape: Any = None, *, kernel: Sequence[int], stride: Sequence[int] = ..., padding: Sequence[int] = ...) -> Value:
    """Put each value at its index in the flattened result, among zeros."""

def conv_integer(x: Any, weight: Any, x_zero: Any = None, weight_zero: Any = None, *, stride: Sequence[int] = ..., padding: Any = ..., dilation: Sequence[int] = ..., groups: int = ...) -> Value:
    """`conv(x - x_zero, weight - weight_zero)` in int32. `weight_zero` may vary by filter."""

def dequantize(x: Any, scale: Any, zero: Any = None, *, axis: int = ..., block_size: int = ..., to: Any = ...) -> Value:
    """`(x - zero) * scale`, by default in the scale's dtype. The scale is per tensor, along `axis`, or per block."""

def dequantize_packed(x: Any, *, shape: Sequence[int], encoding: str, block_size: int, block_bytes: int, to: Any = ...) -> Value:
    """Decode a vector of bytes in which each block of the last axis is packed by the named encoding."""

def dynamic_quantize(x: Any) -> tuple[Value, Value, Value]:
    """Quantise to uint8 over the range of `x` and 0. Also gives the scale and the zero point."""

def matmul_integer(x: Any, y: Any, x_zero: Any = None, y_zero: Any = None) -> Value:
    """`(x - x_zero) @ (y - y_zero)` in int32. `x_zero` may vary by row, and `y_zero` by column."""

def matmul_packed(x: Any, weight: Any, scales: Any, zeros: Any = None, *, inner: int, columns: int, bits: Literal[2, 4, 8] = ..., block_size: int) -> Value:
    """Multiply by a matrix whose columns are quantised in blocks, and packed into bytes from the low bits up."""

def quantize(x: Any, scale: Any, zero: Any = None, *, axis: int = ..., block_size: int = ..., to: Any = ..., precision: str | None = ..., saturate: bool = ...) -> Value:
    """`x / scale + zero`, rounded to the zero point's dtype. The scale is per tensor, along `axis`, or per block."""

def quantized_conv(x: Any, x_scale: Any, x_zero: Any, weight: Any, weight_scale: Any, weight_zero: Any, scale: Any, zero: Any, bias: Any = None, *, stride: Sequence[int] = ..., padding: Any = ..., dilation: Sequence[int] = ..., groups: int = ...) -> Value:
    """Convolve quantised tensors, add an integer bias, and quantise the result by `scale` and `zero`."""

def quantized_matmul(x: Any, x_scale: Any, x_zero: Any, y: Any, y_scale: Any, y_zero: Any, scale: Any, zero: Any) -> Value:
    """Multiply quantised matrices, and quantise the product by `scale` and `zero`."""

def center_crop_pad(x: Any, sizes: Any, *, axes: Sequence[int] | None = ...) -> Value:
    """Crop the axes, or all of them, about their centres, or pad them with zeros, to the given sizes."""

def col2im(x: Any, image_shape: Any, block_shape: Any, *, stride: Sequence[int] = ..., padding: Sequence[int] = ..., dilation: Sequence[int] = ...) -> Value:
    """Add sliding blocks, one in each column, up into an image."""

def depth_to_space(x: Any, *, block: int, order: Literal['DCR', 'CRD'] = ...) -> Value:
    """Turn groups of an NCHW image's channels into square blocks of pixels."""

def im2col(x: Any, *, kernel: Sequence[int], stride: Sequence[int] = ..., padding: Sequence[int] = ..., dilation: Sequence[int] = ...) -> Value:
    """Lay each sliding block of an image out as a column: `[batch, channels * taps, blocks]`."""

def reverse_sequence(x: Any, lengths: Any, *, batch_axis: int = ..., time_axis: int = ...) -> Value:
    """Reverse the first steps of each sequence in a batch, as many as its length."""

def roll(x: Any, shifts: Any, *, axes: Sequence[int] | None = ...) -> Value:
    """Shift the elements cyclically along the axes, or else in row-major order."""

def space_to_depth(x: Any, *, block: int, order: Literal['DCR', 'CRD'] = ...) -> Value:
    """Turn square blocks of an NCHW image's pixels into channels."""

def gru(x: Any, w: Any, r: Any, bias: Any = None, lengths: Any = None, initial_h: Any = None, *, direction: Literal['forward', 'reverse', 'bidirectional'] = ..., batch_first: bool = ..., activations: Sequence[str] = ..., alphas: Sequence[float] = ..., betas: Sequence[float] = ..., clip: float | None = ..., linear_before_reset: bool = ...) -> tuple[Value, Value]:
    """A layer of gated recurrent units: every hidden state, and the last."""

def lstm(x: Any, w: Any, r: Any, bias: Any = None, lengths: Any = None, initial_h: Any = None, initial_c: Any = None, peepholes: Any = None, *, direction: Literal['forward', 'reverse', 'bidirectional'] = ..., batch_first: bool = ..., activations: Sequence[str] = ..., alphas: Sequence[float] = ..., betas: Sequence[float] = ..., clip: float | None = ..., input_forget: bool = ...) -> tuple[Value, Value, Value]:
    """A long short-term memory layer: every hidden state, the last, and the last cell state."""

def rnn(x: Any, w: Any, r: Any, bias: Any = None, lengths: Any = None, initial_h: Any = None, *, direction: Literal['forward', 'reverse', 'bidirectional'] = ..., batch_first: bool = ..., activations: Sequence[str] = ..., alphas: Sequence[float] = ..., betas: Sequence[float] = ..., clip: float | None = ...) -> tuple[Value, Value]:
    """A plain recurrent layer: every hidden state, and the last."""

def argmax(x: Any, *, axis: int = ..., keepdims: bool = ..., last: bool = ...) -> Value:
    """Where along the axis the greatest element first occurs, or where it `last` does."""

def argmin(x: Any, *, axis: int = ..., keepdims: bool = ..., last: bool = ...) -> Value:
    """Where along the axis the least element first occurs, or where it `last` does."""

def cumprod(x: Any, axis: Any, *, exclusive: bool = ..., reverse: bool = ...) -> Value:
    """The running product along an axis. If `exclusive`, each element is left out of its own."""

def cumsum(x: Any, axis: Any, *, exclusive: bool = ..., reverse: bool = ...) -> Value:
    """The running sum along an axis. If `exclusive`, each element is left out of its own."""

def logcumsumexp(x: Any, *, axis: int = ...) -> Value:
    """The logarithm of the running sum of exponentials along an axis."""

def reduce_all(x: Any, axes: Any = None, *, keepdims: bool = ..., empty_is_noop: bool = ...) -> Value:
    """Whether every element is true. No axes mean all of them, or none with `empty_is_noop`."""

def reduce_any(x: Any, axes: Any = None, *, keepdims: bool = ..., empty_is_noop: bool = ...) -> Value:
    """Whether any element is true. No axes mean all of them, or none with `empty_is_noop`."""

def reduce_l1(x: Any, axes: Any = None, *, keepdims: bool = ..., empty_is_noop: bool = ...) -> Value:
    """The sum of magnitudes. No axes mean all of them, or none with `empty_is_noop`."""

def reduce_l2(x: Any, axes: Any = None, *, keepdims: bool = ..., empty_is_noop: bool = ...) -> Value:
    """The root of the sum of squares. No axes mean all of them, or none with `empty_is_noop`."""

def reduce_log_sum(x: Any, axes: Any = None, *, keepdims: bool = ..., empty_is_noop: bool = ...) -> Value:
    """The logarithm of the sum. No axes mean all of them, or none with `empty_is_noop`."""

def reduce_log_sum_exp(x: Any, axes: Any = None, *, keepdims: bool = ..., empty_is_noop: bool = ...) -> Value:
    """The logarithm of the sum of exponentials. No axes mean all of them, or none with `empty_is_noop`."""

def reduce_max(x: Any, axes: Any = None, *, keepdims: bool = ..., empty_is_noop: bool = ...) -> Value:
    """The greatest element, or the dtype's least if there is none. No axes mean all of them, or none with `empty_is_noop`."""

def reduce_mean(x: Any, axes: Any = None, *, keepdims: bool = ..., empty_is_noop: bool = ...) -> Value:
    """The mean. No axes mean all of them, or none with `empty_is_noop`."""

def reduce_min(x: Any, axes: Any = None, *, keepdims: bool = ..., empty_is_noop: bool = ...) -> Value:
    """The least element, or the dtype's greatest if there is none. No axes mean all of them, or none with `empty_is_noop`."""

def reduce_prod(x: Any, axes: Any = None, *, keepdims: bool = ..., empty_is_noop: bool = ...) -> Value:
    """The product. No axes mean all of them, or none with `empty_is_noop`."""

def reduce_sum(x: Any, axes: Any = None, *, keepdims: bool = ..., empty_is_noop: bool = ...) -> Value:
    """The sum. No axes mean all of them, or none with `empty_is_noop`."""

def reduce_sum_square(x: Any, axes: Any = None, *, keepdims: bool = ..., empty_is_noop: bool = ...) -> Value:
    """The sum of squares. No axes mean all of them, or none with `empty_is_noop`."""

def as_matrix(x: Any, *, axis: int = ...) -> Value:
    """Merge the axes before `axis` into rows, and the others into columns."""

def broadcast_to(x: Any, shape: Any) -> Value:
    """Broadcast to a shape, in which -1 keeps the operand's size."""

def expand(x: Any, shape: Any) -> Value:
    """Broadcast with a shape. A size of 1 in that shape keeps the operand's."""

def flatten(x: Any, *, start: int = ..., end: int = ...) -> Value:
    """Merge the axes from `start` to `end`, which is included."""

def flip(x: Any, *, axes: Sequence[int]) -> Value:
    """Reverse the elements along these axes."""

def move_axis(x: Any, *, source: int, destination: int) -> Value:
    """Move one axis to another position."""

def reshape(x: Any, shape: Any, *, copy_zero: bool = ...) -> Value:
    """Give a new shape, in which one -1 stands for the rest. With `copy_zero`, a 0 copies the operand's size."""

def squeeze(x: Any, axes: Any = None) -> Value:
    """Drop the given axes, which must have size 1, or else every axis of size 1."""

def squeeze_ones(x: Any, *, axes: Sequence[int]) -> Value:
    """Drop those of the axes that have size 1, and leave the others."""

def tile(x: Any, repeats: Any) -> Value:
    """Repeat the whole tensor, with a count for each axis."""

def transpose(x: Any, *, perm: Sequence[int] | None = ...) -> Value:
    """Reorder the axes, by default into reverse."""

def unsqueeze(x: Any, axes: Any) -> Value:
    """Insert axes of size 1, at these positions of the result."""

def resize(x: Any, roi: Any = None, scales: Any = None, sizes: Any = None, *, mode: Literal['nearest', 'linear', 'cubic'] = ..., coordinates: Literal['half_pixel', 'half_pixel_symmetric', 'pytorch_half_pixel', 'align_corners', 'asymmetric', 'tf_half_pixel_for_nn', 'tf_crop_and_resize'] = ..., rounding: Literal['round_prefer_floor', 'round_prefer_ceil', 'floor', 'ceil', 'ceil_if_shrinking'] = ..., cubic_coefficient: float = ..., exclude_outside: bool = ..., extrapolation: float = ..., antialias: bool = ..., axes: Sequence[int] | None = ..., aspect: Literal['stretch', 'not_larger', 'not_smaller'] = ..., onnxruntime: bool = ...) -> Value:
    """Resample the axes by `scales` or to `sizes`. An empty operand counts as absent."""

def bernoulli(chances: Any, *, dtype: Any = ..., seed: float | None = ...) -> Value:
    """A 1 with each element's probability, and otherwise a 0."""

def multinomial(logits: Any, *, samples: int = ..., dtype: Any = ..., seed: float | None = ...) -> Value:
    """Draw classes for each row of logits, with replacement."""

def random_normal(shape: Any, *, dtype: Any = ..., mean: float = ..., scale: float = ..., seed: float | None = ...) -> Value:
    """Numbers from a normal distribution, in the given shape."""

def random_normal_like(x: Any, *, dtype: Any = ..., mean: float = ..., scale: float = ..., seed: float | None = ...) -> Value:
    """Numbers from a normal distribution, in the operand's shape, and by default its dtype."""

def random_uniform(shape: Any, *, dtype: Any = ..., low: float = ..., high: float = ..., seed: float | None = ...) -> Value:
    """Numbers from a uniform distribution, in the given shape."""

def random_uniform_like(x: Any, *, dtype: Any = ..., low: float = ..., high: float = ..., seed: float | None = ...) -> Value:
    """Numbers from a uniform distribution, in the operand's shape, and by default its dtype."""

def scatter_elements(x: Any, indices: Any, updates: Any, *, axis: int = ..., reduction: Literal['none', 'add', 'mul', 'max', 'min', 'mean'] = ...) -> Value:
    """Write one update along an axis for each index, as `numpy.put_along_axis` does."""

def scatter_nd(x: Any, indices: Any, updates: Any, *, reduction: Literal['none', 'add', 'mul', 'max', 'min', 'mean'] = ...) -> Value:
    """Write updates to the slices that tuples of indices point to."""

def set_slice(x: Any, value: Any, starts: Any, ends: Any, steps: Any, *, axes: Sequence[int], dropped: Sequence[int] = ...) -> Value:
    """A copy of `x` with `value` broadcast into a slice. The `dropped` axes are indexed by their starts alone."""

def tensor_scatter(cache: Any, update: Any, starts: Any = None, *, axis: int = ..., mode: Literal['linear', 'circular'] = ...) -> Value:
    """Write an update into a cache along an axis, from a start for each item of the batch."""

def running_extreme(x: Any, *, axis: int = ..., largest: bool = ...) -> tuple[Value, Value]:
    """The largest or least element so far, and the last place at which it occurs. NaN beats any number."""

def searchsorted(ordered: Any, values: Any, *, right: bool = ...) -> Value:
    """Where each value belongs on the last axis of `ordered`, which is one vector, or one for each row of values."""

def argsort(x: Any, *, axis: int = ..., descending: bool = ...) -> Value:
    """The indices that sort along an axis. Ties keep their order."""

def compress(x: Any, mask: Any, *, axis: int | None = ...) -> Value:
    """The slices along an axis, or else the elements, where a vector is true. Those beyond its end are dropped."""

def masked_select(x: Any, mask: Any) -> Value:
    """The elements where the mask is true, as a vector. The operands broadcast."""

def non_max_suppression(boxes: Any, scores: Any, max_per_class: Any = None, iou_threshold: Any = None, score_threshold: Any = None, *, centered: bool = ...) -> Value:
    """Rows of batch, class and box for the best boxes that overlap no better one. `centered` boxes are x, y, w, h."""

def nonzero(x: Any) -> Value:
    """The positions of the elements that are not 0, with a row for each axis and a column for each element."""

def sort(x: Any, *, axis: int = ..., descending: bool = ...) -> Value:
    """Sort along an axis. A NaN is larger than any number."""

def top_k(x: Any, k: Any, *, axis: int = ..., largest: bool = ...) -> tuple[Value, Value]:
    """The k largest or smallest elements along an axis, in order, and their indices. Ties keep their order."""

def unique(x: Any, *, axis: int | None = ..., ascending: bool = ...) -> tuple[Value, Value, Value, Value]:
    """The distinct elements or slices, where each first occurs, which of them each original is, and their counts."""

def concat_from_sequence(sequence: Any, *, axis: int = ..., new_axis: bool = ...) -> Value:
    """Join the items along an axis that they have, or along a new one."""

def mapped_item(x: Any, position: Any, mapped: Any) -> Value:
    """What a map over `mapped` passes for one more argument: the item of a sequence as long, or a tensor as it is."""

def sequence_at(sequence: Any, position: Any) -> Value:
    """The item at a position. A negative one counts from the end."""

def sequence_erase(sequence: Any, position: Any = None) -> Value:
    """The sequence without one item, by default its last."""

def sequence_insert(sequence: Any, item: Any, position: Any = None) -> Value:
    """The sequence with one more item, by default at its end."""

def sequence_length(sequence: Any) -> Value:
    """The number of items."""

def sequence_of(*items: Any, dtype: Any = ...) -> Value:
    """A sequence of these tensors. Without any it is empty, and `dtype` says what it may come to hold."""

def split_to_sequence(x: Any, sizes: Any = None, *, axis: int = ..., keep_axis: bool = ...) -> Value:
    """Cut an axis into a vector's sizes, into chunks of a scalar's size and a rest, or else into single slices."""

def cosine_window(size: Any, *, weights: Sequence[float], periodic: bool = ..., dtype: Any = ...) -> Value:
    """The window `sum(weights[k] * cos(2 * pi * k * n / period))`, of which Hann's and Hamming's are cases."""

def dft(x: Any, length: Any = None, axis: Any = None, *, inverse: bool = ..., onesided: bool = ...) -> Value:
    """The Fourier transform along an axis, by default the last but one. A `onesided` spectrum is a real signal's."""

def mel_weight_matrix(bands: Any, dft_length: Any, sample_rate: Any, lowest: Any, highest: Any, *, dtype: Any = ...) -> Value:
    """Triangular filters, one in each column, that turn a one-sided spectrum into bands on the mel scale."""

def stft(signal: Any, step: Any, window: Any = None, frame_length: Any = None, *, onesided: bool = ...) -> Value:
    """The Fourier transforms of windowed frames, as batch, frame, frequency, and real and imaginary part."""

def gather_slices(x: Any, indices: Any, sizes: Any, *, index_map: Sequence[int], index_axis: int, slice_axes: Sequence[int] = ..., collapsed: Sequence[int] = ..., batch_axes: Sequence[int] = ..., index_batch_axes: Sequence[int] = ...) -> Value:
    """Take a slice of these sizes at each tuple of starts, which are clamped so that it fits. An empty `x` gives 0."""

def scatter_slices(x: Any, indices: Any, updates: Any, *, index_map: Sequence[int], index_axis: int, slice_axes: Sequence[int] = ..., collapsed: Sequence[int] = ..., batch_axes: Sequence[int] = ..., index_batch_axes: Sequence[int] = ..., reduction: Literal['none', 'add', 'mul', 'max', 'min'] = ...) -> Value:
    """Write a slice of updates at each tuple of starts. A slice that does not fit there is dropped as a whole."""

def conv_general(x: Any, weight: Any, padding: Any, *, stride: Sequence[int] = ..., dilation: Sequence[int] = ..., spacing: Sequence[int] = ..., groups: int = ..., batch_groups: int = ...) -> Value:
    """`conv` with a computed padding. With `batch_groups`, each group of filters reads its own part of the batch."""

def reduce_window(x: Any, window: Any, stride: Any, dilation: Any, spacing: Any, padding: Any, *, reduction: Literal['add', 'mul', 'max', 'min'] = ...) -> Value:
    """Combine the elements of each window, which slides along every axis. Padding and gaps do not count."""

def unfold_windows(x: Any, fill: Any, window: Any, stride: Any, dilation: Any, spacing: Any, padding: Any) -> Value:
    """List the elements of each window of `reduce_window` along a new first axis, with `fill` for padding and gaps."""

def cholesky(x: Any) -> Value:
    """The lower triangular factor of a positive definite matrix, of which only the lower triangle is read."""

def eigh(x: Any, *, upper: bool = ...) -> tuple[Value, Value]:
    """The rising eigenvalues and the eigenvectors of a Hermitian matrix, of which one triangle is read."""

def qr(x: Any, *, complete: bool = ...) -> tuple[Value, Value]:
    """An orthonormal factor, which is square if `complete`, and an upper triangular one."""

def slogdet(x: Any) -> tuple[Value, Value]:
    """The determinant's sign, and the logarithm of its magnitude."""

def solve(a: Any, b: Any) -> Value:
    """The `x` with `a @ x == b`. Batches broadcast, and a `b` of rank 1 is a vector."""

def svd(x: Any, *, complete: bool = ...) -> tuple[Value, Value, Value]:
    """`u`, the falling singular values, and `vh`. With `complete`, `u` and `vh` are square."""

def coalesce(x: Any) -> Value:
    """Sort a COO tensor's sites, and add up its duplicates."""

def sparse_coo(indices: Any, values: Any, shape: Any) -> Value:
    """A COO tensor with `values[i]` at the site `indices[:, i]`. Nothing is sorted or merged."""

def sparse_csr(crows: Any, cols: Any, values: Any, shape: Any) -> Value:
    """A CSR matrix, or a batch of them whose arrays are concatenated."""

def sparse_indices(x: Any) -> Value:
    """The stored sites, as int64 `[sparse dims, nnz]`."""

def sparse_matmul(x: Any, y: Any) -> Value:
    """Multiply sparse `[..., M, K]` by dense `[..., K, N]` or `[K, N]`. The result is dense."""

def sparse_values(x: Any) -> Value:
    """The stored values, as `[nnz, dense dims...]`."""

def to_coo(x: Any, *, sparse_dims: int | None = ...) -> Value:
    """Store the sites that have a value other than 0. From CSR with every dim sparse, the entries carry over."""

def to_csr(x: Any) -> Value:
    """Store the values other than 0. From COO, store every value of each distinct site."""

def to_dense(x: Any) -> Value:
    """Fill in the zeros. Duplicates add up, and for bool that is `or`."""

def with_values(x: Any, values: Any) -> Value:
    """The sites of `x` with other stored values, whose dense dims may differ."""

def sparse_conv(x: Any, rulebook: Any, weight: Any, bias: Any = None) -> Value:
    """Convolve with `weight[kD, kH, kW, C, M]`, by a rulebook for these sites. Only stored sites get the bias."""

def sparse_inverse_conv(x: Any, rulebook: Any, origin: Any, weight: Any, bias: Any = None) -> Value:
    """Convolve by a rulebook's pairs in reverse, back onto the sites of `origin`, for which it was planned."""

def sparse_max_pool(x: Any, rulebook: Any) -> Value:
    """The largest stored value in each window of a rulebook. Sites that are not stored do not count as 0."""

def sparse_rulebook(x: Any, kernel: Any, *, stride: Sequence[int] = ..., padding: Any = ..., dilation: Sequence[int] = ..., subm: bool = ...) -> Value:
    """Plan a convolution over the sites of `x`, for a kernel of three sizes. `subm` ignores stride and padding."""

def sparse_multiply(x: Any, y: Any) -> Value:
    """Multiply the elements of two sparse tensors, at the sites that both store."""

def sparse_reshape(x: Any, shape: Any, *, copy_zero: bool = ...) -> Value:
    """Reshape the sparse dims, as `reshape` does. The shape ends in the dense dims, which stay."""

def sparse_slice(x: Any, starts: Any, ends: Any, axes: Any) -> Value:
    """The entries within bounds, which clamp as in Python."""

def sparse_softmax(x: Any, *, axis: int = ...) -> Value:
    """Softmax over the stored entries along an axis, as if the others were minus infinity."""

def sparse_sparse_matmul(x: Any, y: Any) -> Value:
    """Multiply sparse `[..., M, K]` by sparse `[..., K, N]`. A site is stored if some pair of entries reaches it."""

def sparse_sum(x: Any, *, axis: int, keepdims: bool = ...) -> Value:
    """Sum along an axis. Sites that differ only on it merge."""

def sparse_transpose(x: Any, *, perm: Sequence[int]) -> Value:
    """Permute the sparse dims among themselves, and likewise the dense ones. COO entries keep their order."""

def bessel_i0(x: Any) -> Value:
    """The modified Bessel function of the first kind and order 0."""

def lgamma(x: Any) -> Value:
    """The logarithm of the gamma function's magnitude."""

def nextafter(x: Any, toward: Any) -> Value:
    """The next float after `x` in the direction of `toward`."""

def polygamma(x: Any, *, order: int = ...) -> Value:
    """A derivative of the digamma function, which is the one of order 0."""

def squeeze_as_exported(x: Any, *, axes: Sequence[int], dropped: int) -> Value:
    """`squeeze_ones`, which assumes where it may that as many axes have size 1 as were `dropped` in the export."""

def regex_full_match(x: Any, *, pattern: str) -> Value:
    """Whether each string matches a pattern, in RE2's syntax, from its start to its end."""

def string_concat(x: Any, y: Any) -> Value:
    """Append each string of `y` to that of `x`. The operands broadcast."""

def string_normalize(x: Any, *, stopwords: Sequence[str] = ..., case_sensitive: bool = ..., case: Literal['keep', 'lower', 'upper'] = ..., locale: str = ...) -> Value:
    """Drop the stopwords from one row of strings, and change the others' case. If none is left, an empty one is."""

def string_split(x: Any, *, delimiter: str = ..., max_splits: int = ...) -> tuple[Value, Value]:
    """Each string's parts along a new last axis, padded with empty ones, and their number. By default at whitespace."""

def tf_idf(x: Any, *, pool: tuple[int | str, ...], starts: Sequence[int], columns: Sequence[int], lengths: Sequence[int], max_skip: int = ..., mode: Literal['TF', 'IDF', 'TFIDF'] = ..., weights: Sequence[float] = ...) -> Value:
    """Count in each row the n-grams of a pool, in which those of n items begin at `starts[n - 1]`."""

def abs(x: Any) -> Value:
    """The magnitude of a real number."""

def acos(x: Any) -> Value:
    """`acos(x)`."""

def acosh(x: Any) -> Value:
    """`acosh(x)`."""

def asin(x: Any) -> Value:
    """`asin(x)`."""

def asinh(x: Any) -> Value:
    """`asinh(x)`."""

def atan(x: Any) -> Value:
    """`atan(x)`."""

def atanh(x: Any) -> Value:
    """`atanh(x)`."""

def bitwise_not(x: Any) -> Value:
    """Flip every bit of an integer, or negate a bool."""

def cast(x: Any, *, to: Any, saturate: bool = ..., rounding: str = ...) -> Value:
    """Convert to another dtype. `saturate` and `rounding` concern only 8-bit floats."""

def cast_like(x: Any, like: Any, *, saturate: bool = ..., rounding: str = ..., lossless: bool = ...) -> Value:
    """Convert to the dtype of another tensor. With `lossless`, a constant must fit an integer or bool dtype."""

def ceil(x: Any) -> Value:
    """Round up."""

def cos(x: Any) -> Value:
    """`cos(x)`."""

def cosh(x: Any) -> Value:
    """`cosh(x)`."""

def erf(x: Any) -> Value:
    """The error function."""

def exp(x: Any) -> Value:
    """`e ** x`."""

def expm1(x: Any) -> Value:
    """`exp(x) - 1`."""

def floor(x: Any) -> Value:
    """Round down."""

def hard_swish(x: Any) -> Value:
    """`x * clip(x / 6 + 1 / 2, 0, 1)`."""

def isinf(x: Any, *, negative: bool = ..., positive: bool = ...) -> Value:
    """Whether each element is an infinity of a sign that is asked for."""

def isnan(x: Any) -> Value:
    """Whether each element, or either part of a complex one, is NaN. A sparse result keeps every stored entry."""

def log(x: Any) -> Value:
    """The natural logarithm."""

def log1p(x: Any) -> Value:
    """`log(1 + x)`."""

def logical_not(x: Any) -> Value:
    """Negate truth values."""

def mish(x: Any) -> Value:
    """`x * tanh(softplus(x))`."""

def neg(x: Any) -> Value:
    """Negate."""

def reciprocal(x: Any) -> Value:
    """`1 / x`."""

def relu(x: Any) -> Value:
    """`max(x, 0)`."""

def round(x: Any) -> Value:
    """Round to the nearest integer, and halves to the even one."""

def rsqrt(x: Any) -> Value:
    """`1 / sqrt(x)`."""

def sigmoid(x: Any) -> Value:
    """`1 / (1 + exp(-x))`."""

def sign(x: Any) -> Value:
    """-1, 0 or 1."""

def sin(x: Any) -> Value:
    """`sin(x)`."""

def sinh(x: Any) -> Value:
    """`sinh(x)`."""

def softplus(x: Any) -> Value:
    """`log(1 + exp(x))`."""

def softsign(x: Any) -> Value:
    """`x / (1 + abs(x))`."""

def sqrt(x: Any) -> Value:
    """The square root."""

def square(x: Any) -> Value:
    """`x * x`."""

def tan(x: Any) -> Value:
    """`tan(x)`."""

def tanh(x: Any) -> Value:
    """`tanh(x)`."""

def affine_grid(theta: Any, shape: Any, *, align_corners: bool = ...) -> Value:
    """The grid for `grid_sample` into which a batch of affine matrices takes the pixels of images of this shape."""

def decode_image(encoded: Any, *, pixels: Literal['RGB', 'BGR', 'Grayscale'] = ...) -> Value:
    """Decode an image file's bytes to rows, columns and channels."""

def deform_conv(x: Any, weight: Any, offsets: Any, bias: Any = None, mask: Any = None, *, kernel: Sequence[int] = ..., stride: Sequence[int] = ..., padding: Sequence[int] = ..., dilation: Sequence[int] = ..., groups: int = ..., offset_groups: int = ...) -> Value:
    """Convolve with taps that are moved by `offsets`, and weighted by `mask`, anew at each place."""

def grid_sample(x: Any, grid: Any, *, mode: Literal['linear', 'nearest', 'cubic'] = ..., outside: Literal['zeros', 'border', 'reflection'] = ..., align_corners: bool = ...) -> Value:
    """Interpolate at a grid's points, whose coordinates run from -1 to 1 and are listed from the last axis on."""

def max_roi_pool(x: Any, regions: Any, *, size: Sequence[int], scale: float = ...) -> Value:
    """The largest pixel in each cell of each region, which is an image's number and then x1, y1, x2, y2."""

def roi_align(x: Any, regions: Any, images: Any, *, size: Sequence[int] = ..., scale: float = ..., samples: int = ..., mode: Literal['avg', 'max'] = ..., half_pixel: bool = ...) -> Value:
    """Pool interpolated samples of each region, which is x1, y1, x2, y2 in the image that `images` names."""
