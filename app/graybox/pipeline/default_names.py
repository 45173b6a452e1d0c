"""Default names for the models and datasets that the user did not name."""

import re

from graybox.envs.spec import EnvSpec
from graybox.store.names import is_name


def default_name(env: EnvSpec, *parts: object) -> str:
    return as_name("_".join(map(str, (env.short_name, *parts))))


def as_name(text: str) -> str:
    """Turn text into a valid name. Ids and file names may hold characters that a name may not."""
    plain = re.sub(r"[^\w .+-]+", "_", text).strip(" .+-")[:60].rstrip(" .")
    return plain if is_name(plain) else f"_{plain[:20]}_"
