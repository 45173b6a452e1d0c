"""Trees beside their oracles, as the home page shows them."""

from msgspec import Struct

from graybox.pipeline.registry import Listing, Summary


class Exhibit(Struct):
    profile: str
    tree: Summary
    oracle: Summary | None


def exhibits(listings: list[Listing]) -> list[Exhibit]:
    by_ref = {item.ref: item for listing in listings for item in listing.items}
    found = [
        Exhibit(listing.profile, item, by_ref.get(item.oracle or ""))
        for listing in listings
        for item in listing.items
        if item.kind == "tree"
    ]
    return sorted(found, key=_place)


def _place(exhibit: Exhibit) -> tuple[bool, bool, bool]:
    """The Atari games lead, as a visitor knows them, and an SDT is easier to read than an ANT."""
    tree = exhibit.tree
    return not tree.planes, bool(tree.image_size), tree.type == "ant"
