"""Kernels: plain functions that the emitter copies into the modules that need them."""
