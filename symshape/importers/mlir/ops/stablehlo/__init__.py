"""StableHLO, CHLO and JAX's custom calls."""

from symshape.importers.mlir.ops.stablehlo import (  # noqa: F401  (each registers its translators)
    bits,
    chlo,
    control,
    custom_calls,
    division,
    elementwise,
    sampling,
    shapes,
    slices,
)
