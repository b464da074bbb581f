"""Inference on other dialects' ops where they stand: by a user's rule, as control flow, or through a translation."""

from symshape.inference.dialects import control  # noqa: F401  (registers its handlers)
from symshape.inference.dialects.expansions import Expansion, Expansions, Passed
from symshape.inference.dialects.registry import has_own_rule, infer_foreign, rule_for

__all__ = ["Expansion", "Expansions", "Passed", "has_own_rule", "infer_foreign", "rule_for"]
