"""Kernels: plain functions that are copied into the modules that need them. Importing this package registers all."""

import importlib
import pkgutil

for _family in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_family.name}")
