"""The members of a Stable-Baselines3 zip, known here without PyTorch."""

WEIGHTS = "policy.pth"
NEEDED = frozenset({"data", WEIGHTS})
