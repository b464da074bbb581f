"""The cases of numerical ops: special functions, transforms, solvers, statistics, searches and random numbers."""

import paddle
from paddle import _C_ops, fft, linalg, signal
from paddle.nn import functional as F

from tests.importers.paddle.functions import each, odd, size, weight, whole
from tests.importers.paddle.recipes import by_data, eagerly, random

CPU = paddle.CPUPlace()
NORMS = ("backward", "forward", "ortho")
FLAGS = (False, True)


def joined(x):
    return paddle.complex(x, x.cos())


def definite(square):
    return square @ square.mT + paddle.eye(size(square, 1))


def with_nans(x):
    return x.clip(min=-0.5).log1p() + (x + 0.5).sqrt()


def unsigned(parts):
    """A decomposition's vectors are known only up to their signs."""
    return [part.abs() for part in parts]


SPECIAL = {
    "gamma": lambda x: [function(x * 3) for function in (paddle.lgamma, paddle.gammaln, paddle.digamma)],
    "i0": lambda x: paddle.i0(x * 9),
    "bessel": lambda x: [paddle.i0e(x), paddle.i1(x), paddle.i1e(x)],
    "exp_of_integers_reshaped": eagerly(lambda ids: ids.exp().reshape([-1])),
    "rint": lambda x: _C_ops.rint(x * 3),
    "polygamma": lambda x: [paddle.polygamma(x.abs() * 3, order) for order in (1, 2, 5)],
    "erfinv": lambda x: paddle.erfinv(x.tanh()),
    "gammaincc": lambda x, y: _C_ops.gammaincc(x.abs(), y.abs()),
    "copysign": lambda x, row: [paddle.copysign(x, row.round()), paddle.copysign(whole(x), whole(row))],
    "nextafter": lambda x, row: (paddle.nextafter(x, row) - x) * 1e7,
    "trunc_divide": lambda x, row: [_C_ops.trunc_divide(x * 5, row), _C_ops.trunc_divide(whole(x) * 3, odd(row))],
}

SIGNAL = {
    "complex_parts": lambda x, row: [
        function(paddle.complex(x, row))
        for function in (paddle.real, paddle.imag, paddle.conj, paddle.angle, paddle.abs)
    ],
    "real_parts": lambda x: [paddle.angle(x), paddle.conj(x), paddle.conj(whole(x))],
    "as_complex": lambda pixels: [paddle.as_complex(pixels), paddle.as_real(joined(pixels))],
    "fft_c2c": lambda cube: [f(joined(cube), axes=(0, 2), norm=norm) for f in (fft.fftn, fft.ifftn) for norm in NORMS],
    "fft_r2c": lambda cube: [
        *(function(cube, axes=(2, 1), norm=norm) for function in (fft.rfftn, fft.ihfftn) for norm in NORMS),
        fft.fft(cube, axis=1),
        fft.ifft2(cube),
    ],
    "fft_c2r": lambda cube: [
        *(function(joined(cube), axes=(2, 1), norm=norm) for function in (fft.irfftn, fft.hfftn) for norm in NORMS),
        _C_ops.fft_c2r(joined(cube), [1], "backward", False, 5),
    ],
    "frame": lambda x, row: [
        signal.frame(x, 3, 2),
        signal.frame(x.T, 4, 1, 0),
        *(signal.frame(row, 2, 3, a) for a in (0, -1)),
    ],
    "overlap_add": lambda cube, matrix: [signal.overlap_add(x, 2, axis) for x in (cube, matrix) for axis in (0, -1)],
    "stft": lambda tiles: [_C_ops.stft(tiles.flatten(1), weight(6), 6, 4, flag, True) for flag in FLAGS],
}

SOLVERS = {
    "baddbmm": lambda cube, square: paddle.baddbmm(cube, square, cube, beta=0.5, alpha=2.0),
    "cross": lambda theta: [paddle.cross(theta, theta.cos()), paddle.cross(theta.mT, theta.mT.sin(), 1)],
    "multi_dot": lambda x, matrix, row: [linalg.multi_dot([x, matrix, matrix.T]), linalg.multi_dot([row, x.T, x, row])],
    "cholesky": lambda square: [linalg.cholesky(definite(square), upper) for upper in FLAGS],
    "cholesky_solve": lambda cube, square: [linalg.cholesky_solve(cube, definite(square), upper) for upper in FLAGS],
    "inverse": lambda square: linalg.inv(definite(square)),
    "solve": lambda square, cube: [linalg.solve(definite(square), b) for b in (cube, cube[0], cube[0, :, 0])],
    "triangular_solve": lambda square, cube: [
        linalg.triangular_solve(definite(square) + square, cube, *flags)
        for flags in ((True, False, False), (False, True, False), (True, True, True))
    ],
    "matrix_power": lambda pair: [linalg.matrix_power(pair + weight(3, 2, 2) * 3, power) for power in (0, 1, 5, -2)],
    "slogdet": lambda square: [_C_ops.slogdet(square).abs(), _C_ops.slogdet(square[0])],
    "after_slogdet": lambda square: [  # whose saved rank is too high
        paddle.diag(paddle.linalg.slogdet(square[0])),
        paddle.diag_embed(paddle.linalg.slogdet(square)),
        paddle.trace(paddle.linalg.slogdet(square)),
    ],
    "after_a_squeeze_that_keeps_its_axis": lambda x: paddle.diagonal(x.tile([3, 1, 2]).squeeze(-1), 0, -2, -1),
    "slogdet_v2": lambda square: [_C_ops.slogdet_v2(square), _C_ops.slogdet_v2(square[0])],
    "eigh": lambda square: [unsigned(linalg.eigh(square, side)) for side in "LU"],
    "eigvalsh": lambda square: linalg.eigvalsh(square, "U"),
    "eig": lambda square: [linalg.eig(square), linalg.eigvals(square.astype("float64"))],
    "qr": lambda tall: [unsigned([*linalg.qr(tall), *linalg.qr(tall.mT, "complete"), linalg.qr(tall, "r")])],
    "svd": lambda tall: [unsigned(linalg.svd(tall)), linalg.svd(tall, True)[0] * 0, linalg.svdvals(tall)],
    "matrix_rank": lambda tall, square: [
        linalg.matrix_rank(tall @ tall.mT),
        linalg.matrix_rank(tall, 2.0),
        linalg.matrix_rank(square, 1.0, hermitian=True),
    ],
    "matrix_rank_tol": lambda tall, column: linalg.matrix_rank(tall, column[:, 0].abs() + 2),
    "lu": lambda tall: [linalg.lu(tall, get_infos=True), linalg.lu_unpack(*linalg.lu(tall.mT))],
    "lu_solve": lambda square, cube: _C_ops.lu_solve(cube, *linalg.lu(square), "N"),
    "lstsq": lambda tall: [_C_ops.lstsq(a, a.cos(), 1e-6, "gelsd")[0] for a in (tall[0], paddle.stack([tall[0]] * 2))],
}

STATISTICS = {
    "var": lambda cube: [
        _C_ops.var(cube, [0, 2], True, True, 1.0),
        _C_ops.var(cube, [], False, False, 0.0),
        _C_ops.std(cube, [-1], False, True, 2.0),
    ],
    "variance": lambda cube: _C_ops.variance(cube, [1], False),
    "nansum": lambda x: [
        _C_ops.nansum(with_nans(x), [1], None, True),
        _C_ops.nansum(whole(x, "int32"), [], None, False),
    ],
    "nanmedian": lambda cube: [
        paddle.nanmedian(with_nans(cube)),
        paddle.nanmedian(with_nans(cube), [0, 2], keepdim=True),
        paddle.nanmedian(with_nans(cube), 1, mode="min")[0],
    ],
    "mode": lambda ids: [paddle.mode(ids), paddle.mode(ids, 0, keepdim=True)],
    "cummax": lambda x, ids: [
        paddle.cummax(with_nans(x), 1),
        paddle.cummax(ids, 1, "int32"),
        paddle.cummin(ids),
        paddle.cummin(x, 0),
    ],
    "whole_norms": lambda x: [_C_ops.l1_norm(x), _C_ops.squared_l2_norm(x), _C_ops.clip_by_norm(x, 2.0)],
    "norm": lambda cube: _C_ops.norm(cube, 1, 1e-3, False)[0],
    "renorm": lambda cube: [paddle.renorm(cube, 2, 1, 2.5), paddle.renorm(cube, 1.5, -1, 3.0)],
    "reduce_as": lambda x, row, column: [paddle.reduce_as(x, target) for target in (row, column)],
    "of_saved_scalar": lambda x: [  # Paddle saves the squeezed total as a scalar
        function(paddle.concat([x.sum(0), weight(2)]).squeeze(0), 0)
        for function in (paddle.sum, paddle.argmax, paddle.cumsum, F.softmax)
    ],
    "is_empty": lambda x: each(paddle.is_empty, x, x[:0]),
    "bincount": by_data(lambda picks: [paddle.bincount(picks), paddle.bincount(picks, picks * 0.3, minlength=5)]),
    "histogram": lambda x: [
        paddle.histogram(x, 4),
        paddle.histogram(x, 3, -1, 1, x.abs()),
        paddle.histogram(x, 3, -1, 2, density=True),
        paddle.histogram(x * 0, 3),
    ],
    "searchsorted": lambda x, ids, row: [
        paddle.searchsorted(row.sort(), x),
        *(paddle.searchsorted(ids.sort(), whole(x), flag, flag) for flag in FLAGS),
    ],
    "segment_pool": by_data(
        lambda picks: [
            _C_ops.segment_pool(picks.cumsum().astype("float32").unsqueeze(1).sin() - weight(2), picks.sort() * 2, how)
            for how in ("SUM", "MEAN", "MAX", "MIN")
        ]
    ),
    "unique_consecutive": by_data(
        lambda ids: [
            paddle.unique_consecutive(ids, True, True),
            paddle.unique_consecutive(ids // 2, True, True, 1, "int32"),
        ]
    ),
}

PLACES = {
    "diag_embed": lambda x: [paddle.diag_embed(x), paddle.diag_embed(x, 2, 0, 2), paddle.diag_embed(x, -1, -1, 1)],
    "diagonal_of_transpose": lambda x: x.transpose([1, 0]).diagonal(1),
    "pad_reflect": lambda signal: F.pad(signal, [1, 2], "reflect", data_format="NCL"),
    "fill": lambda x: _C_ops.fill(x * 1, 2.5),
    "fill_diagonal": lambda matrix, square: [
        *(_C_ops.fill_diagonal(matrix, 9.0, offset, wrap) for offset in (0, 1, -1) for wrap in FLAGS),
        _C_ops.fill_diagonal(square[0].unsqueeze(0) * square[0].unsqueeze(1), 9.0, 0, True),
    ],
    "fill_diagonal_tensor": lambda cube: [
        _C_ops.fill_diagonal_tensor(cube, cube.diagonal(offset, 2, 1) * 3, offset, 2, 1) for offset in (0, 1, -2)
    ],
    "index_select_strided": eagerly(lambda cube: _C_ops.index_select_strided(cube, 1, 2)),
    "logspace": lambda x: paddle.logspace(-1, 2, size(x, 1).astype("int32"), 3.0),
    "multiplex": lambda x, y, labels: paddle.multiplex([x, y, x * y], labels.unsqueeze(1).astype("int32")),
    "range_v2": lambda x: _C_ops.range_v2(size(x, 0), size(x, 1), paddle.full([], 2, "int64"), paddle.int64, CPU),
    "repeat_by_tensor": by_data(lambda x, ids: paddle.repeat_interleave(x, ids[0], 1)),
    "reverse": lambda cube: _C_ops.reverse(cube, [0, -1]),
    "shard_index": lambda ids: paddle.shard_index(ids.unsqueeze(-1) * 3, 7, 2, 1, -5),
    "trans_layout": lambda image: _C_ops.trans_layout(image, [0, 2, 3, 1]),
    "triangle_indices": lambda x: [x, paddle.tril_indices(4, 3, -1), paddle.triu_indices(3, 5, 1, "int32")],
    "npu_identity": lambda x: _C_ops.npu_identity(x, -1),
    "nan_checks": lambda x: _C_ops.disable_check_model_nan_inf(_C_ops.enable_check_model_nan_inf(x, 0), 0),
}

DRAWS = {
    "bernoulli": lambda x: paddle.bernoulli(F.sigmoid(x)),
    "binomial": lambda ids, x: _C_ops.binomial(ids.astype("float32"), F.sigmoid(x)),
    "poisson": lambda x: [paddle.poisson(x.abs()), paddle.standard_gamma(x.abs()), _C_ops.dirichlet(x.abs())],
    "drawn_in_place": lambda x: [
        _C_ops.exponential_(x * 1, 2.0),
        _C_ops.gaussian_inplace(x, 1.0, 2.0, 0),
        _C_ops.uniform_inplace(x, -1.0, 2.0, 0, 0, 0, 1.0),
    ],
    "random": lambda ids: _C_ops.random_(ids * 1, 2, 9),
    "gumbel_softmax": lambda x: [F.gumbel_softmax(x, 0.5, hard) for hard in FLAGS],
    "multinomial": lambda x, row: [paddle.multinomial(p.abs(), 3, flag) for p in (x, row) for flag in FLAGS],
    "randperm": lambda x: [x, paddle.randperm(5), paddle.randperm(3, "float32")],
    "shuffle_batch": lambda cube: _C_ops.shuffle_batch(cube, paddle.ones([1], "int64"), 0)[0],
    "truncated_gaussian": lambda x: [x, _C_ops.truncated_gaussian_random([2, 3], 0.0, 1.0, 0, -2.0, 2.0, x.dtype, CPU)],
    "uniform_like_batch": lambda x: _C_ops.uniform_random_batch_size_like(
        x, [2, 1], 1, 1, 0.0, 1.0, 0, 0, 0, 1.0, x.dtype
    ),
}

NUMERICS = SPECIAL | SIGNAL | SOLVERS | STATISTICS | PLACES | {name: random(case) for name, case in DRAWS.items()}
