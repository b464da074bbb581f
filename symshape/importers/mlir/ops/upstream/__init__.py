"""The dialects that come with MLIR."""

import importlib
import pkgutil

for _dialect in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_dialect.name}")
