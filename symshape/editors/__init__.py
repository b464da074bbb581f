"""Editing a user's ONNX model in place: simplifying it, and freeing the sizes that are baked into it."""
