"""The cases that are plain functions. Their parameters' names choose their inputs from `recipes.INPUTS`."""

import math
from functools import partial

import numpy as np
import paddle
from paddle import _C_ops, sparse
from paddle.nn import functional as F

from tests.importers.paddle.recipes import by_data, legacy, random, through_twin


def whole(x, dtype="int64"):
    """Return integers of both signs."""
    return (x * 4).astype("int64").astype(dtype)


def odd(x, dtype="int64"):
    return whole(x, dtype) * 2 + 1


def extreme(x):
    """Return floats with zeros of both signs, infinities and NaNs among them."""
    return x / paddle.floor(x * x * 2) * (x < 1).astype("float32") * (x > -0.3).astype("float32")


def size(x, axis):
    return paddle.shape(x)[axis]


def weight(*shape):
    return paddle.sin(paddle.arange(math.prod(shape), dtype="float32")).reshape(shape)


def assigned(x, index, value):
    return paddle.static.setitem(x * 1, index, value)


def overwritten(x, change):
    """Return what an op that works in place gives, and what its operand holds afterwards."""
    copy = x * 2
    return change(copy) + 0, copy + 1


def each(function, *values):
    return [function(value) for value in values]


def unary(function):
    return lambda x: [function(x), function(extreme(x)), function(x.astype("float64"))]


def of_integers(function):
    return lambda x: [function(whole(x, "int32")), function(whole(x))]


def binary(function):
    return lambda x, row: [function(x, row), function(whole(x), odd(row))]


def bitwise(function):
    return lambda x, row: [function(whole(x, dtype), whole(row, dtype)) for dtype in ("int32", "uint8", "bool")]


ROUNDINGS = ["abs", "ceil", "floor", "round", "sign", "square", "trunc", "isfinite", "isinf", "isnan"]
REAL_FUNCTIONS = [
    *("acos", "acosh", "asin", "asinh", "atan", "atanh", "cos", "cosh", "erf", "exp", "expm1", "log", "log10", "log1p"),
    *("log2", "reciprocal", "rsqrt", "sigmoid", "sin", "sinh", "tan", "tanh"),
]
ACTIVATIONS = ["mish", "relu6", "silu", "softsign", "swish", "hardswish", "tanhshrink"]
BINARY = [
    *("add", "subtract", "multiply", "divide", "floor_divide", "remainder", "maximum", "minimum", "fmax", "fmin"),
    *("equal", "not_equal", "less_than", "less_equal", "greater_than", "greater_equal", "heaviside"),
    *("logical_and", "logical_or", "logical_xor"),
]

ELEMENTWISE = {
    **{name: unary(getattr(paddle, name)) for name in ROUNDINGS + REAL_FUNCTIONS},
    **{f"{name}_of_integers": of_integers(getattr(paddle, name)) for name in ROUNDINGS + REAL_FUNCTIONS},
    **{name: unary(getattr(F, name)) for name in ACTIVATIONS},
    **{name: binary(getattr(paddle, name)) for name in BINARY},
    **{name: bitwise(getattr(paddle, name)) for name in ("bitwise_and", "bitwise_or", "bitwise_xor")},
    "finite_only": lambda x: [x.sqrt(), F.relu(x), F.gelu(x), F.log_sigmoid(x)],  # Paddle loses infinities or NaNs
    "bitwise_not": lambda x, mask: [~whole(x), ~whole(x, "uint8"), ~mask],
    "logical_not": lambda ids, mask: each(paddle.logical_not, ids, mask),
    "bitwise_left_shift": lambda x, ids: [paddle.bitwise_left_shift(whole(x), ids, kind) for kind in (True, False)],
    "bitwise_right_shift": lambda x, ids: paddle.bitwise_right_shift(whole(x), ids),
    "divide_integers": lambda x, y: _C_ops.divide(whole(x), odd(y)),
    "mixed_dtypes": lambda x, ids: [x + x.astype("float64"), ids * 0.5, ids / 2, ids > 0.5, 2**ids, ids // 2, ids % 2],
    "atan2": lambda x, y: [
        paddle.atan2(x, y),
        paddle.atan2(x.round(), y.round()),
        paddle.atan2(extreme(x), extreme(y)),
    ],
    "atan2_of_integers": lambda x, y: paddle.atan2(whole(x), whole(y)),
    "fmax_of_nans": lambda x, y: [paddle.fmax(x.log(), y.log()), paddle.fmin(x.log(), y.log())],
    "heaviside_of_extremes": lambda x, y: paddle.heaviside(extreme(x), y),
    "elementwise_pow": lambda x, row, ids: [paddle.pow(x.abs(), row), paddle.pow(whole(x), ids)],
    "pow": lambda x: [x**2, x**0.5, x**-1, whole(x) ** 3],
    "pow_of_integers": lambda ids: _C_ops.pow(ids * 3, 0.5),
    "scale": lambda x, scalar: [paddle.scale(x, 2, 3), paddle.scale(x, 2, 3, False), paddle.scale(x, scalar, 1)],
    "scale_integers": lambda x: [paddle.scale(whole(x), 2.5, 1.5), paddle.scale(whole(x), -3, 1, False)],
    "scale_narrow_integers": lambda x: [paddle.scale(whole(x, "uint8"), 3, -1), paddle.scale(whole(x, "int8"), 50)],
    "half_precision": lambda x: x.astype("float16") * 0.1,
    "complex_numbers": lambda x, y: (x.astype("complex64") * y.astype("complex64")).sum(1),
    "complex_constants": lambda pair: pair + paddle.assign(np.complex64([1j, 2 - 3j])),
    "complex_assigned": lambda x: assigned(x.astype("complex64"), 0, 1 - 2j),
    "scale_booleans": lambda mask: [
        _C_ops.scale(mask, *pair, after) for pair in ((2, 0), (0, 1)) for after in (True, False)
    ],
    "booleans": lambda x, mask: [mask + (x > 0), mask * (x > 0), mask == (x > 0), mask < (x > 0), mask.sum(0)],
    "floor_divide_floats": lambda x, y: [(x * 9).round() // 0.1, (x * 9) % y],
    "negative_powers": lambda x, ids: paddle.pow(odd(x), -ids),
    "clip_crossed_by_tensor": lambda x, ids, scalar: [ids.clip(0.5, 1.5), x.clip(scalar, scalar + 1)],
    "masked_fill_broadcast": lambda row, mask, scalar: row.masked_fill(mask, scalar),
    "increment": lambda scalar: paddle.increment(scalar * 1, 2.5),
    "add_n": lambda x, y: [paddle.add_n([x, y, x]), paddle.add_n([x])],
    "cast": lambda x: each((x.abs() * 3).astype, "bool", "uint8", "int16", "float16", "float64", "complex64"),
    "clip": lambda x, scalar: [x.clip(-0.5, 0.3), x.clip(min=scalar), whole(x).clip(max=2), x.clip(1, 1)],
    "where": lambda mask, x, row: [paddle.where(mask, x, row), paddle.where(mask, 1.0, x)],
    "masked_fill": lambda x, row: [x.masked_fill(x > 0, 2), x.masked_fill(row > 0, -math.inf)],
    "lerp": lambda x, y, row: [paddle.lerp(x, y, 0.3), paddle.lerp(x, row, y)],
    "isclose": lambda x, y: [x.isclose(y, 0.5, 0.2), extreme(x).isclose(extreme(x), equal_nan=True)],
    "allclose": lambda x, y: [x.allclose(y), x.allclose(x + 1e-3, atol=1e-2), extreme(x).allclose(extreme(x))],
    "logit": lambda x: [paddle.logit(x), paddle.logit(x, 0.1)],
    "round_decimals": lambda x: [paddle.round(x, 1), paddle.round(x * 30, -1), paddle.round(whole(x) / 2)],
    "round_integers_to_tens": lambda x: paddle.round(whole(x * 9), -1),
    "stanh": lambda x: paddle.stanh(x, 0.5, 2),
    "celu": lambda x: F.celu(x, 0.5),
    "elu": lambda x: F.elu(x, 2),
    "selu": lambda x: F.selu(x, 1.5, 2),
    "hardshrink": lambda x: F.hardshrink(x, 0.7),
    "softshrink": lambda x: F.softshrink(x, 0.7),
    "hardsigmoid": lambda x: F.hardsigmoid(x, 0.6, 0.3),
    "hardtanh": lambda x: F.hardtanh(x, -0.2, 0.7),
    "softplus": lambda x: [F.softplus(x * 20), F.softplus(x, 0.5, 0.3)],
    "swiglu": lambda x, y, scores: [_C_ops.swiglu(x, y), _C_ops.swiglu(scores, None)],
    "prelu": lambda image, pair: [F.prelu(image, pair), F.prelu(image, pair[:1]), F.prelu(image[:, :, 0, 0], pair)],
    "prelu_by_element": lambda square: _C_ops.prelu(square, square[:1] * 2, "NCHW", "element"),
    "dropout": lambda x: [F.dropout(x, 0.3, training=False), F.dropout(x, 0.3, None, False, "downscale_in_infer")],
    "copies": lambda x: [paddle.assign(x), _C_ops.share_data(x), paddle.static.Print(x, first_n=0)],
    "memcpy": lambda x: [_C_ops.memcpy(x, 0), _C_ops.memcpy_d2h(x, 0), _C_ops.memcpy_h2d(x, 1)],
    "assign_out": lambda x, y: overwritten(x, lambda copy: _C_ops.assign_out_(y, copy)),
    "in_place": lambda x, row: [overwritten(x, _C_ops.tanh_), overwritten(x, lambda copy: _C_ops.add_(copy, row))],
    "full_in_place": lambda pair: _C_ops.full_(pair * 2, [2], 3.0, pair.dtype, paddle.CPUPlace()) + pair,
}

CREATION = {
    "full": lambda x: [x.sum() + paddle.full([2, 1], 1.5), paddle.full([], 7, "int32"), paddle.ones([0, 2], "bool")],
    "full_with_tensor": lambda x, scalar: [
        paddle.full([size(x, 1), 2], scalar),
        paddle.zeros(paddle.shape(x), "int32"),
    ],
    "full_like": lambda x, ids: [paddle.full_like(x, 2.5), paddle.full_like(ids, 2.5), paddle.ones_like(x, "bool")],
    "full_batch_size_like": lambda x: _C_ops.full_batch_size_like(x, [2, -1], x.dtype, 1.5, 1, 1, paddle.CPUPlace()),
    "assign_value": lambda pair: [pair + paddle.assign([[1.5], [2.5]]).astype("float32"), paddle.assign([True, False])],
    "empty": random(lambda x: paddle.empty([size(x, 1), 2], "int32")),
    "empty_like": random(
        lambda x: [_C_ops.empty_like(x, dtype, paddle.CPUPlace()) for dtype in (x.dtype, paddle.bool)]
    ),
    "arange": lambda x: [
        paddle.arange(size(x, 1)),
        paddle.arange(size(x, 1), 0, -3, "int32"),
        paddle.arange(0, 1, 0.3),
    ],
    "linspace": lambda x: [paddle.linspace(-1, 2, size(x, 0).astype("int32")), paddle.linspace(0, 10, 4, "int64")],
    "linspace_of_integers": lambda x: [
        x * 1,
        paddle.linspace(-7, 6, 5, "int32"),
        paddle.linspace(0.5, 7.5, 4, "int64"),
    ],
    "eye": lambda x: [paddle.eye(size(x, 1)), paddle.eye(size(x, 0), 3, "int32")],
    "one_hot": lambda ids, x: [F.one_hot(ids, 3), F.one_hot(ids[0], size(x, 1))],
    "sequence_mask": lambda ids: F.sequence_mask(ids, 4, "float32"),
    "sequence_mask_to_the_longest": by_data(lambda picks: F.sequence_mask(picks)),
    "randint": random(lambda x: [paddle.randint(2, 5, paddle.shape(x)), paddle.randint(0, 2, [3], "int32")]),
    "gaussian": random(lambda x: paddle.randn([size(x, 1), 2], "float64")),
    "uniform": random(lambda x: paddle.uniform([size(x, 0), 3], min=2, max=3)),
}

SHAPING = {
    "shape": lambda cube: [_C_ops.shape(cube), paddle.shape(cube), paddle.numel(cube)],
    "reshape": lambda cube: [cube.reshape([0, -1]), cube.reshape([size(cube, 2), -1, 1]), cube.reshape([-1])],
    "reshape_by_int32": lambda x, y: x.reshape(paddle.shape(y).astype("int32")[::-1]),
    "flatten": lambda cube, scalar: [cube.flatten(), cube.flatten(1), cube.flatten(0, -2), scalar.flatten()],
    "squeeze": lambda column, pair: [column.squeeze(-1), pair.reshape([1, 2, 1]).squeeze(), pair.squeeze(0)],
    "unsqueeze": lambda x, scalar: [x.unsqueeze([0, -1]), x.unsqueeze([2, 0]), scalar.unsqueeze(0)],
    "transpose": lambda cube, scalar: [cube.transpose([2, 0, 1]), cube.transpose([0, -1, 1]), scalar.transpose([])],
    "flip": lambda cube: [cube.flip([0, -1]), cube.flip(1)],
    "roll": lambda cube: [cube.roll(2), cube.roll([1, -5], [1, -1]), cube.roll(size(cube, 1), 2)],
    "expand": lambda column, x: [column.expand([2, -1, 3]), column.expand(paddle.shape(x))],
    "expand_as": lambda column, x: [paddle.expand_as(column, x), _C_ops.expand_as(column[:1], None, [2, 3])],
    "expand_negative": lambda row, column: [row.expand([size(column, 0), -1]), column.expand([1, -1, 0])],
    "roll_scalar_and_flip_nothing": lambda x: [x.flip([]), x.roll(-23), x.roll([1, 2], [1, 1])],
    "concat_with_empty": lambda x: [paddle.concat([x, x[:, :0]], 1), paddle.concat([x[:0], x], 0)],
    "squeeze_scalar": lambda scalar: [scalar.squeeze(0), scalar.squeeze(), scalar.reshape([1, -1])],
    "pad_negative": lambda signal: F.pad(signal, [-1, 2]),
    "chunk_unevenly": lambda x: paddle.tensor_split(x[:, :5].reshape([0, 5]), 2, 1),
    "meshgrid": lambda row, pair, scalar: paddle.meshgrid(row, pair, scalar),
    "tile": lambda x, scalar: [x.tile([2]), x.tile([2, 1, 2]), x.tile([size(x, 0), 1]), scalar.tile([2])],
    "tile_by_tensor": lambda row, x: [row.tile(paddle.shape(x)), x.tile(paddle.shape(x)[:1])],
    "repeat_interleave": lambda x: [x.repeat_interleave(2, 1), x.repeat_interleave(3), x.repeat_interleave(2, -2)],
    "concat": lambda x, column: [paddle.concat([x, column, x], -1), paddle.concat([x])],
    "stack": lambda x, y: [paddle.stack([x, y], -1), paddle.stack([x, y, x], 1)],
    "split": lambda x: [x.split([2, -1, 1], 1), x.split(2, -1), x.split([size(x, 0), -1], 1)],
    "unbind": lambda signal: [paddle.unbind(signal, 1), paddle.unstack(signal, -2)],
    "pad": lambda x: [F.pad(x, [1, 0, 2, 1], value=2.5), F.pad(whole(x), [0, 1, 1, 0], value=3)],
    "pad3d": lambda signal: [
        F.pad(signal, [2, 1], mode, 1.5) for mode in ("constant", "reflect", "replicate", "circular")
    ],
    "pad3d_of_an_empty_axis": lambda image: [
        F.pad(image[:, :, :0], [2, 1, 1, 2], mode, 1.5) for mode in ("reflect", "replicate", "circular")
    ],
    "pad3d_channels_last": lambda pixels: F.pad(pixels, [1, 0, 2, 1], "reflect", data_format="NHWC"),
    "pixel_shuffle": lambda tiles: F.pixel_shuffle(tiles, 2),
    "pixel_unshuffle": lambda tiles: [F.pixel_unshuffle(tiles, 2, layout) for layout in ("NCHW", "NHWC")],
    "channel_shuffle": lambda tiles: F.channel_shuffle(tiles, 2),
    "maxout": lambda tiles: [F.maxout(tiles, 2, axis) for axis in (1, -1, 3)],
    "converted": legacy(lambda x: [part * 2 for part in paddle.split(x.reshape([paddle.shape(x)[0], -1]), 2, 1)]),
}

INDEXING = {
    "slice": lambda cube: [cube[-1], cube[:, 1:-1, 2], cube[..., : size(cube, 1)], cube[0, size(cube, 0)], cube[:, 9:]],
    "slice_negative_axes": lambda cube: paddle.slice(cube, [-1, 1], [1, 0], [-1, 2]),
    "strided_slice": lambda x: [x[:, 1::3], x[::-1, 4:0:-2], paddle.strided_slice(x, [1], [-2], [-1], [-1])],
    "crop": lambda cube: [paddle.crop(cube, [1, 2, -1], [0, 1, 1]), paddle.crop(cube, paddle.shape(cube[:, 1:]))],
    "set_value": lambda x: [assigned(x, (0, slice(1, None, 2)), 2.5), assigned(whole(x), (..., -1), 7)],
    "set_value_with_tensor": lambda x, row, column: [assigned(x, 0, row), assigned(x, (..., slice(1, 3)), column)],
    "gather": lambda x, picks: [paddle.gather(x, index, 1) for index in (picks, picks[0], picks.unsqueeze(1))],
    "gather_negative": lambda x, picks: [paddle.gather(x, picks - 2, -1), paddle.index_select(x, -picks, 1)],
    "take_along_axis_broadcast": lambda x, ids: x.take_along_axis(ids[:1] - 2, 1, False),
    "index_put_of_rows": lambda matrix, picks: matrix.index_put([picks - 1], matrix[0]),
    "index_put_by_row_mask": lambda matrix, row: matrix.index_put([row > 0], matrix[0], True),
    "set_value_backward": lambda x, column: assigned(x, (..., slice(None, None, -2)), column),
    "set_value_with_leading_ones": lambda x, row: assigned(x, 0, row.unsqueeze([0, 1])),
    "index_select": lambda x, picks: paddle.index_select(x, picks, -1),
    "embedding": lambda ids, matrix: [_C_ops.embedding(ids, matrix, padding, False) for padding in (-1, 2)],
    "gather_nd": lambda matrix, picks: [matrix.gather_nd(paddle.stack([picks] * count, 1)) for count in (1, 2)],
    "masked_select": by_data(lambda x, mask, row: [x.masked_select(mask), x.masked_select(row > 0)]),
    "take_along_axis": lambda x, ids: [x.take_along_axis(ids, 1, False), x.take_along_axis(ids[:1, :2], -1, False)],
    "index_sample": lambda x, ids: paddle.index_sample(x, ids[:, :3]),
    "nonzero": by_data(lambda ids: [paddle.nonzero(ids), paddle.nonzero(ids[0])]),
    "triangles": lambda cube: [cube.tril(-1), cube.triu(1), cube.triu()],
    "diagonal": lambda cube: [cube.diagonal(), cube.diagonal(1, 2, 1), cube.diagonal(-1, -2, -1), cube.diagonal(9)],
    "trace": lambda cube: [cube.trace(), cube.trace(1, 1, 2), whole(cube, "int32").trace(-1, -1, 1)],
    "diag": lambda row, matrix: [row.diag(), row.diag(-1, 2), matrix.diag(), matrix.diag(1), whole(row).diag(2)],
    "scatter": lambda matrix, picks: [
        matrix.scatter(picks, matrix[: size(picks, 0)] * 2, flag) for flag in (True, False)
    ],
    "scatter_spare_updates": lambda matrix, picks: matrix.scatter(picks[:2], matrix * 2, False),
    "scatter_one_row": lambda matrix, picks: matrix.scatter(picks[0], matrix[-1]),
    "scatter_nd_add": lambda row, ids, x: paddle.scatter_nd_add(row, ids.unsqueeze(-1), x),
    "index_add": lambda x, picks: paddle.index_add(x, picks, 1, x[:, : size(picks, 0)]),
    "index_put": lambda matrix, picks: [
        matrix.index_put([picks, picks], matrix[0, :1], flag) for flag in (True, False)
    ],
    "index_put_by_mask": lambda x, mask, scalar: x.index_put([mask], scalar),
    "put_along_axis": lambda x, ids, y: [
        x.put_along_axis(ids, y, 1, how) for how in ("assign", "add", "mul", "amax", "amin")
    ],
}

ON_ANY_RANK = [
    partial(paddle.sum, axis=-1),
    partial(paddle.argmax, axis=0),
    partial(paddle.tile, repeat_times=[2]),
    F.softmax,
]
REDUCERS = ["sum", "mean", "prod", "max", "min", "amax", "amin", "logsumexp"]


def reduction(function):
    return lambda cube, scalar: [
        function(cube),
        function(cube, -1),
        function(cube, [0, 2], keepdim=True),
        function(scalar, 0),
    ]


REDUCTIONS = {
    **{name: reduction(getattr(paddle, name)) for name in REDUCERS},
    "sum_dtypes": lambda x: [
        whole(x, dtype).sum(1) for dtype in ("bool", "int32", "int16", "uint8", "int8", "float16")
    ],
    "sum_to_dtype": lambda x: [x.sum(0, "float64"), (x * 3).sum(1, "int32"), whole(x, "int32").sum(1, "int32")],
    "misdeclared_dtype": lambda ids: [ids.astype("int32").exp().sum(1), (ids + 1).log().sum(1)],
    "misdeclared_rank": lambda x: [function(x.tile([2]).squeeze(1)) for function in ON_ANY_RANK],
    "mean_of_integers": lambda x: [whole(x).mean(1), whole(x, "int32").mean()],
    "mean_of_booleans": lambda x: [(x > 1).mean(), (x > 0.3).mean(0)],
    "prod_of_integers": lambda x: odd(x[:, :3], "int32").prod(1),
    "mean_all": lambda x: _C_ops.mean_all(x),
    "all_and_any": lambda mask, ids: [mask.all(), mask.any(0), mask.all(-1, True), ids.all(0), ids.any()],
    "frobenius_norm": lambda cube: [
        paddle.linalg.norm(cube, "fro", [1, 2]),
        _C_ops.frobenius_norm(cube, [], True, True),
    ],
    "p_norm": lambda x: [paddle.linalg.vector_norm(x, order, 1) for order in (0, 1, 2, 3, -1.5, math.inf, -math.inf)],
    "p_norm_of_all": lambda x: [paddle.linalg.vector_norm(x, 3), paddle.linalg.vector_norm(x, 2, keepdim=True)],
    "dist": lambda x, row: [paddle.dist(x, row, order) for order in (0, 1, 2, 2.5, math.inf)],
    "equal_all": lambda x, y, row: [x.equal_all(other) for other in (x * 1, y, row, x[:, 1:])],
    "argmax": lambda x, scalar: [x.argmax(), x.argmax(1, True), x.argmax(keepdim=True), scalar.argmax(0)],
    "argmin": lambda ids: [ids.argmin(-1), ids.argmin(0, dtype="int32")],
    "cumsum": lambda x: [x.cumsum(), x.cumsum(-1), whole(x, "int32").cumsum(1), _C_ops.cumsum(x, 1, False, True, True)],
    "cumprod": lambda x: [x.cumprod(1), _C_ops.cumprod(x, -1, True, True)],
    "max_of_booleans": lambda mask: [mask.astype("int32").max(0), mask.astype("int64").cumprod(1)],
    "reduce_by_tensor": lambda cube: cube.sum(paddle.to_tensor([1, -1])),
    "logsumexp_of_all": lambda cube: [cube.logsumexp([]), cube.logsumexp([0, 1, 2], True)],
    "topk_of_ties": lambda ids: [ids.topk(3)[0], ids.kthvalue(3)[0]],
    "logcumsumexp": lambda x: [x.logcumsumexp(), x.logcumsumexp(1)],
    "topk": lambda x: [x.topk(2), x.topk(1, 0, False), x.topk(size(x, 0))],
    "kthvalue": lambda x: [x.kthvalue(2), x.kthvalue(1, 0, True)],
    "argsort": lambda x, ids: [x.sort(), x.argsort(0, True), ids.argsort(stable=True), ids.argsort(-1, True, True)],
    "unique": by_data(lambda ids: [ids.unique(True, True, True), ids.unique(return_counts=True, dtype="int32")]),
    "unique_slices": by_data(lambda ids: ids.unique(True, True, True, axis=1)),
    "unique_unsorted": by_data(lambda ids: ids.unique(True, True, True, sorted=False)),
    "scalar_scans": lambda scalar: [scalar.cumsum(0), scalar.cumprod(0), scalar.logcumsumexp(-1)],
    "scalar_orders": lambda scalar: [scalar.topk(1), scalar.kthvalue(1), scalar.sort(), scalar.argsort()],
    "scalar_softmax": lambda scalar: [F.softmax(scalar), F.log_softmax(scalar)],
    "scalar_norm": random(lambda scalar: paddle.linalg.vector_norm(scalar, 2, -1)),
}

LINALG = {
    "matmul": lambda x, matrix, row: [x @ matrix, row @ matrix, paddle.matmul(matrix, x, True, True), row @ row],
    "matmul_transposed_vector": lambda x, row: [paddle.matmul(x, row, False, True), paddle.matmul(row, x, True, True)],
    "mv": lambda x, row: paddle.mv(x, row),
    "bmm": lambda square, cube: paddle.bmm(square, cube),
    "dot": lambda x, y, row: [x.dot(y), row.dot(row)],
    "addmm": lambda x, matrix, column: paddle.addmm(column, x, matrix, 0.5, 2),
    "linear_v2": lambda x, matrix: [
        _C_ops.linear_v2(x, matrix, matrix[0], False),
        _C_ops.linear_v2(x, matrix.T, matrix[0], True),
    ],
    "einsum": lambda square, cube: [paddle.einsum("nij,njk->ki", square, cube), paddle.einsum("nii", square)],
    "bilinear": lambda scores: [F.bilinear(scores, -scores, weight(2, 4, 4), bias) for bias in (None, weight(1, 2))],
    "det": lambda square: [paddle.linalg.det(square), paddle.linalg.det(square[0])],
    "kron": lambda x, pair: [paddle.kron(x, pair), paddle.kron(pair, x)],
    "kron_grad": lambda x, pair: _C_ops.kron_grad(x, pair, paddle.kron(x, pair)),
}

LAYERS = {
    "conv1d": lambda signal: [
        F.conv1d(signal, weight(3, 2, 2), stride=2),
        F.conv1d_transpose(signal, weight(2, 1, 3), stride=2),
    ],
    "conv2d_valid": lambda image: F.conv2d(image, weight(1, 2, 2, 3), padding="VALID", dilation=2),
    "conv3d": lambda volume: [F.conv3d(volume, weight(1, 2, 2, 2, 3), None, 2, padding) for padding in (1, "SAME")],
    "depthwise_conv2d": lambda image: _C_ops.depthwise_conv2d(
        image, weight(4, 1, 3, 3), [2, 2], [1, 0], "EXPLICIT", 2, [1, 1], "NCHW"
    ),
    "conv2d_transpose_to_size": lambda image: F.conv2d_transpose(
        image[:, :, :2, :2], weight(2, 1, 3, 3), stride=2, output_size=[6, 5]
    ),
    "conv2d_transpose_channels_last": lambda pixels: F.conv2d_transpose(
        pixels, weight(2, 1, 2, 3), None, 2, [0, 1], dilation=2, data_format="NHWC"
    ),
    "depthwise_conv2d_transpose": lambda image: F.conv2d_transpose(image, weight(2, 1, 2, 2), padding=1, groups=2),
    "conv3d_transpose": lambda volume: F.conv3d_transpose(volume, weight(2, 1, 2, 2, 2), None, [1, 2, 1], 1, [0, 1, 0]),
    "fold": lambda tiles: _C_ops.fold(F.unfold(tiles, 2, [2, 1], 1), [2, 4], [2, 2], [2, 1], [1] * 4, [1, 1]),
    "softmax": lambda cube: [F.softmax(cube), F.softmax(cube, 1), F.log_softmax(cube, 0)],
    "batch_norm": lambda signal, pair: F.batch_norm(signal, pair * 1, pair.exp(), None, None, epsilon=0.1),
    "batch_norm_in_training": lambda pixels, pair: F.batch_norm(
        pixels, pair * 1, pair.exp(), pair, -pair, True, data_format="NHWC"
    ),
    "layer_norm": lambda cube: [
        _C_ops.layer_norm(cube, scale, None, 1e-3, 1)[0] for scale in (None, cube[0].flatten())
    ],
    "group_norm": lambda signal, pair: [
        F.group_norm(signal, 1, 0.1, pair, -pair, "NCL"),
        F.group_norm(signal, 2, data_format="NCL"),
    ],
    "instance_norm": lambda signal, pair: [F.instance_norm(signal, weight=pair, bias=-pair), F.instance_norm(signal)],
    "pool1d": lambda signal: [
        F.max_pool1d(signal, 3, 2, "SAME"),
        F.avg_pool1d(signal, 3, 2, 1),
        F.adaptive_avg_pool1d(signal, 4),
    ],
    "pool2d": lambda image: [F.avg_pool2d(image, 3, 2, "SAME"), F.avg_pool2d(image, 3, 1, "SAME", exclusive=False)],
    "pool3d": lambda volume: [
        F.max_pool3d(volume, 2, ceil_mode=True),
        F.avg_pool3d(volume, 3, 2, 1),
        F.adaptive_avg_pool3d(volume, 2),
    ],
    "pool2d_ceil": lambda image: [F.avg_pool2d(image, 3, 3, 0, True), F.max_pool2d(image, 2, 2, 0, True, True)],
    "pool2d_uneven": lambda image: [
        F.max_pool2d(image, 3, 2, [1, 0, 0, 1]),
        F.avg_pool2d(image, 2, divisor_override=3),
    ],
    "pool3d_channels_last": lambda volume: F.avg_pool3d(volume, 2, 1, data_format="NDHWC"),
    "adaptive_pool_wider": lambda pixels: [
        F.adaptive_avg_pool2d(pixels, [5, 1], "NHWC"),
        F.adaptive_max_pool2d(pixels, 5),
    ],
    "fractional_max_pool_with_kernel": lambda image: F.fractional_max_pool2d(image, 3, 2, 0.4, True),
    "nearest_interp_aligned": lambda image: _C_ops.nearest_interp(
        image, None, None, None, "NCHW", -1, 4, 3, [], "nearest", True, 1
    ),
    "interp_by_tensor_scale": lambda image: F.interpolate(image, scale_factor=paddle.full([1], 0.5), mode="bilinear"),
    "area_interp": lambda image: F.interpolate(image, [3, 2], mode="area"),
    "local_response_norm": lambda tiles: F.local_response_norm(tiles, 3),
    "unpool_to_size": lambda tiles: F.max_unpool2d(*F.max_pool2d(tiles, 2, return_mask=True), 2, output_size=[3, 5]),
    "global_pool": lambda image: _C_ops.pool2d(
        image, [2, 2], [1, 1], [0, 0], False, True, "NCHW", "max", True, False, "EXPLICIT"
    ),
    "lp_pool2d": lambda image: [F.lp_pool2d(image, order, 2) for order in (2, 3, math.inf)],
    "pools_of_an_empty_axis": lambda image: [F.lp_pool2d(image[:, :, :0], 2, 2), F.max_pool2d(image[:, :, :0], 2)],
    "lp_pool2d_padded": lambda image: [F.lp_pool2d(image, 2, 3, 2, 1), F.lp_pool2d(image, 2, 2, ceil_mode=True)],
    "max_pool3d_with_index": lambda volume: [
        F.max_pool3d(volume, 2, 1, return_mask=True),
        F.adaptive_max_pool3d(volume, 2, True),
    ],
    "fractional_max_pool3d": lambda volume: F.fractional_max_pool3d(volume, 2, random_u=0.6, return_mask=True),
    "unpool": lambda tiles: F.max_unpool2d(*F.max_pool2d(tiles, 2, return_mask=True), 2),
    "unpool3d": lambda tiles: F.max_unpool3d(*F.max_pool3d(tiles.unsqueeze(1), 2, return_mask=True), 2),
    "linear_interp": lambda signal: [
        F.interpolate(signal, [7], mode="linear", align_mode=mode, data_format="NCW") for mode in (0, 1)
    ],
    "trilinear_interp": lambda volume: F.interpolate(volume, None, [1.5, 0.5, 2], "trilinear", data_format="NCDHW"),
    "nearest_interp": lambda pixels: F.interpolate(pixels, [size(pixels, 2), 3], data_format="NHWC"),
    "bicubic_interp": lambda image: F.interpolate(
        image, paddle.shape(image)[:2] + 2, mode="bicubic", align_corners=True
    ),
    "grid_sample": lambda image, pixels: [
        F.grid_sample(image, pixels, "bilinear", outside, False) for outside in ("zeros", "border", "reflection")
    ],
    "grid_sample_nearest": lambda image, pixels: F.grid_sample(image, pixels, "nearest"),
    "affine_grid": lambda theta: [F.affine_grid(theta, [size(theta, 0), 1, 2, 3], flag) for flag in (True, False)],
    "cross_entropy": lambda x, labels: [
        F.cross_entropy(x, labels, ignore_index=1, reduction="none"),
        F.cross_entropy(x, labels),
    ],
    "cross_entropy_soft": lambda x, y: F.softmax_with_cross_entropy(x, F.softmax(y), True, return_softmax=True),
    "cross_entropy_of_chances": lambda x, labels: F.cross_entropy(F.softmax(x), labels, use_softmax=False),
    "nll_loss": lambda scores, labels: [
        F.nll_loss(scores, labels, scores[0], 0, how) for how in ("mean", "sum", "none")
    ],
    "nll_loss_all_ignored": lambda scores, labels: F.nll_loss(scores, labels * 0, ignore_index=0),
    "bce_loss": lambda x, y: F.binary_cross_entropy(x.clip(0, 1), F.sigmoid(y), reduction="none"),
    "bce_with_logits": lambda x, ids: _C_ops.sigmoid_cross_entropy_with_logits(
        x, ids.astype("float32"), None, False, 2
    ),
    "huber_loss": lambda x, y: [F.smooth_l1_loss(x, y, "none", 0.7), _C_ops.huber_loss(x, y, 1.5)],
}


def to_coo(x, sparse_dims=2):
    return _C_ops.sparse_to_sparse_coo(x * (x.abs() < 0.9).astype(x.dtype), sparse_dims)


def to_csr(x):
    return to_coo(x).to_dense().to_sparse_csr()


def at_places(places, values):
    return _C_ops.sparse_sparse_coo_tensor(values, places.unsqueeze(0), [3])


def on_sparse(convert, function):
    def case(x):
        result = function(convert(x))
        return result.values(), result.to_dense()

    return case


SPARSE_UNARY = [
    "abs",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "expm1",
    "log1p",
    "sin",
    "sinh",
    "sqrt",
    "square",
    "tan",
    "tanh",
]
IN_BOTH_LAYOUTS = {
    **{name: getattr(sparse, name) for name in SPARSE_UNARY},
    "isnan": lambda x: sparse.isnan(sparse.sqrt(x)),
    "relu": sparse.nn.functional.relu,
    "relu6": lambda x: sparse.nn.functional.relu6(_C_ops.sparse_scale(x, 9.0, 0.0, True)),
    "leaky_relu": partial(sparse.nn.functional.leaky_relu, negative_slope=0.3),
    "pow": partial(sparse.pow, factor=3),
    "scale": lambda x: _C_ops.sparse_scale(x, 2.0, 1.0, False),
    "divide_scalar": lambda x: _C_ops.sparse_divide_scalar(x, 4.0),
    "cast": partial(sparse.cast, value_dtype="float64"),
}


def with_csr(convert, function, twin, renamed):
    """Paddle 3.3.1 saves no CSR op: it crashes as it traces a conversion, and takes a CSR input for a dense one."""
    return by_data(through_twin(on_sparse(convert, function), on_sparse(to_coo, twin), renamed))


AFTER_CONVERSION = {"values_coo": "values_csr", "coo_to_dense": "csr_to_dense"}
BEFORE_CONVERSION = {"dense_to_coo": "dense_to_csr"}


SPARSE = {
    **{f"{name}_coo": by_data(on_sparse(to_coo, function)) for name, function in IN_BOTH_LAYOUTS.items()},
    **{f"{name}_csr": with_csr(to_csr, op, op, {"coo": "csr"}) for name, op in IN_BOTH_LAYOUTS.items()},
    "coo_to_csr": with_csr(
        to_coo, lambda x: x.to_sparse_csr(), sparse.coalesce, {"coalesce": "coo_to_csr"} | AFTER_CONVERSION
    ),
    "csr_to_coo": with_csr(
        to_csr, lambda x: x.to_sparse_coo(2), sparse.coalesce, {"coalesce": "csr_to_coo"} | BEFORE_CONVERSION
    ),
    "cast_indices": by_data(lambda x: sparse.abs(sparse.cast(to_coo(x), "int32", "float32")).indices()),
    "given_indices": lambda picks: at_places(picks.astype("int32"), picks.astype("float32")).indices(),
    "coalesce": by_data(lambda picks: sparse.coalesce(at_places(picks, picks * 0.5 + 1)).values()),
    "add_coo": lambda x, y: [function(to_coo(x), to_coo(y)).to_dense() for function in (sparse.add, sparse.subtract)],
    "add_bias": lambda pixels, pair: sparse.add(to_coo(pixels, 3), pair).to_dense(),
}

FUNCTIONS = ELEMENTWISE | CREATION | SHAPING | INDEXING | REDUCTIONS | LINALG | LAYERS | SPARSE
