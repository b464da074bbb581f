"""Programs made of PyTorch's own OpInfo samples: one for each op, which runs several of its samples."""

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils import _pytree as pytree

from tests.importers.torch.exporting import Function, export, recording, run

COUNTS = {torch.float32: 5, torch.int32: 1, torch.bool: 1}
"""How many samples of each dtype to take, spread evenly over all."""
MAX_ELEMENTS = 200

SAMPLED = """
__getitem__ __rdiv__ __rpow__ __rsub__ _native_batch_norm_legit abs acos acosh add addbmm addcdiv addcmul addmm addmv
all amax amin aminmax any arange argmax argmin argsort argwhere as_strided asin asinh atan atan2 atanh atleast_1d
atleast_2d atleast_3d baddbmm bincount bitwise_and bitwise_left_shift bitwise_not bitwise_or bitwise_right_shift
bitwise_xor bmm broadcast_tensors broadcast_to bucketize cat cdist ceil chunk clamp clamp_max clamp_min clone
constant_pad_nd contiguous cos cosh count_nonzero cumprod cumsum deg2rad diag diag_embed diagonal diagonal_scatter diff
div.floor_rounding div.no_rounding_mode div.trunc_rounding dot einsum eq erf erfc exp exp2 expand expand_as expm1 eye
fft.fft fft.fft2 fft.fftn fft.ifft2 fft.ifftn fft.irfft fft.irfft2 fft.irfftn fft.rfft fft.rfft2 fft.rfftn fill flatten
flip floor floor_divide fmod frac full full_like gather ge grid_sampler_2d gt hstack hypot index_add index_copy
index_fill index_put index_select isclose isfinite isin isinf isnan isneginf isposinf kron le lerp linalg.cross
linalg.vector_norm linspace log log10 log1p log2 log_softmax logaddexp logcumsumexp logical_and logical_not logical_or
logical_xor logit logsumexp lt masked_fill masked_scatter masked_select matmul max.binary max.reduction_no_dim
max.reduction_with_dim maximum mean meshgrid.variadic_tensors min.binary min.reduction_no_dim min.reduction_with_dim
minimum mm movedim mT mul mv nan_to_num narrow native_batch_norm native_layer_norm ne neg new_full new_ones new_zeros
nn.adaptive_avg_pool1d nn.adaptive_avg_pool2d nn.adaptive_avg_pool3d nn.adaptive_max_pool1d nn.adaptive_max_pool2d
nn.adaptive_max_pool3d nn.avg_pool1d nn.avg_pool2d nn.avg_pool3d nn.batch_norm nn.bilinear nn.binary_cross_entropy
nn.binary_cross_entropy_with_logits nn.celu nn.channel_shuffle nn.conv1d nn.conv2d nn.conv3d nn.conv_transpose1d
nn.conv_transpose2d nn.conv_transpose3d nn.cosine_similarity nn.cross_entropy nn.elu nn.gelu nn.glu nn.grid_sample
nn.group_norm nn.hardshrink nn.hardsigmoid nn.hardswish nn.hardtanh nn.huber_loss nn.instance_norm nn.interpolate.area
nn.interpolate.bicubic nn.interpolate.bilinear nn.interpolate.linear nn.interpolate.nearest nn.interpolate.nearest-exact
nn.interpolate.trilinear nn.l1_loss nn.layer_norm nn.leaky_relu nn.linear nn.local_response_norm nn.logsigmoid
nn.max_pool1d nn.max_pool2d nn.max_pool3d nn.mish nn.mse_loss nn.nll_loss nn.normalize nn.one_hot nn.pad.circular
nn.pad.constant nn.pad.reflect nn.pad.replicate nn.pairwise_distance nn.pdist nn.pixel_shuffle nn.pixel_unshuffle
nn.prelu nn.relu nn.relu6 nn.rms_norm nn.selu nn.silu nn.smooth_l1_loss nn.softplus nn.softshrink nn.softsign
nn.threshold nn.unfold nonzero ones ones_like outer permute pow prod rad2deg ravel reciprocal remainder repeat
repeat_interleave reshape reshape_as roll round round.decimals_3 rsqrt rsub scalar_tensor scatter scatter_add
scatter_reduce.amax scatter_reduce.amin scatter_reduce.mean scatter_reduce.prod scatter_reduce.sum searchsorted select
select_scatter sigmoid sign sin sinh slice slice_scatter softmax softmax.with_dtype sort split split.list_args
split_with_sizes sqrt square squeeze squeeze.multiple stack std std_mean sub sum T t take take_along_dim tan tanh
tensordot tile to trace transpose tril triu trunc unbind unflatten unfold unique unsqueeze var var_mean view view_as
view_as_complex view_as_real vstack where zero_ zeros zeros_like
""".split()  # noqa: SIM905

OPS = {op.full_name.replace("nn.functional.", "nn."): op for op in op_db}


def record_samples(name):
    samples = list(chosen_samples(OPS[name]))
    try:
        return _record(name, samples)
    except Exception:
        return _record(name, [sample for sample in samples if _exports(name, sample)])


def chosen_samples(op):
    supported = op.supported_dtypes("cpu")
    counts = {dtype: count for dtype, count in COUNTS.items() if dtype in supported}
    for dtype, count in (counts or {min(supported, key=str): 4}).items():
        torch.manual_seed(0)
        given = op.sample_inputs("cpu", dtype)
        samples = [pytree.tree_flatten((sample.input, sample.args, sample.kwargs)) for sample in given]
        small = [sample for sample in samples if _size(sample) <= MAX_ELEMENTS] or [min(samples, key=_size)]
        picks = torch.linspace(len(small) - 1, 0, count).round().int().tolist()
        yield from (small[pick] for pick in sorted(set(picks)))


def _size(sample):
    return sum(map(torch.numel, _tensors([sample])))


def _tensors(samples):
    return [leaf for leaves, _ in samples for leaf in leaves if isinstance(leaf, torch.Tensor)]


def _exports(name, sample):
    try:
        _record(name, [sample])
    except Exception:
        return False
    return True


def _record(name, samples):
    def function(*tensors):
        given = iter(tensors)
        results = []
        for leaves, structure in samples:
            filled = [next(given) if isinstance(leaf, torch.Tensor) else leaf for leaf in leaves]
            first, arguments, keywords = pytree.tree_unflatten(filled, structure)
            results += pytree.tree_leaves(OPS[name](first, *arguments, **keywords))
        return results

    inputs = [tensor.detach().clone(memory_format=torch.contiguous_format) for tensor in _tensors(samples)]
    runs = [run(function, inputs)]
    if not samples:
        raise ValueError(f"no sample of {name} can be exported")
    return recording(name, export(Function(function), inputs), runs)
