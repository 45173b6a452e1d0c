"""Settings from a TOML file."""

import tomllib
from pathlib import Path
from typing import Any

from graybox.errors import GrayboxError
from graybox.settings.fields import plain_key

MAX_BYTES = 100_000


def read_toml(path: Path, what: str, example: str) -> dict[str, Any]:
    if not path.is_file():
        raise GrayboxError(f"There is no {what} {path}. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise GrayboxError(f"{path} is over {MAX_BYTES:,} bytes, so no {what}. {example}")
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise GrayboxError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (RecursionError, tomllib.TOMLDecodeError) as error:
        raise GrayboxError(f"{path} is not valid TOML: {error}. {example}") from None


def read_args_file(path: Path, table: str) -> dict[str, Any]:
    """Read a settings file, whose keys may stand at the top or under a heading `[table]`."""
    values = read_toml(path, "settings file", "It holds one setting a line, such as: depth = 3")
    settings: dict[str, Any] = {}
    for heading, content in values.items():
        is_table = heading.lower() == table and isinstance(content, dict)
        for key, value in content.items() if is_table else [(heading, content)]:
            if plain_key(key) in settings:
                raise GrayboxError(f"{path} sets {key} twice. Keep one of the two.")
            settings[plain_key(key)] = value
    return settings
