"""Shape inference: the walk that applies the rules, and the Analysis that it leaves."""

from symshape.inference.analysis import Analysis, analyse
from symshape.inference.queries import Demand, Verdict
from symshape.inference.steps import Activation, Step

__all__ = ["Activation", "Analysis", "Demand", "Step", "Verdict", "analyse"]
