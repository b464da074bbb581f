"""The custom forms of MLIR's own dialects."""

from symshape.importers.mlir.syntax.upstream import arith, control, linalg, shape, tensor  # noqa: F401
