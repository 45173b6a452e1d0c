"""What the user says about a log. It overrides what Graybox would make of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from graybox.errors import GrayboxError
from graybox.spaces.names import key_of
from graybox.store.logs.titles import ACTION, EPISODE, is_control

Role = Literal["feature", "category", "action", "reward", "episode", "left out"]
Front = Literal["command", "python", "lab"]

ROLE_OPTIONS: dict[str, Role] = {
    "action_column": "action",
    "reward_column": "reward",
    "episode_column": "episode",
    "features": "feature",
    "categories": "category",
    "ignore": "left out",
}
COLUMN_OPTIONS = (*ROLE_OPTIONS, "continuous", "sheet", "decimal")
_LAB_FIELDS = {
    "continuous": "the box Continuous actions",
    "decimal": "the field Decimal mark",
    "env": "the field Environment",
    "sheet": "the field Sheet",
}


@dataclass(frozen=True)
class ColumnChoices:
    roles: tuple[tuple[str, Role], ...] = ()
    """Each names a column, or several between commas, and gives its role."""
    only_these_features: bool = False
    """Whether the features in `roles` are all of them, in the order in which to store them."""
    continuous: bool = False
    sheet: str | None = None
    decimal: str | None = None
    front: Front = "command"
    """A message names its remedy as this front offers it."""

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise GrayboxError(
                f"A decimal mark is '.' or ',', and not {self.decimal!r}. "
                f"Give one of them with {self.option('decimal')}."
            )

    @staticmethod
    def of(
        front: Front,
        *,
        continuous: bool = False,
        sheet: str | None = None,
        decimal: str | None = None,
        **titles: str | Iterable[object] | None,
    ) -> "ColumnChoices":
        """Gather the flags or keywords. Those of `titles` are the keys of `ROLE_OPTIONS`."""
        roles = tuple(
            (str(title), ROLE_OPTIONS[option])
            for option, given in titles.items()
            if given is not None
            for title in ([given] if isinstance(given, str | int) else given)
        )
        has_features = any(role == "feature" for _, role in roles)
        return ColumnChoices(roles, has_features, bool(continuous), sheet, decimal, front)

    @property
    def are_made(self) -> bool:
        return self != ColumnChoices(front=self.front)

    def option(self, name: str) -> str:
        """Spell an option, such as `action_column`, for the end of "Name it with ..."."""
        if self.front == "lab":
            return _LAB_FIELDS.get(name, "its menu in the table")
        return f"`{name}=`" if self.front == "python" else f"--{name.replace('_', '-')}"

    def names_an_action(self, title: str) -> bool:
        """Tell whether a row with this title may be the header."""
        key = key_of(title)
        return key in ACTION or is_control(key) or self._gives(key, "action")

    def keeps_as_text(self, title: str) -> bool:
        """Tell whether a column's cells are labels, even if they look like numbers or times."""
        key = key_of(title)
        return bool(EPISODE.fullmatch(key)) or self._gives(key, "episode", "category")

    def ignores(self, title: str) -> bool:
        return self._gives(key_of(title), "left out")

    def wants_as_feature(self, title: str) -> bool:
        return self._gives(key_of(title), "feature")

    def _gives(self, key: str, *roles: Role) -> bool:
        typed = (text for text, role in self.roles if role in roles)
        return any(key == key_of(title) for text in typed for title in (text, *text.split(",")))
