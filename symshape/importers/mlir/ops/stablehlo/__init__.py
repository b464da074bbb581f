"""StableHLO, CHLO and JAX's custom calls."""

from symshape.importers.mlir.ops.stablehlo import custom_calls  # noqa: F401  (each registers its translators)
