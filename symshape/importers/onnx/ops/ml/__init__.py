"""The domain `ai.onnx.ml`, in which scikit-learn's pipelines and boosted trees are exported."""
