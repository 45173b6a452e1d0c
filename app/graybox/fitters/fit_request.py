"""A user's request to `distill`, and the options that all fitters together offer."""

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
    """A fit request is a tree type and the settings that the user typed.

    It holds only names and plain values, so it can be sent to a worker process.
    """

    type: str
    typed: dict[str, Any] = field(default_factory=dict)
    """The settings that the user typed. Those that belong to other fitters are ignored."""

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
        """The typed settings that this request's fitter has."""
        own = self.fitter.settings_type.__struct_fields__
        return {name: value for name, value in self.typed.items() if name in own}

    @property
    def seed(self) -> int:
        return self._unresolved_settings().seed

    @property
    def teacher(self) -> str | None:
        return self._unresolved_settings().teacher

    @property
    def plays_rounds(self) -> bool:
        """Whether the request asks for DAgger rounds, provided that the dataset has an oracle."""
        return bool(self.typed.get("rounds", self._unresolved_settings().preset == "default"))

    def changed(self) -> dict[str, Any]:
        """Return the typed values, less those that only repeat a default that never varies."""
        fields = _fields_for(self.fitter)
        return {
            name: value for name, value in self.typed.items() if value != fields[name].fixed_default
        }

    def warnings(self, spell: Callable[[str], str] = str) -> list[str]:
        """Return a warning for each typed setting that this fitter ignores.

        `spell` writes a setting's name as the user would type it, such as a flag or a keyword.
        """
        ignored = self.typed.keys() - self.applicable.keys()
        return [
            f"{spell(option.field.name)} is for {listed(option.fitters)}, "
            f"so {self.type} ignores it."
            for option in (fitter_options() if ignored else ())
            if option.field.name in ignored
        ]

    def _unresolved_settings(self) -> FitterSettings:
        return self.fitter.settings_type(**self.applicable)


def fitter_options() -> list[Option]:
    """Return one option for each name that any fitter's settings have."""
    known = fitters()
    by_name: dict[str, dict[str, SettingField]] = {}
    for fitter in known.values():
        for setting in describe_fields(fitter.settings_type):
            by_name.setdefault(setting.name, {})[fitter.name] = setting
    return [_merged_option(owned, is_shared=len(owned) == len(known)) for owned in by_name.values()]


def _merged_option(by_fitter: dict[str, SettingField], *, is_shared: bool) -> Option:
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
    """Return the fields of all fitters by name. Where names clash, this fitter's field wins."""
    owners = (*fitters().values(), fitter)
    return {own.name: own for owner in owners for own in describe_fields(owner.settings_type)}
