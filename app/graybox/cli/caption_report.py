"""The captions of a tree on pixels, as text for the terminal and as JSON."""

from typing import Any

from msgspec import structs

from graybox.prose import counted
from graybox.trees.map_reading import MapReading


def describe_captions(reading: MapReading) -> str:
    if reading.refusal:
        return f"It has no captions. {reading.refusal}"
    games = counted(reading.games, "game", "games")
    lines = [f"Captions, chosen on {games} and tested on as many others. Yes is the right branch."]
    for number, caption in enumerate(reading.captions, start=1):
        lines += [f"{number:>3}. {caption.title}", f"     {caption.account}"]
    return "\n".join(lines).replace("\N{NO-BREAK SPACE}", " ")


def caption_facts(reading: MapReading) -> dict[str, Any]:
    captions = [
        {"question": number, **structs.asdict(caption)}
        for number, caption in enumerate(reading.captions, start=1)
    ]
    return {"captions": captions, "captions_refused": reading.refusal or None}
