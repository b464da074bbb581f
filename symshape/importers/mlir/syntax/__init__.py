"""MLIR's text, as its producers print it."""

from symshape.importers.mlir.syntax import common, stablehlo, upstream  # noqa: F401  (each registers its forms)
from symshape.importers.mlir.syntax.reader import Reader

__all__ = ["Reader"]
