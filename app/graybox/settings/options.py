"""Settings as users are offered them: as flags in help, and as fields of the Lab's forms."""

from dataclasses import dataclass
from typing import Any

from graybox.prose import listed
from graybox.settings.fields import SettingField, Settings, describe_fields


@dataclass(frozen=True)
class Option:
    """An option stands for one setting, or for the settings of one name in several fitters."""

    field: SettingField
    default: Any
    """A form starts with this value. It is None if Graybox works the value out."""
    default_text: str
    fitters: tuple[str, ...] = ()
    """Only these fitters take it. It is empty if the choice of a fitter makes no difference."""

    @property
    def description(self) -> str:
        only = f"For {listed(self.fitters)}. " if self.fitters else ""
        return only + self.field.description


def options_of(settings: type[Settings]) -> list[Option]:
    return [
        Option(field, field.fixed_default, field.default_text)
        for field in describe_fields(settings)
    ]
