"""StableHLO, CHLO and JAX's custom calls."""

from symshape.importers.mlir.ops.stablehlo import (  # noqa: F401  (each registers its translators)
    batch_norm,
    bits,
    bodies,
    chlo,
    control,
    custom_calls,
    decompositions,
    division,
    elementwise,
    fft,
    products,
    reductions,
    sampling,
    scattering,
    shapes,
    slices,
    solvers,
    sorting,
    windows,
)
