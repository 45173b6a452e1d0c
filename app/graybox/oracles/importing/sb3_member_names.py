"""The names of the members of a Stable-Baselines3 zip, importable without PyTorch."""

WEIGHTS = "policy.pth"
NEEDED = frozenset({"data", WEIGHTS})
