"""Each engine's shapes against onnxruntime's runs: `python benchmarks/accuracy.py`.

A value is resolved if its dims are formulas of the inputs' symbols that hold in every run, and wrong if one fails.
"""

import contextlib
import logging
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import onnx_ir
import onnx_shape_inference
import onnxruntime
import sympy
from inference_models import saved_models
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference

import symshape

SIZES = ([1, 4, 8, 12], [3, 12, 20, 16], [2, 36, 28, 44])


def annotated(model):
    tensors = {value.name: value.type.tensor_type for value in (*model.graph.value_info, *model.graph.output)}
    return {
        name: [dim.dim_param or (dim.dim_value if dim.HasField("dim_value") else None) for dim in tensor.shape.dim]
        for name, tensor in tensors.items()
        if tensor.HasField("shape")
    }


ENGINES = {
    "symshape": lambda path: {name: v["shape"] for name, v in symshape.infer(path).to_dict()["values"].items()},
    "onnxruntime": lambda path: annotated(SymbolicShapeInference.infer_shapes(onnx.load(path), auto_merge=True)),
    "onnx-shape-inference": lambda path: annotated(
        onnx_ir.to_proto(onnx_shape_inference.infer_symbolic_shapes(onnx_ir.load(path)))
    ),
    "onnx (C++)": lambda path: annotated(onnx.shape_inference.infer_shapes(onnx.load(path), data_prop=True)),
}


def runs_of(path):
    """Yield the symbols' sizes, and the shape of each value that is no constant."""
    model = onnx.load(path)
    names = [name for node in model.graph.node if node.op_type != "Constant" for name in node.output if name]
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    symbols = dict.fromkeys(size for given in session.get_inputs() for size in given.shape if isinstance(size, str))
    for numbers in SIZES:
        sizes = dict(zip(symbols, numbers, strict=False))
        feeds = {
            given.name: np.ones([sizes.get(size, size) for size in given.shape], "i8" if "int" in given.type else "f4")
            for given in session.get_inputs()
        }
        yield sizes, {name: array.shape for name, array in zip(names, session.run(names, feeds), strict=True)}


def number_for(dim, sizes):
    with contextlib.suppress(TypeError, sympy.SympifyError):
        return int(sympy.sympify(str(dim), {name: sympy.Integer(size) for name, size in sizes.items()}))
    return None


def verdict(name, shapes, runs):
    if shapes.get(name) is None:
        return "open"
    pairs = [([number_for(dim, sizes) for dim in shapes[name]], seen[name]) for sizes, seen in runs]
    for said, seen in pairs:
        if len(said) != len(seen) or any(ours not in (None, theirs) for ours, theirs in zip(said, seen, strict=True)):
            return "wrong"
    return "open" if any(None in said for said, _ in pairs) else "resolved"


def main():
    logging.disable(logging.CRITICAL)
    onnxruntime.set_default_logger_severity(4)
    print(f"{'resolved (wrong)':24}{'values':>8}" + "".join(f"{name:>22}" for name in ENGINES))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):  # a peer leaves files where it gives up
        for path in saved_models(Path(folder)):
            runs = list(runs_of(path))
            cells = []
            for engine in ENGINES.values():
                shapes = {}
                with contextlib.suppress(Exception):
                    shapes = engine(path)
                counts = Counter(verdict(name, shapes, runs) for name in runs[0][1])
                cells.append(f"{counts['resolved']} ({counts['wrong']})")
            print(f"{path.stem:24}{len(runs[0][1]):8}" + "".join(f"{cell:>22}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
