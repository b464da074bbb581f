"""The custom forms of MLIR's own dialects."""
