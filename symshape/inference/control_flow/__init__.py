"""Inferring the ops that have regions or callees: branches, loops and calls."""
