"""Programs for what OpInfo's samples do not reach. A function's parameters say which of `INPUTS` it takes."""

import math

import torch
from torch._higher_order_ops import map as map_items
from torch._higher_order_ops import scan, while_loop
from torch.nn import functional as F

aten = torch.ops.aten

SIZES = [{"N": 3, "S": 4, "H": 7, "W": 10}, {"N": 2, "S": 5, "H": 8, "W": 6}, {"N": 1, "S": 3, "H": 5, "W": 4}]
"""The first is exported with. A later one is run where the exported module takes it."""

INPUTS = {
    "x": "float32 N W", "y": "float32 N W", "row": "float32 W", "scalar": "float32", "cube": "float32 N S W",
    "signal": "float32 N 2 W", "image": "float32 N 2 H W", "volume": "float32 N 2 S H 3", "theta": "float32 N 2 3",
    "query": "float32 N 4 S 2", "key": "float32 N 2 H 2", "allowed": "bool S H", "half": "float16 N W",
    "double": "float64 N W", "mask": "bool N W", "ids": "int64 N W", "picks": "int64 S", "small": "int32 N W",
    "octets": "uint8 N W", "count": "int64",
}  # fmt: skip
"""Floats are drawn from a normal, and integers are 0, 1 or 2."""


def promotion(x, half, double, small, octets, mask, count, scalar):
    size = x.shape[1]
    tensors = small + count, small * 2.5, half + scalar, half * double, octets + small, mask + 1, mask * count
    mixed = octets - small.to(torch.int8), small + scalar.double(), small / size, small * (size / 2), small > 0.5
    return tensors, mixed, mask.sum(), small.cumsum(0), torch.where(mask, 1, 0.5), torch.cat([half, small])


def scalar_overloads(x, ids, mask):
    arithmetic = [
        op.Scalar(x, 1.5) for op in (aten.add, aten.sub, aten.rsub, aten.mul, aten.div, aten.fmod, aten.remainder)
    ]
    compared = [op.Scalar(ids, 1) for op in (aten.eq, aten.ne, aten.lt, aten.le, aten.gt, aten.ge)]
    bits = [op.Scalar(ids, 1) for op in (aten.bitwise_and, aten.bitwise_or, aten.bitwise_xor)]
    operators = [(ids & other, ids | other, ids ^ other, ids << other, ids >> other) for other in (1, ids)]
    chosen = torch.where(mask, x, 1.0), torch.where(mask, 1.0, x), x.masked_fill(mask, 2), x.masked_fill(mask, x[0, 0])
    clamped = x.clamp(0, 1), x.clip(0), x.clip(max=-x), x.clamp_min(0), x.clamp_max(0), x.max(-x), x.min(-x)
    others = aten.div.Scalar_mode(x, 0.5, rounding_mode="trunc"), x.true_divide(ids + 1), x**2, 2**x, x.lerp(-x, 0.3)
    looked_up = torch.isin(ids, 1), torch.searchsorted(x.sort().values[0], 0.5)
    return arithmetic, compared, bits, operators, chosen, clamped, others, looked_up


def aliases(x, y):
    inverses = [
        getattr(x.tanh() + 2 * (name == "cosh"), f"arc{name}")()
        for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
    ]
    relations = torch.less, torch.less_equal, torch.greater, torch.greater_equal, torch.not_equal
    compared = [relation(x, other) for relation in relations for other in (y, 0)]
    unary = x.negative(), x.absolute(), x.sgn(), torch.special.expit(x), torch.special.erf(x)
    return inverses, compared, unary, x.subtract(y), x.multiply(y), x.divide(y), torch.linalg.matmul(x, y.T)


def shapes_only(x, image):
    special = x.erfinv(), x.lgamma(), x.digamma(), x.sinc(), x.i0(), x.cummax(1), x.cummin(0)
    return special, F.adaptive_max_pool2d(image, (None, 2)), x.t().as_strided((2, 2), (1, 1))


def arithmetic_on_sizes(x):
    n, w = x.shape
    whole = n + w, w - n, n * w, w // n, w % n, -n, n**2, torch.sym_min(n, w), torch.sym_max(n, w), x.numel()
    bits = n & 3, n | 4, n << 1, w >> 1
    floats = w / n, torch.sym_float(n), math.trunc(w / 4), torch.sym_sqrt(w)
    tests = n == w, n != w, n < w, n <= w, n > w, n >= w, torch.sym_not(n > 2)
    chosen = [torch.sym_ite(test, n, w) for test in tests]
    return whole, bits, floats, chosen, x.new_zeros(math.trunc(w * 0.5), n + 1)


def sizes_from_data(x, picks, count):
    length = count.item()
    torch._check(length >= 0)
    torch._check(length <= x.shape[1])
    torch._assert_async((picks >= 0).all(), "picks are never negative")
    hits = torch.where(x > 0)
    kept = x[:, 0][x[:, 0] > 0]
    return (
        x[:, :length],
        x.new_ones(length, 2),
        x.narrow(1, 0, length),
        hits,
        kept,
        kept.topk(torch.sym_min(kept.shape[0], 2)),
    )


def numbers_from_data(x, mask):
    total = x.sum().item()
    by_size = torch.cond(
        mask.any().item(), lambda y: y.view(x.shape[1], -1) * 2, lambda y: y.view(x.shape[1], -1) + 1, (x,)
    )
    return x * total, total + 1, by_size


def constrained(x, count):
    length = aten._local_scalar_dense(count)
    aten.sym_constrain_range_for_size(length, max=8)
    aten.sym_constrain_range(length, min=0, max=4)
    return x.new_zeros(length), (x > 0).nonzero(as_tuple=True), torch.repeat_interleave(count.view(1))


def creation(x, ids):
    n, w = x.shape
    ranges = (
        torch.arange(n),
        torch.arange(2, w),
        torch.arange(w, 0, -2),
        torch.arange(0, w, 0.5),
        torch.linspace(0, 1, w),
    )
    filled = torch.eye(n), torch.full((n,), w), torch.fill(x, x[0, 0]), aten.copy(x, ids[0]), torch.tensor([1, 2])
    windows = torch.hann_window(w), torch.hann_window(w, False)
    converted = x.to(ids), x.type_as(ids), x.to("cpu"), x.to(torch.float64), x.view(torch.int32), aten._to_copy(x)
    return ranges, filled, windows, converted


def random_tensors(x, image):
    n, w = x.shape
    empty = torch.empty(n, w), torch.empty_like(x), x.new_empty(w), torch.empty_strided((n, 2), (1, n))
    drawn = torch.rand(n), torch.randn(w), torch.rand_like(x), torch.randn_like(x), torch.randperm(w)
    integers = torch.randint(5, (n,)), torch.randint(2, w + 3, (n,)), torch.bernoulli(x.sigmoid())
    classes = torch.multinomial(x.exp(), 2), torch.multinomial(x.exp(), 3, True)
    dropped = F.dropout(x), aten.native_dropout(x, 0.5, True)
    return empty, torch.empty_permuted((n, w), (1, 0)), drawn, integers, classes, dropped


def dropout_at_rest(x, image):
    plain = F.dropout(x, training=False), aten.native_dropout(x, 0.5, False), F.alpha_dropout(x)
    return plain, F.dropout2d(image, training=False), F.feature_alpha_dropout(image)


def shaping(x, cube, row):
    n, w = x.shape
    same = aten.alias(x), x.detach(), x.resolve_conj(), x.resolve_neg(), aten._unsafe_view(x, [-1]), x.t().contiguous()
    moved = (
        cube.swapaxes(0, 2),
        cube.swapdims(0, -1),
        cube.movedim(0, 2),
        cube.moveaxis(2, 0),
        cube.moveaxis((0,), (1,)),
    )
    joined = torch.concat([x, x]), torch.concatenate([x, x], 1), torch.cat([x, x.new_zeros(0)], 1)
    cut = aten.split.sizes(x, [1, w - 1], 1), x.tensor_split(3, 1), x.tensor_split([1, n], 1), x[:, 1::2], x[:, -3:]
    squeezed = x[None].squeeze(0), x.sum(1, True).squeeze(1), x.sum().view(1, 1).squeeze()
    resized = x.clone().resize_(w), aten.meshgrid([row, x[:, 0]]), x.as_strided((n, 2), (w, 1), 1)
    return same, moved, joined, cut, squeezed, resized, x.repeat_interleave(n, 1), cube.unflatten(1, (-1, 1))


def chunks(x):
    return x.chunk(2, 1)


def splits(x):
    return x.split(4, 1)


def squeezes(cube):
    return cube[:, -1:].squeeze(1), cube[:, :1].squeeze()


def guarded(x):
    return x[:, :4] * 2 if x.shape[1] % 2 == 0 and x.shape[0] > 2 else x


def narrowed(x):
    return x.narrow(1, -3, 2)


def added_product(x, row):
    return torch.addmv(torch.ones(1), x, row), torch.addmv(x.sum(1), x, row, beta=2)


def broadcast_query(key):
    return F.scaled_dot_product_attention(torch.ones(1, 1, 3, key.shape[3]), key, key)


def unshuffled(image):
    return F.pixel_unshuffle(image.repeat(1, 1, 2, 2), 2)


def stated_repeats(row):
    counts = (torch.arange(row.shape[0]) == 0) * 5
    return row.repeat_interleave(counts, output_size=5), torch.repeat_interleave(counts, output_size=5)


def advanced_indices(cube, ids, picks, mask):
    rows = torch.arange(cube.shape[0])[:, None]
    read = (
        cube[rows, ids],
        cube[:, ids, ids],
        cube[rows, :, ids],
        cube.transpose(1, 2)[mask],
        aten._unsafe_index(cube, [None, picks]),
    )
    parted = cube.clone()
    parted[rows, :, torch.arange(2)] = cube[0, :, 0]
    masked = cube.transpose(1, 2).clone()
    masked[mask] = 0.0
    return read, parted, masked, aten.index_put(cube, [None, picks], cube[:, :1], True)


def positions(x, row):
    return F.embedding(torch.arange(x.shape[0]), row[:, None])


def negative_positions(x, row):
    return row.index_select(0, torch.arange(2) + x.shape[0] - 1)


def scatters(x, ids, picks):
    first = ids[:, :1]
    filled = x.index_fill(1, picks, 2.0), x.index_fill(1, picks, x[0, 0])
    written = x.scatter(1, first, 2.0), x.scatter(1, first, -x), x.scatter(1, ids, 2.0, reduce="multiply")
    offsets = torch.tensor([0, 0, 2])
    ends = F.pad(offsets, (0, 1), value=picks.shape[0])
    bags = [F.embedding_bag(picks, x.t(), offsets, mode=mode, padding_idx=1) for mode in ("sum", "mean", "max")]
    core = [
        op(x.t(), picks, ends, False, 0, False, None, True)[0]
        for op in (aten._embedding_bag, aten._embedding_bag_forward_only)
    ]
    return filled, written, x.scatter(1, ids, x, reduce="add"), bags, core, F.embedding(ids, x.t()), F.one_hot(ids, 3)


def reductions(x, cube, mask):
    spreads = [
        (op(x), op(x, 1), op(x, 1, correction=0)) for op in (torch.var, torch.std, torch.var_mean, torch.std_mean)
    ]
    tests = [(op(mask), op(mask, 0), op(mask, (0, 1))) for op in (torch.any, torch.all)]
    whole = x.sum(), x.mean(), x.prod(), x.count_nonzero(), x.count_nonzero((0,)), torch.linalg.norm(cube, dim=2)
    ordered = x.sort(), x.argsort(), x.sort(stable=True), x.argsort(stable=True), x.topk(2), x.kthvalue(2), x.median(1)
    return spreads, tests, whole, ordered


def plain_spreads(x):
    return [op.default(x) for op in (aten.var, aten.std, aten.var_mean, aten.std_mean)], aten.to.other(x, x.double())


def extremes(cube):
    return cube.amax(1), cube.min(2)


def distinct(ids):
    return ids.unique_consecutive(True, True), ids.unique(dim=1, return_inverse=True, return_counts=True)


def core_layers(x, signal, image, volume):
    padded = [op(y, [1, 2] * (y.ndim - 2)) for op, y in (
        (aten.reflection_pad1d, signal), (aten.reflection_pad2d, image), (aten.reflection_pad3d, volume),
        (aten.replication_pad1d, signal), (aten.replication_pad2d, image), (aten.replication_pad3d, volume),
    )]  # fmt: skip
    pooled = aten._adaptive_avg_pool2d(image, [2, 3]), aten._adaptive_avg_pool3d(volume, [2, 1, 2])
    distances = aten._cdist_forward(x, x * 2, 1.0, None), aten._pdist_forward(x)
    soft = aten._softmax(x, 0, False), aten._log_softmax(x, 1, False), aten._weight_norm(x, x[:, :1])
    grid = volume[:, 0, :, None].sigmoid()
    return padded, pooled, distances, soft, aten.grid_sampler_3d(volume, grid, 0, 1, True)


def pools(signal, image, volume):
    maxima = [(op(y, 2), op(y, 2, 1, 1, return_indices=True)) for op, y in (
        (F.max_pool1d, signal), (F.max_pool2d, image), (F.max_pool3d, volume)
    )]  # fmt: skip
    return maxima, F.adaptive_avg_pool2d(image, (None, 3))


def unpools(image, volume):
    pairs = (F.max_pool2d, F.max_unpool2d, image), (F.max_pool3d, F.max_unpool3d, volume)
    return [unpool(*pool(y, 2, return_indices=True), 2, output_size=y.shape[2:]) for pool, unpool, y in pairs]


def ceiling_pool(image):
    return F.avg_pool2d(image, (3, 2), 2, (1, 0), ceil_mode=True)


def padded_convolution(signal):
    return F.conv1d(signal, torch.ones(3, 2, 3), padding=2)


def transposed_convolution(signal):
    return F.conv_transpose1d(signal, torch.ones(2, 3, 3), stride=2, padding=2)


def same_convolutions(signal, image, volume):
    operands = (F.conv1d, signal), (F.conv2d, image), (F.conv3d, volume)
    return [
        op(y, torch.ones(1, 2, *[2] * (y.ndim - 2)), padding=padding) for op, y in operands for padding in ("same", 1)
    ]


def reflection(signal):
    return F.pad(signal, (2, -1), "reflect")


def resampling(signal, image, volume, theta):
    exact = [F.interpolate(y, scale_factor=1.5, mode="nearest-exact") for y in (signal, image, volume)]
    nearest = [F.interpolate(y, scale_factor=2) for y in (signal, image, volume)]
    smoothed = [F.interpolate(image, (3, 4), mode=mode, antialias=True) for mode in ("bilinear", "bicubic")]
    folded = F.fold(F.unfold(image, 2), image.shape[2:], 2)
    return exact, nearest, smoothed, folded, F.affine_grid(theta, image.shape, False)


def core_resampling(signal, image, volume):
    names = ["upsample_nearest", "_upsample_nearest_exact"]
    nearest = [
        getattr(aten, f"{name}{y.ndim - 2}d").default(y, [3] * (y.ndim - 2))
        for name in names
        for y in (signal, image, volume)
    ]
    flat = aten.upsample_bilinear2d, aten.upsample_bicubic2d, aten._upsample_bilinear2d_aa, aten._upsample_bicubic2d_aa
    scaled = [op.default(image, [2 * image.shape[2], image.shape[3] // 2], False, 2.0, 0.5) for op in flat]
    return (
        nearest,
        scaled,
        aten.upsample_linear1d.default(signal, [5], True),
        aten.upsample_trilinear3d.default(volume, [2, 3, 4], False),
    )


def norms(image):
    n, _, h, w = image.shape
    mean, variance = torch.zeros(2), torch.ones(2)
    trained = F.batch_norm(image, mean, variance, training=True), mean, variance
    unsaved = aten._native_batch_norm_legit.no_stats(image, None, None, True, 0.1, 1e-5)
    return trained, unsaved, aten.native_group_norm(image, variance, mean, n, 2, h * w, 1, 1e-5)


def attention(query, key, allowed):
    grouped = F.scaled_dot_product_attention(query, key, -key, allowed, enable_gqa=True)
    biased = F.scaled_dot_product_attention(query[:, :2], key, key, allowed.float(), scale=0.3)
    return grouped, biased, F.scaled_dot_product_attention(query, key[:1, :1], key[:1, :1], is_causal=True)


def spectra(x, y):
    z = torch.complex(x, y) * torch.polar(x.abs(), y)
    spectrum = aten._fft_r2c(x, [0, 1], 1, True)
    frames = torch.stft(x, 4, 2, window=torch.hann_window(4), return_complex=True)
    return (
        z.real,
        z.imag,
        z.abs(),
        torch.fft.ifft(z),
        spectrum,
        aten._fft_c2r(spectrum, [0, 1], 1, x.shape[1]),
        frames,
        z.conj() * 2,
        aten._fft_c2c(z, [0], 2, False),
    )


def writes_through_views(cube, x):
    y = cube.clone()
    earlier = y[:, 0]
    y[:, 1:, :2] += cube[:, :-1, -2:]
    y.transpose(0, 2)[1].mul_(2)
    y.view(-1)[-1] = 7
    first, rest = y.split([1, y.shape[1] - 1], 1)
    rest -= first
    y[cube.shape[0] - 1].zero_()
    y.flatten(1).clamp_(max=3).float().add_(0.5)
    y.to(torch.float64).neg_()
    x.relu_()
    lifted = x.clone()
    lifted.unsqueeze_(0).transpose_(0, 1).pow_(x[:, None].ceil()).floor_divide_(x[:, None] + 1)
    return y, earlier + 0, x + 0, lifted


def write_in_place(x, row):
    return x.clone().add_(row[1:2]).mul_(x[1:2])


def write_of_unknown_reach(x):
    y = x.clone()
    y.t().reshape(-1).add_(1)
    return y


def write_to_a_diagonal(x):
    y = x.clone()
    y.diagonal().zero_()
    return y


def write_to_a_likely_copy(x):
    return x.t().reshape(-1).add_(1)


def branches(x, y):
    by_size = torch.cond(x.shape[0] > 2, lambda x, y: torch.cat([x, y]), lambda x, y: x + y, (x, y))
    return by_size, torch.cond(x.sum() > 0, torch.sin, torch.cos, (x,))


def loops(cube, x):
    def step(i, total):
        return i + 1, total + x

    counted = while_loop(lambda i, _: i < cube.shape[1], step, (torch.tensor(0), x.clone()))
    scanned = scan(lambda state, item: (state + item, state * item), x.clone(), cube, dim=1)
    return counted, scanned, map_items(lambda item, other: item.sum(0) + other[0], cube, x)


def wrappers(x, y):
    z = x.clone()
    with torch.no_grad():
        row = z[0]
        z.add_(1)
    row.mul_(2)
    with torch.autocast("cpu", torch.float16):
        product = x @ y.t()
        with torch.autocast("cpu", enabled=False):
            exact = x @ y.t()
    return z, product, exact


FUNCTIONS = {name: given for name, given in dict(globals()).items() if getattr(given, "__module__", "") == __name__}
