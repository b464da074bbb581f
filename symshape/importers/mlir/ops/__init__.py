"""The translators, in a folder for StableHLO and one for MLIR's own dialects."""

from symshape.importers.mlir.ops import other_elements, stablehlo, upstream  # noqa: F401  (each registers its translators)
