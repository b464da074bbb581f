"""From statements to a standalone module, with the source of the kernels that they call."""
