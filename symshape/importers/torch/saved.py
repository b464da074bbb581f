"""The JSON of an exported program, read into records of checked types."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

from symshape.errors import InputError, LimitError
from symshape.limits import MAX_RANK, MAX_REGION_DEPTH

T = TypeVar("T")

MALFORMED = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
"""What reading JSON of the wrong form raises."""

DTYPES = {
    1: "uint8", 2: "int8", 3: "int16", 4: "int32", 5: "int64", 6: "float16", 7: "float32", 8: "float64",
    10: "complex64", 11: "complex128", 12: "bool", 13: "bfloat16", 28: "uint16", 29: "float8_e4m3fn",
    30: "float8_e5m2", 31: "float8_e4m3fnuz", 32: "float8_e5m2fnuz", 33: "float8_e8m0fnu", 34: "uint32", 35: "uint64",
}  # fmt: skip
_NUMBERS = {"sym_int_values": "int64", "sym_bool_values": "bool", "sym_float_values": "float64"}
_STRIDED = 7
_SCHEMA = 8
_OF_PYTORCH = re.compile(r"(^|/)torch/(_|(ao|export|fx|nn|utils)/|functional\.py)")
_FRAME = re.compile(r'File "([^"\n]*)", line (\d+)')


class Reference(NamedTuple):
    name: str


class SavedType(NamedTuple):
    dtype: str | None = None
    """None for a value whose elements we cannot hold, such as a sparse tensor or a custom object."""
    sizes: tuple[int | str, ...] = ()
    """Integers, and the text of formulas."""
    is_number: bool = False
    """Whether it is one of Python's numbers, and no tensor."""
    formula: int | str | None = None
    """What an integer is recorded as."""
    is_row_major: bool = False
    device: str = ""


class SavedNode(NamedTuple):
    target: str
    name: str
    arguments: list[tuple[str, Any]]
    """By their names in the op's schema: references, numbers, strings, graphs, None, and lists of these."""
    outputs: list[str]
    """With the items in place of a list, and an empty name for what is no value."""
    position: str
    read: set[str]
    """The values among its arguments."""


class SavedGraph(NamedTuple):
    inputs: list[Any]
    outputs: list[Any]
    nodes: list[SavedNode]
    types: Mapping[str, SavedType]


class Role(NamedTuple):
    kind: str
    """Such as `parameter`, `user_input` or `buffer_mutation`."""
    target: str
    """The name of a weight in the module."""


class SavedProgram(NamedTuple):
    graph: SavedGraph
    input_roles: list[Role]
    output_roles: list[Role]
    paths: list[str]
    """How guards reach each of the user's inputs: `L['Xs']['key'][0]` is `Xs_key_0`."""
    ranges: dict[str, tuple[int | None, int | None]]
    guards: list[str]


def read_program(document: Any) -> SavedProgram:
    try:
        if (major := document["schema_version"]["major"]) != _SCHEMA:
            raise InputError(f"its schema has the version {major!r:.20}, and only {_SCHEMA} can be read")
        module = document["graph_module"]
        graph = _graph(module["graph"], 0)
        inputs = list(map(_role, module["signature"]["input_specs"]))
        outputs = list(map(_role, module["signature"]["output_specs"]))
        if (len(inputs), len(outputs)) != (len(graph.inputs), len(graph.outputs)):
            raise InputError("its signature does not list the graph's inputs and outputs")
        ranges = {text: _range(ends) for text, ends in document["range_constraints"].items()}
        guards = [_expect(guard, str) for guard in document.get("guards_code", ())]
        return SavedProgram(graph, inputs, outputs, list(_input_paths(module)), ranges, guards)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"the program is malformed: {error} is missing") from None
    except MALFORMED as error:
        raise InputError(f"the program is malformed: {error}") from None


def _expect(value: Any, kind: type[T]) -> T:
    if type(value) is not kind:
        raise TypeError(f"expected {kind.__name__}, not {value!r:.60}")
    return value


def _range(ends: Any) -> tuple[int | None, int | None]:
    low, high = (None if end is None else _expect(end, int) for end in (ends["min_val"], ends["max_val"]))
    return low, high


def _role(spec: Any) -> Role:
    ((kind, fields),) = spec.items()
    return Role(kind, _expect(fields.get(f"{kind.removesuffix('_mutation')}_name", ""), str))


def _graph(graph: Any, depth: int) -> SavedGraph:
    if depth > MAX_REGION_DEPTH:
        raise LimitError(f"graphs may nest {MAX_REGION_DEPTH} deep at most")
    types = {name: _tensor_type(meta) for name, meta in graph["tensor_values"].items()}
    for table, dtype in _NUMBERS.items():
        for name, recorded in graph.get(table, {}).items():
            types[name] = SavedType(dtype, is_number=True, formula=_size(recorded) if dtype == "int64" else None)
    inputs = [_argument(given, depth) for given in graph["inputs"]]
    outputs = [_argument(given, depth) for given in graph["outputs"]]
    return SavedGraph(inputs, outputs, [_node(node, depth) for node in graph["nodes"]], types)


def _tensor_type(meta: Any) -> SavedType:
    if len(meta["sizes"]) > MAX_RANK:
        raise LimitError(f"a tensor may have rank {MAX_RANK} at most")
    strides = list(map(_in_example, meta["strides"]))
    is_descending = None not in strides and all(a >= b for a, b in pairwise([*strides, 1]))
    return SavedType(
        DTYPES.get(meta["dtype"]) if meta["layout"] == _STRIDED else None,
        tuple(map(_size, meta["sizes"])),
        is_row_major=is_descending and meta["storage_offset"] == {"as_int": 0},
        device=_argument({"as_device": meta["device"]}, 0),
    )


def _size(size: Any) -> int | str:
    if "as_int" in size:
        return _expect(size["as_int"], int)
    return _expect(size["as_expr"]["expr_str"], str)


def _in_example(size: Any) -> Any:
    """Return what a size was as the program was exported, or None if that depends on data."""
    hint = size["as_expr"].get("hint") if "as_expr" in size else size
    return hint and hint["as_int"]


def _node(node: Any, depth: int) -> SavedNode:
    arguments = [(_expect(given["name"], str), _argument(given["arg"], depth)) for given in node["inputs"]]
    results = leaves([_argument(given, depth) for given in node["outputs"]])
    outputs = [result.name if isinstance(result, Reference) else "" for result in results]
    name = _expect(node.get("name") or next(iter(outputs), ""), str)
    target = _expect(node["target"], str).removeprefix("torch.ops.").removeprefix("aten.")
    read = names_in([given for _, given in arguments])
    return SavedNode(target, name, arguments, outputs, _position(node.get("metadata", {})), read)


def names_in(arguments: list[Any]) -> set[str]:
    return {given.name for given in leaves(arguments) if isinstance(given, Reference)}


def leaves(argument: Any) -> list[Any]:
    if isinstance(argument, list):
        return [leaf for item in argument for leaf in leaves(item)]
    return [argument]


def _argument(argument: Any, depth: int) -> Any:
    ((kind, given),) = argument.items()
    match kind.removeprefix("as_"):
        case "none":
            return None
        case "name":
            return Reference(_expect(given, str))
        case "tensor" | "custom_obj":
            return Reference(_expect(given["name"], str))
        case "int" | "layout" | "memory_format":
            return _expect(given, int)
        case "bool":
            return _expect(given, bool)
        case "float":
            return float(given)  # infinities and NaN are strings
        case "complex":
            return complex(float(given["real"]), float(given["imag"]))
        case "string" | "operator":
            return _expect(given, str)
        case "scalar_type":
            return DTYPES.get(given, NotImplemented)
        case "device":
            return f"{given['type']}:{given.get('index') or 0}"
        case "graph":
            return _graph(given["graph"], depth + 1)
        case "sym_int" | "sym_bool" | "sym_float" | "optional_tensor":
            return _argument(given, depth)
        case "nested_tensors":
            return [_argument({"as_tensors": item}, depth) for item in given]
        case "int_lists" | "float_lists":
            return [_argument({kind.replace("_list", ""): item}, depth) for item in given]
        case plural if plural.endswith("s"):
            return [_argument({plural[:-1]: item}, depth) for item in _expect(given, list)]
    return NotImplemented


def _position(metadata: Any) -> str:
    """Return the module that a node is of, and the innermost line of source that is not PyTorch's own."""
    _, _, innermost = metadata.get("nn_module_stack", "").rpartition(";")
    module = "".join(innermost.split(",")[1:2])
    parts = [module] if module and not module.startswith("_empty_nn_module_stack") else []
    frames = [(file.replace("\\", "/"), line) for file, line in _FRAME.findall(metadata.get("stack_trace", ""))]
    own = [frame for frame in frames if not _OF_PYTORCH.search(frame[0])]
    for file, line in (own or frames)[-1:]:
        parts.append(f"{file.rpartition('/')[2]}:{line}")
    return " ".join(parts)


def _input_paths(module: Any) -> Iterator[str]:
    signature = module["module_call_graph"][0]["signature"] if module.get("module_call_graph") else None
    if not signature or not signature.get("forward_arg_names"):
        return
    fields = {name: entry["field_names"] for name, entry in module.get("treespec_namedtuple_fields", {}).items()}

    def leaf_paths(structure: Any, path: str) -> Iterator[str]:
        if structure["type"] is None:
            yield path
        children = structure["children_spec"]
        for key, child in zip(_keys(structure["context"], len(children), fields), children, strict=True):
            yield from leaf_paths(child, f"{path}_{key}")

    _, whole = json.loads(signature["in_spec"])
    arguments = [argument for group in whole["children_spec"] for argument in group["children_spec"]]
    for name, argument in zip(signature["forward_arg_names"], arguments, strict=False):
        yield from leaf_paths(argument, _expect(name, str))


def _keys(context: Any, count: int, fields: Mapping[str, Any]) -> Sequence[Any]:
    """Return the keys of a dict, the fields of a named tuple or a dataclass, and else the positions."""
    keys = None
    if isinstance(context, str):
        keys = json.loads(context) if context.startswith("[") else fields.get(context)
    if keys and isinstance(keys[0], list):
        keys = keys[0]
    return keys if keys and len(keys) == count else range(count)
