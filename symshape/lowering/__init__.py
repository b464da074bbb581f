"""Lowering: a checked program as a standalone NumPy or CuPy module."""

from symshape.lowering.emitter import lower
from symshape.lowering.lowered import Lowered
from symshape.lowering.random_arguments import random_inputs

__all__ = ["Lowered", "lower", "random_inputs"]
