"""A feature is a number that a tree can ask about."""

from collections.abc import Sequence

from msgspec import UNSET, Struct, UnsetType


class Feature(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    unit: str = ""
    whole: bool | UnsetType = UNSET
    """Whether it is always a whole number."""
    group: str | UnsetType = UNSET
    """The quantity whose category it flags with a 1, if it is such a flag."""
    label: str | UnsetType = UNSET
    """The name of that category."""

    @staticmethod
    def parse(text: str) -> "Feature":
        """Read a name that may end in its unit, as `speed (m/s)` does."""
        name, bracket, unit = text.removesuffix(")").rpartition(" (")
        return Feature(name, unit) if bracket and text.endswith(")") else Feature(text)

    @property
    def term(self) -> str:
        """Its name within a sum, where a flag stands in brackets for its 1 or 0."""
        return f"[{self.name}]" if self.group else self.name

    @property
    def quantity_name(self) -> str:
        """The name of what it tells of, which all the flags of one category share."""
        return self.group or self.name


def flag_groups(features: Sequence[Feature]) -> dict[str, list[int]]:
    """Return the places of the flags of each quantity that has categories."""
    groups: dict[str, list[int]] = {}
    for place, feature in enumerate(features):
        if feature.group:
            groups.setdefault(feature.group, []).append(place)
    return groups
