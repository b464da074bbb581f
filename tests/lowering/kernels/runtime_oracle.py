"""onnxruntime as an oracle for single kernels."""

import numpy as np
import onnxruntime
from onnx import helper


def normal(*shape, seed=0, dtype=np.float32):
    """Read-only, so that a kernel which writes to its arguments fails."""
    array = np.asarray(np.random.default_rng([seed, *shape]).standard_normal(shape), dtype)
    array.flags.writeable = False
    return array


def run_op(op, *operands, outputs=1, opset=22, **attributes):
    """The results of one ONNX node: an array, or a list if there are several. None is an absent operand."""
    names = ["" if operand is None else f"in{index}" for index, operand in enumerate(operands)]
    feeds = {name: operand for name, operand in zip(names, operands, strict=True) if name}
    results = [f"out{index}" for index in range(outputs)]
    graph = helper.make_graph(
        [helper.make_node(op, names, results, **attributes)],
        op,
        [helper.make_tensor_value_info(n, helper.np_dtype_to_tensor_dtype(a.dtype), a.shape) for n, a in feeds.items()],
        [helper.make_empty_tensor_value_info(name) for name in results],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    values = onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)
    return values[0] if outputs == 1 else values


def window_attributes(**keywords):
    """A window kernel's keywords under ONNX's names."""
    names = {
        "kernel": "kernel_shape",
        "stride": "strides",
        "padding": "pads",
        "dilation": "dilations",
        "groups": "group",
        "output_size": "output_shape",
        "count_padding": "count_include_pad",
        "column_major": "storage_order",
    }
    if isinstance(keywords.get("padding"), str):
        keywords["auto_pad"] = keywords.pop("padding").upper()
    return {names.get(name, name): value for name, value in keywords.items()}


def assert_close(actual, expected, tolerance=1e-4):
    """Compare values, shapes and dtypes, of one array or of several."""
    if isinstance(actual, tuple):
        for ours, theirs in zip(actual, expected, strict=True):
            assert_close(ours, theirs, tolerance)
        return
    assert isinstance(actual, np.ndarray)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(actual.astype(np.float64), expected.astype(np.float64), rtol=tolerance, atol=tolerance)
