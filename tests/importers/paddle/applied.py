"""The cases of ops that serve one kind of model: detection, quantisation, attention and decoding."""

import paddle
from paddle import _C_ops, _legacy_C_ops
from paddle.nn import functional as F
from paddle.vision import ops as vision

from tests.importers.paddle.functions import size, weight, whole
from tests.importers.paddle.recipes import by_data, eagerly, legacy, on_gpu, through_twin

FLAGS = (False, True)


def corners(x):
    """Return boxes that often overlap."""
    low = x[..., :2].abs() * 2
    return paddle.concat([low, low + x[..., 2:].abs() * 4 + 1], -1)


def shares(regions, image):
    """Return how many of the regions each image has."""
    images = size(image, 0)
    return ((paddle.arange(images) == 0).astype("int64") * (size(regions, 0) - images * 2) + 2).astype("int32")


def maps(image, channels):
    return (F.conv2d(image, weight(channels, 2, 1, 1)) + weight(channels, 1, 1)) * 1.5


def extents(image, dtype):
    return (image[:, :, 0, 0].abs() * 5 + 9).astype(dtype)


def proposals(image, before, after, overlap, least, eta, pixel_offset):
    anchors = corners(maps(image, 8)[0].transpose([1, 2, 0]).reshape([0, 0, 2, 4]))
    operands = (maps(image, 2), maps(image.cos(), 8), extents(image, "float32"), anchors, anchors * 0.05)
    return _C_ops.generate_proposals(*operands, before, after, overlap, least, eta, pixel_offset)


DETECTION = {
    "multiclass_nms3": by_data(
        lambda boxes, classes: [
            _C_ops.multiclass_nms3(corners(boxes), classes, None, *attributes)
            for attributes in (
                (0.0, 4, 5, 0.2, True, 1.0, -1),
                (-1.0, -1, -1, 0.6, False, 0.7, 1),
                (9.0, 3, 3, 0.5, True, 1.0, 0),
            )
        ]
    ),
    "multiclass_nms3_of_regions": by_data(
        lambda regions, image: _C_ops.multiclass_nms3(
            corners(regions.unsqueeze(1) + weight(4, 1)),
            regions,
            shares(regions, image),
            -0.5,
            4,
            5,
            0.3,
            False,
            1.0,
            3,
        )
    ),
    "matrix_nms": by_data(
        lambda boxes, classes: [
            _C_ops.matrix_nms(corners(boxes), classes, *attributes)
            for attributes in ((0.0, 4, 5, 0.2, False, 2.0, -1, True), (0.1, -1, -1, 0.1, True, 1.5, 0, False))
        ]
    ),
    "generate_proposals": by_data(
        lambda image: [
            proposals(image, 20, 6, 0.5, 2.0, 1.0, False),
            proposals(image, 0, 0, 0.7, 0.1, 0.9, True),
            proposals(image, 0, 2, 0.0, 7.0, 1.0, True),
            proposals(image, 9, 3, 0.5, 99.0, 1.0, False),
        ]
    ),
    "distribute_fpn_proposals": by_data(
        lambda regions, image: [
            vision.distribute_fpn_proposals(corners(regions), 2, 5, 4, 4, flag, shares(regions, image))
            for flag in FLAGS
        ]
    ),
    "roi_align": lambda image, regions: [
        vision.roi_align(image, corners(regions), shares(regions, image), (2, 3), 0.8, samples, aligned)
        for samples, aligned in ((-1, True), (2, False))
    ],
    "roi_pool": lambda image, regions: vision.roi_pool(image, corners(regions), shares(regions, image), (2, 3), 0.8),
    "psroi_pool": lambda image, regions: vision.psroi_pool(maps(image, 8), corners(regions), shares(regions, image), 2),
    "deformable_conv": lambda image: [
        vision.deform_conv2d(image, maps(image, 18), weight(3, 2, 3, 3), padding=1),
        vision.deform_conv2d(
            image,
            maps(image, 12)[:, :, ::2],
            weight(2, 1, 1, 3),
            None,
            (2, 1),
            (0, 2),
            (1, 2),
            2,
            2,
            maps(image, 6)[:, :, ::2],
        ),
    ],
    "box_coder": lambda regions, scores, boxes: [
        vision.box_coder(corners(regions), regions.exp(), corners(scores), box_normalized=False),
        vision.box_coder(corners(regions), [0.1, 0.1, 0.2, 0.2], corners(scores)),
        vision.box_coder(corners(regions), regions.cos(), boxes, "decode_center_size", False),
        vision.box_coder(corners(scores), [0.1, 0.1, 0.2, 0.2], boxes, "decode_center_size", axis=1),
        vision.box_coder(corners(scores), scores.cos(), boxes, "decode_center_size", axis=1),
    ],
    "prior_box": lambda image, heads: [
        vision.prior_box(heads, image, [2.0, 3.0], [4.0, 5.0], [2.0, 0.5, 3.0], flip=True, clip=True),
        vision.prior_box(
            heads, image, [2.0], [4.0], [2.0], steps=[2.0, 3.0], offset=0.2, min_max_aspect_ratios_order=True
        ),
        vision.prior_box(heads, image, [2.0]),
    ],
    "yolo_box": lambda image: [
        vision.yolo_box(maps(image[..., :2, :3], 14), extents(image, "int32"), [3, 5, 9, 4], 2, 0.4, 4),
        vision.yolo_box(
            maps(image[..., :3, :2], 14), extents(image, "int32"), [3, 5, 9, 4], 1, 0.3, 2, False, None, 1.2, True, 0.4
        ),
    ],
    "yolo_loss": lambda image, boxes, ids: _C_ops.yolo_loss(
        maps(image[..., :3, :3], 16),
        F.sigmoid(boxes),
        ids.astype("int32"),
        None,
        [3, 5, 9, 4],
        [0, 1],
        3,
        0.7,
        8,
        True,
        1.0,
    ),
    "bipartite_match": lambda x: _C_ops.bipartite_match(x.abs(), "bipartite", 0.5),
}


def linear_quantizer(function, x, scale, axis, rounding=0, observes=False):
    return function(x, scale, scale * 0, one(1.0), one(1.0), axis, 8, -128, 127, rounding, True, observes)[0]


def one(value):
    return paddle.full([1], value)


QUANTIZATION = {
    "quantize_linear": lambda x, row: [
        linear_quantizer(_C_ops.quantize_linear, x, one(1.5), -1),
        linear_quantizer(_C_ops.quantize_linear, x, row.abs(), 1, 1),
        linear_quantizer(_C_ops.quantize_linear, x, one(1.5), -1, observes=True),
    ],
    # On a CPU this op quantises, so the results are those of the ops that it succeeds.
    "dequantize_linear": through_twin(
        lambda x, row: [
            _C_ops.fake_dequantize_max_abs(x, one(1.5), 127.0),
            _C_ops.fake_channel_wise_dequantize_max_abs(x, [row], [8], 1, 1),
        ],
        lambda x, row: [linear_quantizer(_C_ops.dequantize_linear, x, *given) for given in ((one(1.5), -1), (row, 1))],
        {},
    ),
    "dequantize_abs_max": lambda x: [
        _C_ops.dequantize_abs_max(whole(x, "int8"), one(1.5), 127.0),
        _C_ops.fake_dequantize_max_abs(x, one(1.5), 7.0),
    ],
    "dequantize_log": lambda x: _C_ops.dequantize_log(whole(x, "int8"), weight(128)),
    "dequantize_channels": lambda x, row, column: [
        _C_ops.fake_channel_wise_dequantize_max_abs(x, [column[:, 0]], [8], 0, 1),
        _C_ops.fake_channel_wise_dequantize_max_abs(x, [row, one(1.5)], [8, 4], 1, 1),
    ],
    "quantize_abs_max": lambda x: [
        function(x, 4, rounding)
        for function in (_C_ops.fake_quantize_abs_max, _C_ops.fake_quantize_dequantize_abs_max)
        for rounding in (0, 1)
    ],
    "quantize_channels": lambda cube: _C_ops.fake_channel_wise_quantize_dequantize_abs_max(cube, 4, 0, 1),
    "quantize_channels_only": eagerly(lambda cube: _C_ops.fake_channel_wise_quantize_abs_max(cube, 8, 1, 0, False)),
    "quantize_moving_average": lambda x: [
        function(x, one(1.5), one(1.0), one(1.0), 0.9, 4, True, rounding)[0]
        for function in (
            _C_ops.fake_quantize_moving_average_abs_max,
            _C_ops.fake_quantize_dequantize_moving_average_abs_max,
        )
        for rounding in (0, 1)
    ],
    "quantize_range": lambda x: _C_ops.fake_quantize_range_abs_max(x, one(1.5), None, 10, 8, True, 1)[0],
    "observe_scale": lambda x: _C_ops.moving_average_abs_max_scale(x, one(1.0), one(1.0), 0.9, True)[0],
}


def attended(query, key, value, causal):
    query, key, value = (x.transpose([0, 2, 1, 3]) for x in (query, key, value))
    scores = query @ key.mT / 2
    rows, columns = scores.shape[2:]
    hidden = paddle.full([rows, columns], -1e9).triu(columns - rows + 1) * causal
    return (F.softmax(scores + hidden) @ value).transpose([0, 2, 1, 3])


def old_op(kind, inputs, outputs, **attributes):
    """Append an op to a program of Paddle 2, and return its first result. Paddle 3 has no function for it."""
    helper = paddle.base.layer_helper.LayerHelper(kind)
    results = {name: helper.create_variable_for_type_inference("float32") for name in outputs}
    helper.append_op(type=kind, inputs=inputs, outputs=results, attrs=attributes)
    return results[outputs[0]]


def in_old_ir(twin, function):
    return legacy(twin)._replace(eager=function)


def flash_attention(causal):
    return through_twin(
        lambda heads: attended(heads[:, 1:], heads[:, :, :1], heads[:, :, 1:], causal),
        lambda heads: paddle.lerp(heads[:, 1:], heads[:, :, :1], heads[:, :, 1:]),
        {"lerp": "flash_attn"},
        dropout=0.0,
        causal=causal,
    )


LAYERS = {
    "flash_attn": flash_attention(causal=False),
    "flash_attn_causal": flash_attention(causal=True),
    "rms_norm": through_twin(
        lambda scores: scores * (scores.square().mean(1, keepdim=True) + 1e-3).rsqrt() * weight(4),
        lambda scores: scores * weight(4),
        {"multiply": "rms_norm"},
        normalized_shape=[4],
        epsilon=1e-3,
    ),
    "lrn": in_old_ir(
        lambda tiles: old_op(
            "lrn", {"X": tiles}, ["Out", "MidOut"], n=3, k=2.0, alpha=0.5, beta=0.7, data_format="NCHW"
        ),
        lambda tiles: _legacy_C_ops.lrn(tiles, "n", 3, "k", 2.0, "alpha", 0.5, "beta", 0.7, "data_format", "NCHW")[0],
    ),
    "partial_sum": in_old_ir(
        lambda scores: old_op("partial_sum", {"X": [scores, scores * 3]}, ["Out"], start_index=1, length=2),
        lambda scores: _legacy_C_ops.partial_sum([scores, scores * 3], "start_index", 1, "length", 2),
    ),
    "matmul_with_flatten": lambda tiles: _C_ops.matmul_with_flatten(tiles, weight(2, 4, 3, 2), 2, 2),
    "fused_softmax_mask": lambda image: _C_ops.fused_softmax_mask(image, image[:, :1].cos()),
    "fused_causal_softmax": on_gpu(
        lambda square: _C_ops.fused_softmax_mask_upper_triangle(square.unsqueeze(1)),
        lambda square: F.softmax(square + paddle.full_like(square, -1e9).triu(1)).unsqueeze(1),
    ),
    "interp_antialias": lambda image: [
        F.interpolate(image, size=[3, 4], mode=mode, antialias=True) for mode in ("bilinear", "bicubic")
    ],
    "shuffle_channel": lambda tiles: _C_ops.shuffle_channel(tiles, 2),
    "temporal_shift": lambda tiles: [
        F.temporal_shift(paddle.concat([tiles, tiles.cos(), tiles.sin()]), 3, 0.3, data_format=layout)
        for layout in ("NCHW", "NHWC")
    ],
    "spectral_norm": lambda cube: _C_ops.spectral_norm(cube, cube[0, :, 0], cube[:, 0].flatten(), 1, 2, 1e-6),
    "gru_unit": lambda scores: _C_ops.gru_unit(scores.tile([1, 3]), scores, weight(4, 12), weight(1, 12), 2, 1, False),
    "kldiv_loss": lambda x, y: [_C_ops.kldiv_loss(x, y, "none", flag) for flag in FLAGS],
    "log_loss": lambda column: F.log_loss(F.sigmoid(column), column.cos(), 1e-2),
    "label_smooth": lambda x, row: [F.label_smooth(x), F.label_smooth(x, row.unsqueeze(0), 0.3)],
    "identity_loss": lambda x: [_C_ops.identity_loss(x, reduction) for reduction in range(3)],
    "class_center_sample": by_data(lambda labels: F.class_center_sample(labels, 9, 4, False)),
    "check_numerics": lambda x: _C_ops.check_numerics(x, "", "", 3, -1, ""),
    "accuracy": lambda x, ids, labels: _C_ops.accuracy(x[:, :2], ids[:, :2], labels.unsqueeze(1)),
    "hsigmoid_loss": lambda x, labels, matrix: F.hsigmoid_loss(x, labels, 3, matrix.T[:2]),
}


def lengths(x, axis=1):
    return paddle.full([size(x, 0)], size(x, axis), "int64")


DECODING = {
    "gather_tree": lambda ids: F.gather_tree(ids.unsqueeze(-1) + paddle.arange(3), ids.unsqueeze(-1).tile([1, 1, 3])),
    "viterbi_decode": by_data(lambda boxes: paddle.text.viterbi_decode(boxes, weight(4, 4), lengths(boxes) - 1)),
    "crf_decoding": lambda boxes: _C_ops.crf_decoding(boxes, weight(6, 4), None, lengths(boxes)),
    "ctc_align": lambda ids: _C_ops.ctc_align(ids, lengths(ids).unsqueeze(1) - 1, 0, True, -1),
    "edit_distance": lambda ids: _C_ops.edit_distance(ids, ids[:, 1:], lengths(ids), lengths(ids) - 1, True),
    "warpctc": lambda boxes, ids: _C_ops.warpctc(
        boxes.transpose([1, 0, 2]), ids[:, :2].astype("int32") + 1, lengths(boxes), lengths(ids[:, :2]), 0, False
    ),
    "warprnnt": lambda tiles, ids: _C_ops.warprnnt(
        tiles,
        ids[:, :1].astype("int32") + 1,
        lengths(tiles).astype("int32"),
        lengths(ids[:, :1]).astype("int32"),
        0,
        0.0,
    ),
}

APPLIED = DETECTION | QUANTIZATION | LAYERS | DECODING
