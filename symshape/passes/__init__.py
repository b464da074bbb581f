"""Passes over programs, for xDSL's pipelines and for `xdsl-opt`."""

from symshape.passes.infer import InferPass
from symshape.passes.legalize import LegalizePass
from symshape.passes.simplify import SimplifyPass

__all__ = ["InferPass", "LegalizePass", "SimplifyPass"]
