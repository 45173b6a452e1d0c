"""What a user asks of `distill`: a tree type, and the settings that were typed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from graybox.fitters.registry import AnyFitter, find_fitter, fitters
from graybox.fitters.shared_settings import FitterSettings
from graybox.prose import listed
from graybox.settings.fields import SettingField, checked_values, describe_fields
from graybox.settings.options import Option


@dataclass(frozen=True)
class FitRequest:
    """It holds only names and plain values, so a worker process can be sent it."""

    type: str
    typed: dict[str, Any] = field(default_factory=dict)
    """It may hold settings of other fitters, which are ignored."""

    @staticmethod
    def parse(tree_type: str, *sources: Mapping[str, Any]) -> "FitRequest":
        """Check a user's values. Later sources override earlier ones."""
        fitter = find_fitter(tree_type)
        fields = _fields_for(fitter)
        typed = checked_values(fields, *sources)
        return FitRequest(fitter.name, {name: typed[name] for name in fields if name in typed})

    @property
    def fitter(self) -> AnyFitter:
        return find_fitter(self.type)

    @property
    def applicable(self) -> dict[str, Any]:
        own = self.fitter.settings_type.__struct_fields__
        return {name: value for name, value in self.typed.items() if name in own}

    @property
    def seed(self) -> int:
        return self._bare().seed

    @property
    def teacher(self) -> str | None:
        return self._bare().teacher

    @property
    def plays_rounds(self) -> bool:
        """Whether it asks for DAgger, if the dataset has an oracle."""
        return bool(self.typed.get("rounds", self._bare().preset == "default"))

    def changed(self) -> dict[str, Any]:
        """Return the typed values, less those that only repeat a default that never varies."""
        fields = _fields_for(self.fitter)
        return {
            name: value for name, value in self.typed.items() if value != fields[name].fixed_default
        }

    def warnings(self, spell: Callable[[str], str] = str) -> list[str]:
        """Say which settings are ignored. `spell` writes a name as the user's front does."""
        ignored = self.typed.keys() - self.applicable.keys()
        return [
            f"{spell(option.field.name)} is for {listed(option.fitters)}, so {self.type} ignores it."
            for option in (fitter_options() if ignored else ())
            if option.field.name in ignored
        ]

    def _bare(self) -> FitterSettings:
        return self.fitter.settings_type(**self.applicable)


def fitter_options() -> list[Option]:
    """Return one option for each name that any fitter's settings have."""
    known = fitters()
    by_name: dict[str, dict[str, SettingField]] = {}
    for fitter in known.values():
        for setting in describe_fields(fitter.settings_type):
            by_name.setdefault(setting.name, {})[fitter.name] = setting
    return [_merged(owned, is_shared=len(owned) == len(known)) for owned in by_name.values()]


def _merged(by_fitter: dict[str, SettingField], *, is_shared: bool) -> Option:
    first, *others = by_fitter.values()
    owners: dict[str, list[str]] = {}
    for name, setting in by_fitter.items():
        owners.setdefault(setting.default_text, []).append(name)
    text = first.default_text
    if len(owners) > 1:
        text = "; ".join(f"for {listed(names)}, {own}" for own, names in owners.items() if own)
    agree = all(other.fixed_default == first.fixed_default for other in others)
    return Option(
        first, first.fixed_default if agree else None, text, () if is_shared else tuple(by_fitter)
    )


def _fields_for(fitter: AnyFitter) -> dict[str, SettingField]:
    """The fitter's own fields check its values, and those of the others check the rest."""
    owners = (*fitters().values(), fitter)
    return {own.name: own for owner in owners for own in describe_fields(owner.settings_type)}
