"""Lowering of a checked program to a standalone NumPy or CuPy module."""
