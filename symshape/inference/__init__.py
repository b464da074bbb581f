"""Shape inference: the walk that applies the rules, and the Analysis that it leaves."""

from symshape.inference.analysis import Analysis, analyse
from symshape.inference.queries import Demand, Verdict

__all__ = ["Analysis", "Demand", "Verdict", "analyse"]
