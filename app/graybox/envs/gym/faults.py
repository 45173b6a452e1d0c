"""Saying what went wrong in a user's environment, and when."""

from pathlib import Path
from traceback import extract_tb

from graybox.errors import GrayboxError

OLD_INTERFACE = (
    "it speaks the old Gym interface. In Gymnasium, `reset(seed=..., options=...)` returns "
    "(observation, info), and `step` returns (observation, reward, terminated, truncated, info). "
    "Port it, or wrap it in Shimmy's GymV21CompatibilityV0"
)
_SIGNS_OF_OLD_GYM = (
    "(expected 5, got 4)",
    "reset() got an unexpected keyword argument 'seed'",
    "reset() got an unexpected keyword argument 'options'",
)


class EnvFaultError(GrayboxError):
    """The environment itself has failed, so that no game can go on in it."""

    @staticmethod
    def of(name: str, step: int, seed: int | None, cause: str) -> "EnvFaultError":
        when = f"at step {step:,}" if step else "at step 0, the reset,"
        game = "a game" if seed is None else f"the game with seed {seed}"
        remedy = "" if cause == OLD_INTERFACE else " Fix the environment, and try again."
        return EnvFaultError(f"{name} failed {when} of {game}: {cause.rstrip('.')}.{remedy}")


def cause_of(error: Exception) -> str:
    """Describe an error that an environment raised, with the line that raised it."""
    if any(sign in str(error) for sign in _SIGNS_OF_OLD_GYM):
        return OLD_INTERFACE
    line = extract_tb(error.__traceback__)[-1]
    text = ": ".join(filter(None, [type(error).__name__, " ".join(str(error).split())[:300]]))
    return f"it raised {text.rstrip('.')} ({Path(line.filename).name}, line {line.lineno})"
