"""Inference on other dialects' ops where they stand: by a user's rule, or through their translations."""

from symshape.inference.dialects.expansions import Expansions, Passed
from symshape.inference.dialects.regions import RegionOp
from symshape.inference.dialects.registry import has_own_rule, infer_foreign, rule_for

__all__ = ["Expansions", "Passed", "RegionOp", "has_own_rule", "infer_foreign", "rule_for"]
