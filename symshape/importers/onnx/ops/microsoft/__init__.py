"""onnxruntime's own ops, which its optimisers, quantisers and model builders write, taken apart again."""
