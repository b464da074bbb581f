"""Tensors whose bytes lie in files beside the model."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from onnx import GraphProto, ModelProto, NodeProto, TensorProto

from symshape import files
from symshape.errors import InputError
from symshape.importers.onnx.ordering import subgraphs


class ExternalData(NamedTuple):
    location: str
    offset: int
    length: int | None

    @classmethod
    def of(cls, tensor: TensorProto) -> ExternalData:
        entries = {entry.key: str(entry.value) for entry in tensor.external_data}
        location = entries.get("location", "")
        as_path = PureWindowsPath(location)  # it knows both kinds of separator, and drives
        if as_path.anchor or ".." in as_path.parts:
            raise InputError(f"the external data of {tensor.name!r} is at {location!r}, outside the model's folder")
        offset = entries.get("offset") or "0"
        length = entries.get("length")
        if not all(text.isdecimal() and len(text) < 19 for text in (offset, length or "0")):
            raise InputError(f"the external data of {tensor.name!r} has a malformed offset or length")
        return cls(location, int(offset), int(length) if length else None)

    def file(self, model: Path | None) -> Path:
        """Find the file. Where the model is itself a link, as in download caches, it may lead to the same folder."""
        if model is None:
            raise InputError(f"the weights in {self.location!r} can be found only if the model is given by its path")
        try:
            found = (model.parent / self.location).resolve(strict=True)
        except (OSError, RuntimeError, ValueError):
            raise InputError(f"the weights file {self.location!r} is missing from {model.parent}") from None
        if not any(found.is_relative_to(folder) for folder in (model.parent.resolve(), model.resolve().parent)):
            raise InputError(f"the weights file {self.location!r} links to a place outside the model's folder")
        if not found.is_file():
            raise InputError(f"the weights file {self.location!r} is not a regular file")
        return found

    def read(self, model: Path | None, at_most: int) -> bytes:
        path = self.file(model)
        try:
            with path.open("rb") as file:
                file.seek(self.offset)
                remaining = max(path.stat().st_size - self.offset, 0)
                return file.read(min(at_most, self.length or at_most, remaining))
        except OSError as error:
            raise InputError(f"cannot read the weights file {self.location!r}: {error.strerror}") from None


def copy_weights(model: ModelProto, source: Path, output: Path) -> None:
    """A reference cannot leave the model's folder, nor be a link, so the files are copied. Missing ones stay so."""
    copies: dict[Path, str] = {}
    tensors = list(_graph_tensors(model.graph))
    for function in model.functions:
        tensors += _node_tensors(function.node)
    for tensor in tensors:
        weights = None
        if tensor.data_location == TensorProto.EXTERNAL:
            with suppress(InputError):
                weights = ExternalData.of(tensor).file(source)
        if weights is None:
            continue
        if weights not in copies:
            copies[weights] = f"{output.name}.data{len(copies) or ''}"
            with files.opened(weights) as original, files.replacing(output.with_name(copies[weights])) as copy:
                shutil.copyfileobj(original, copy)
        for entry in tensor.external_data:
            if entry.key == "location":
                entry.value = copies[weights]


def _graph_tensors(graph: GraphProto) -> Iterator[TensorProto]:
    yield from graph.initializer
    for sparse in graph.sparse_initializer:
        yield from (sparse.values, sparse.indices)
    yield from _node_tensors(graph.node)


def _node_tensors(nodes: Sequence[NodeProto]) -> Iterator[TensorProto]:
    for node in nodes:
        for attribute in node.attribute:
            yield from (
                attribute.t,
                *attribute.tensors,
                attribute.sparse_tensor.values,
                attribute.sparse_tensor.indices,
            )
        for graph in subgraphs(node):
            yield from _graph_tensors(graph)
