"""Recurrent layers."""

from typing import Any

from symshape.importers.onnx.node import plain

_SHARED = ("direction", "activations", "clip")
_RENAMED: dict[str, Any] = {"batch_first": "layout", "alphas": "activation_alpha", "betas": "activation_beta"}

plain("RNN", "rnn", *_SHARED, **_RENAMED)
plain("GRU", "gru", *_SHARED, "linear_before_reset", **_RENAMED)
plain("LSTM", "lstm", *_SHARED, "input_forget", **_RENAMED)
