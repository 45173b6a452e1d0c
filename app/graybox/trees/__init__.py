"""The Tree value and its inference. NumPy only."""
