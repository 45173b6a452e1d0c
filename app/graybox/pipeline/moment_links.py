"""Links from the games that a report names to their moments in the viewer."""

import json
from urllib.parse import urlencode

from msgspec.structs import replace

from graybox.analysis.failures.report import Report
from graybox.play.policy import Policy
from graybox.settings.verbs import DEFAULT_PORT
from graybox.store.cards import DatasetCard
from graybox.store.entries import Entry
from graybox.trees.failure_report import GameMoment


def with_links(result: Report, played: Policy, entry: Entry | None) -> Report:
    """Add the addresses under `gray web`, if the viewer can play the very same games.

    They are never stored, because a model's name can change.
    """
    if not (entry and entry.profile and (result.worst_games or result.info)):
        return result
    stored = entry.card
    if isinstance(stored, DatasetCard) or stored.env != played.env:
        return result
    edits = json.dumps([{"step": 0, "mode": played.mode}], separators=(",", ":"))
    fragment = "" if played.mode == stored.mode else f"#{urlencode({'edits': edits})}"

    def linked(moment: GameMoment) -> GameMoment:
        query = urlencode({"model": entry.ref, "seed": moment.seed, "step": moment.step}, safe="/")
        return replace(moment, link=f"http://127.0.0.1:{DEFAULT_PORT}/viewer?{query}{fragment}")

    info = {
        name: replace(key, example=key.example and linked(key.example))
        for name, key in (result.info or {}).items()
    }
    return replace(result, info=info, worst_games=tuple(map(linked, result.worst_games)))
