"""What JAX's exports say of their inputs."""

from __future__ import annotations

from symshape.dims import Dim
from symshape.importers.mlir.records import Block, Module, Value


def parameters_of(module: Module, main: Block) -> dict[Value, Value]:
    """Return, for each input, the parameter of the wrapped function whose location has the input's name."""
    return {}


def named_sizes(module: Module, main: Block) -> dict[tuple[Value, int], Dim]:
    """Return the formula for each axis of an input that the export names."""
    return {}
