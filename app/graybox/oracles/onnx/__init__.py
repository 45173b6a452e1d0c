"""Policies in the ONNX format, which ONNX Runtime plays."""
