"""CuPy's own kernels. For that target, each function here replaces its namesake in `kernels`, helpers included."""
