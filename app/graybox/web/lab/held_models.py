"""A job holds its models by content id, so a name that changes hands cannot change the job."""

from collections.abc import Callable
from dataclasses import dataclass, field

from msgspec import Struct

from graybox.store.entries import Entry
from graybox.store.storage import Storage


class HeldModel(Struct, frozen=True):
    ref: str
    """Its reference when the job met it."""
    id: str

    @staticmethod
    def of(entry: Entry) -> "HeldModel":
        return HeldModel(entry.ref, entry.card.id)


@dataclass(frozen=True)
class HeldModels:
    storage: Storage
    known: dict[str, HeldModel] = field(default_factory=dict)
    """What each name is known to mean, from the page's list or from the job's first start."""
    entries: dict[str, Entry] = field(default_factory=dict)
    """The models that the job uses, by the names that it has for them."""

    def find(self, name: str, look_up: Callable[[str], Entry] | None = None) -> Entry:
        """Return the model that a name means. Only a name that is not known is looked up."""
        if known := self.known.get(name):
            entry = self.storage.find_again(known.ref, known.id)
        else:
            entry = (look_up or self.storage.resolve_stored)(name)
        self.known[name], self.entries[name] = HeldModel.of(entry), entry
        return entry

    def add(self, entry: Entry | None) -> None:
        """Hold a model that another one has led to, as a dataset leads to its oracle."""
        if entry:
            self.entries[entry.card.id] = entry

    def record(self) -> dict[str, HeldModel]:
        return {name: HeldModel.of(entry) for name, entry in self.entries.items()}
