"""The dialects that come with MLIR."""
