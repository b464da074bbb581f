"""Inference on other dialects' ops: xDSL's own, in a module each that loads when its first op is met, and users'."""

from symshape.inference.dialects.registry import has_own_rule, infer_foreign, rule_for

__all__ = ["has_own_rule", "infer_foreign", "rule_for"]
