"""Pretrained Whisper models: fetching their weights, and running parts of them as ONNX graphs."""
