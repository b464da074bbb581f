"""The types that a model declares: those of its inputs, which define its symbols, and hints about other values."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence

from onnx import TensorShapeProto, TypeProto, ValueInfoProto

from symshape.constraints.symbols import identifier
from symshape.dims import Dim, Symbol, is_symbol_name
from symshape.dims.parser import DimParser
from symshape.errors import InputError
from symshape.importers.kit import InputSymbols
from symshape.importers.onnx.element_types import DTYPES, dtype_name
from symshape.ir import OpaqueType, OptionalType, SequenceType, Tensor, Type
from symshape.ir.types import ANY_SIZE, UNKNOWN

MAP_OF = "map_of_"
"""Before the dtype of a map's values, in the kind of its opaque type."""
_PLACEHOLDERS = frozenset({"", "?", "*", "-1", "None"})
"""What exporters write for any dim that has no name. Two such dims need not be equal."""
_ARITHMETIC = re.compile(r"[\w\s]*[-+*/%(][-+*/%(),\w\s]*")
_HYPHEN = re.compile(r"\w-\w")
_INVENTED_BY_TOOLS = re.compile(r"unk__\d+|[A-Z].*_dim_\d+")
"""The names that ONNX's inference and PyTorch's exporter give to dims that they do not know."""


def declared_size(dim: TensorShapeProto.Dimension) -> int | str | None:
    if dim.HasField("dim_value"):
        return dim.dim_value if dim.dim_value >= 0 else None
    name = str(dim.dim_param)
    return None if name in _PLACEHOLDERS else name


def _sizes(tensor: TypeProto.Tensor) -> list[int | str | None] | None:
    return list(map(declared_size, tensor.shape.dim)) if tensor.HasField("shape") else None


def plain_type(declared: TypeProto) -> Type:
    """Return a type without its named sizes, which a tensor has as ANY_SIZE."""
    match declared.WhichOneof("value"):
        case "tensor_type":
            code = declared.tensor_type.elem_type
            sizes = _sizes(declared.tensor_type)
            dims = None if sizes is None else [size if isinstance(size, int) else ANY_SIZE for size in sizes]
            return Tensor(dtype_name(code) if code else None, dims)
        case "sequence_type":
            if not isinstance(item := plain_type(declared.sequence_type.elem_type), Tensor):
                return OpaqueType("sequence")
            shared = item.dims and [None if dim is ANY_SIZE else dim for dim in item.dims]
            return SequenceType(item.dtype, shared)
        case "optional_type":
            return OptionalType(plain_type(declared.optional_type.elem_type))
        case "map_type":
            dtype = DTYPES.get(declared.map_type.value_type.tensor_type.elem_type)
            return OpaqueType(f"{MAP_OF}{dtype}" if dtype else "map")
        case None:
            return UNKNOWN
        case other:
            return OpaqueType(other.removesuffix("_type"))


class Signature:
    """The symbols of a model's inputs."""

    def __init__(self, inputs: Sequence[ValueInfoProto], plain: Container[str] = ()) -> None:
        """A name in `plain` is one symbol, even if it looks like a formula."""
        names: list[str] = []
        for value in inputs:
            declared = value.type.optional_type.elem_type if value.type.HasField("optional_type") else value.type
            names += [size for size in _sizes(declared.tensor_type) or () if isinstance(size, str)]
        self._identifiers = {name for name in names if is_symbol_name(name) and name != ANY_SIZE.name}
        self._dims: dict[str, Dim] = {name: Symbol(name) for name in self._identifiers}
        self.symbols = InputSymbols({ANY_SIZE.name, *self._identifiers})
        self._hints: dict[bytes, Type] = {}
        self.formulas: dict[str, Dim] = {}
        """The names of the inputs' dims that are read as formulas."""
        for name in names:
            if name not in plain and (formula := self._formula(name)) is not None:
                self.formulas[name] = self._dims[name] = formula
            self._named(name)

    def input_type(self, name: str, declared: TypeProto) -> Type:
        if declared.HasField("optional_type"):
            return OptionalType(self.input_type(name, declared.optional_type.elem_type))
        given = plain_type(declared)
        if isinstance(given, SequenceType):
            return given.replace(length=self.symbols.made_up(name, "length"))
        if not isinstance(given, Tensor) or not (sizes := _sizes(declared.tensor_type)):
            return given
        return Tensor(given.dtype, [self._input_size(name, axis, size) for axis, size in enumerate(sizes)])

    def _input_size(self, name: str, axis: int, size: int | str | None) -> Dim:
        if size is None:
            return self.symbols.made_up(name, axis)
        return self._named(size) if isinstance(size, str) else size

    def hint(self, declared: TypeProto) -> Type:
        """Return what the file says of a value that is no input. Inference only compares it with what it finds."""
        if (found := self._hints.get(key := declared.SerializeToString())) is None:
            sizes = _sizes(declared.tensor_type)
            dims = None if sizes is None else map(self._hinted, sizes)
            found = self._hints[key] = Tensor(DTYPES.get(declared.tensor_type.elem_type), dims)
        return found

    def _hinted(self, size: int | str | None) -> Dim:
        if not isinstance(size, str):
            return ANY_SIZE if size is None else size
        if size in self._dims:
            return self._dims[size]
        if (formula := self._formula(size)) is not None:
            return formula
        if _INVENTED_BY_TOOLS.fullmatch(size) or (_ARITHMETIC.fullmatch(size) and not _HYPHEN.search(size)):
            return ANY_SIZE
        return Symbol(identifier(size, self.symbols.taken))

    def _named(self, name: str) -> Dim:
        if name not in self._dims:
            self._dims[name] = self.symbols.for_name(name)
        return self._dims[name]

    def _formula(self, text: str) -> Dim | None:
        """Read `past + seq` as a sum if the model has both symbols. `seq-len` is always one name."""
        if not _ARITHMETIC.fullmatch(text) or _HYPHEN.search(text):
            return None
        parser = DimParser(text)
        try:
            formula = parser.whole()
        except InputError:
            return None
        names = {symbol.name for symbol in parser.symbols}
        return formula if names and names <= self._identifiers else None
