"""Describing the fields of a settings struct, and checking values against them."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import Meta, Struct, inspect, structs

from graybox.errors import GrayboxError, did_you_mean, one_of
from graybox.settings.step_counts import parse_steps

STEPS = Meta(extra={"steps": True})
"""This marks a setting that may be typed as 100k or 2M."""
_SITUATIONS = {
    "atari": "on Atari",
    "pictures": "on other games' pictures",
    "images": "on images",
    "teacher": "with a teacher",
    "thesis": "with the thesis preset",
    "paper": "with the paper preset",
}


def default_for(**situations: Any) -> Meta:
    """Give a setting other defaults in some situations, such as `default_for(images=30)`.

    Help shows them. A setting whose own default is None names the one to show as `usual`.
    """
    return Meta(extra={"defaults": situations})


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """This is the base of all settings. Each field is annotated with its limits and help text."""


AnySettings = TypeVar("AnySettings", bound=Settings)

_PLAIN_TYPES: dict[type, type] = {
    inspect.IntType: int,
    inspect.FloatType: float,
    inspect.BoolType: bool,
    inspect.StrType: str,
    inspect.LiteralType: str,
    inspect.VarTupleType: tuple,
}


@dataclass(frozen=True)
class SettingField:
    owner: type[Settings]
    name: str
    type: type
    default: Any
    description: str
    choices: tuple[str, ...]
    limits: tuple[float, float] | None
    is_steps: bool
    other_defaults: dict[str, Any] | None
    """The defaults by situation. This is None if the default is the same in every situation."""

    @property
    def fixed_default(self) -> Any:
        """The value that changes nothing when it is typed, or None if the default varies."""
        return self.default if self.other_defaults is None else None

    def default_in(self, situations: Sequence[str]) -> Any:
        """Return the default of the first situation that has its own, or else the usual one."""
        others = self.other_defaults or {}
        return next((others[name] for name in situations if name in others), self.default)

    @property
    def default_text(self) -> str:
        """Spell all its defaults for help, as in "6 (30 on images)"."""
        others = dict(self.other_defaults or {})
        usual = others.pop("usual", self.default)
        parts = [f"{value} {_SITUATIONS[name]}" for name, value in others.items() if value != usual]
        if usual in (None, "", ()):
            return ", ".join(parts)
        return f"{usual} ({', '.join(parts)})" if parts else str(usual)

    @property
    def expected(self) -> str:
        if self.limits:
            number = "a whole number" if self.type is int else "a number"
            return f"{number} from {self.limits[0]:,} to {self.limits[1]:,}"
        if self.type is bool:
            return "true or false"
        if self.type is tuple:
            return "a text or a list of texts"
        return f"one of {', '.join(self.choices)}" if self.choices else "text"


@cache
def describe_fields(settings: type[Settings]) -> list[SettingField]:
    struct: Any = inspect.type_info(settings)
    return [_describe_field(settings, field) for field in struct.fields]


def _describe_field(owner: type[Settings], field: Any) -> SettingField:
    """Users write the settings of their own fitters, so a faulty one gets a clear error."""
    name = f"{owner.__qualname__}.{field.name}"
    schema = getattr(field.type, "extra_json_schema", None) or {}
    if "description" not in schema:
        raise GrayboxError(f"Annotate the setting {name} with Meta(description=...), for help.")
    value = field.type.type
    if isinstance(value, inspect.UnionType):
        value = value.types[0]
    plain = _PLAIN_TYPES.get(type(value))
    if plain is None or (plain is tuple and not isinstance(value.item_type, inspect.StrType)):
        raise GrayboxError(
            f"Make the setting {name} an int, a float, a bool, a str, a Literal or a tuple of str."
        )
    limits = (value.ge, value.le) if plain in (int, float) else None
    if limits and None in limits:
        raise GrayboxError(f"Give the setting {name} its limits, with Meta(ge=..., le=...).")
    extra = field.type.extra or {}
    return SettingField(
        owner,
        field.name,
        plain,
        field.default,
        schema["description"],
        getattr(value, "values", ()),
        limits,
        "steps" in extra,
        extra.get("defaults"),
    )


def changed(settings: Settings) -> dict[str, Any]:
    """Return the values that differ from their defaults."""
    values = ((field, getattr(settings, field.name)) for field in structs.fields(settings))
    return {field.name: value for field, value in values if value != field.default}


def plain_key(key: str) -> str:
    return key.lower().replace("-", "_")


def parse_settings(settings: type[AnySettings], *sources: Mapping[str, Any]) -> AnySettings:
    """Build settings from what a user typed. Later sources override earlier ones."""
    return settings(**checked_values({f.name: f for f in describe_fields(settings)}, *sources))


def checked_values(
    fields: Mapping[str, SettingField], *sources: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the values that the sources give, converted. None counts as not given."""
    values = {}
    for source in sources:
        for key, value in source.items():
            name = plain_key(key)
            if name not in fields:
                hint = did_you_mean(name, fields) or f" The settings are: {', '.join(fields)}."
                raise GrayboxError(f"Unknown setting {key!r}.{hint}")
            if value is not None:
                values[name] = _checked(fields[name], value)
    return values


def plain_value(value: Any) -> Any:
    """Turn one of NumPy's numbers, flags or words into Python's own, and leave all else."""
    return value.item() if getattr(value, "shape", None) == () else value


def _checked(field: SettingField, value: Any) -> Any:
    value = plain_value(value)
    if field.choices and isinstance(value, str):
        return one_of(value, field.choices, field.name)
    if field.type is tuple and isinstance(value, str):
        value = [line.strip() for line in value.splitlines() if line.strip()]
    elif field.type is tuple and isinstance(value, Iterable):
        value = list(map(plain_value, value))
    if field.is_steps and isinstance(value, str):
        with suppress(GrayboxError):  # The check below then gives the error message.
            value = parse_steps(value)
    try:
        return getattr(msgspec.convert({field.name: value}, field.owner, strict=False), field.name)
    except msgspec.ValidationError:
        raise GrayboxError(f"{field.name} must be {field.expected}, not {value!r}.") from None
