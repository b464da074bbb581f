"""Shape inference: the walk that applies the rules, and the Analysis that it leaves."""

from symshape.inference.analysis import Analysis, analyse

__all__ = ["Analysis", "analyse"]
