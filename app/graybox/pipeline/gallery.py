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
    # The Atari games lead: a visitor knows them.
    return sorted(
        found, key=lambda exhibit: (not exhibit.tree.planes, bool(exhibit.tree.image_size))
    )
