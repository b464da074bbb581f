"""Exporting a program with PyTorch, as a small archive with its results."""

import io
import itertools
import json
import re
import zipfile

import numpy as np
import sympy
import torch
from torch.utils import _pytree as pytree

from tests.importers.recordings import Recording


class Function(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *inputs):
        return pytree.tree_leaves(self.function(*inputs))


def export(module, inputs):
    """Every size that the program leaves free is dynamic."""
    shapes = torch.export.ShapesCollection()
    for tensor in inputs:
        shapes[tensor] = [torch.export.Dim.AUTO] * tensor.ndim
    return torch.export.export(module, tuple(inputs), dynamic_shapes=shapes.dynamic_shapes(module, tuple(inputs)))


def recording(name, program, runs, *, random=False):
    marks = []
    if any(str(symbol).startswith("u") for symbol in program.range_constraints):
        marks.append("depends_on_data")
    arrays = [(list(map(as_array, inputs)), list(map(as_array, outputs))) for inputs, outputs in runs]
    if random:
        marks.append("random")
        arrays = [(inputs, list(map(np.zeros_like, outputs))) for inputs, outputs in arrays]
    return Recording({f"{name}.pt2": archive_of(program)}, arrays, marks)


def run(function, inputs):
    """The function may change its inputs, so it gets copies."""
    with torch.no_grad():
        return inputs, pytree.tree_leaves(function(*pytree.tree_map_only(torch.Tensor, torch.clone, inputs)))


def as_array(value):
    if isinstance(value, torch.Tensor):
        return value.detach().resolve_conj().contiguous().numpy()
    return np.asarray(value)


def archive_of(program):
    """Save it without what differs between runs or machines: sample inputs, the archive's id, and folders."""
    saved = io.BytesIO()
    torch.export.save(program, saved)
    cleaned = io.BytesIO()
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(cleaned, "w") as target:
        for member in source.namelist():
            data = source.read(member)
            if member.endswith(".json"):
                data = json.dumps(json.loads(data, object_hook=_without_folders), separators=(",", ":"))
            if "sample_inputs" not in member and "/.data/" not in member:
                target.writestr(zipfile.ZipInfo(member), data)
    return cleaned.getvalue()


def _without_folders(entry):
    for key in ("from_node", "torch_fn", "source_fn_stack", "custom"):
        entry.pop(key, None)
    if "stack_trace" in entry:
        entry["stack_trace"] = re.sub(
            r'File "[^"]*?/(?:site-packages/|tests/importers/torch/)', 'File "', entry["stack_trace"]
        )
    return entry


def sweep(program, inputs):
    """Run the bare graph, without its guards, with each symbol in turn at small sizes.

    Return pairs of the inputs' shapes and the outputs', which are None where the graph fails.
    """
    users = [node for node in program.graph.nodes if node.name in program.graph_signature.user_inputs]
    shapes = [list(map(_formula, node.meta["val"].shape)) for node in users]
    sizes = zip(itertools.chain(*shapes), itertools.chain(*(x.shape for x in inputs)), strict=True)
    example = {formula: size for formula, size in sizes if formula.is_Symbol}
    weights = program._graph_module_flat_inputs(tuple(inputs), {})[: -len(inputs)]
    pairs = []
    for symbol, size in itertools.product(example, range(4)):
        sizes = [[int(formula.subs(example | {symbol: size})) for formula in shape] for shape in shapes]
        if min(itertools.chain([0], *sizes)) < 0:
            continue
        tensors = [_filled(shape, x) for shape, x in zip(sizes, inputs, strict=True)]
        try:
            _, results = run(program.graph_module, [*weights, *tensors])
            pairs.append((sizes, [list(np.shape(result)) for result in results]))
        except (AssertionError, RuntimeError, IndexError, ValueError, ZeroDivisionError):
            pairs.append((sizes, None))
    return pairs


def _formula(size):
    return size.node.expr if isinstance(size, torch.SymInt) else sympy.Integer(size)


def _filled(shape, like):
    """Integers may be indices, and 0 lies on every axis that has elements."""
    return torch.full(shape, int(like.dtype not in (torch.int32, torch.int64)), dtype=like.dtype)
