"""StableHLO, CHLO and JAX's custom calls."""
