"""The Tree value, with its inference, explanations and size. None of it needs PyTorch."""
