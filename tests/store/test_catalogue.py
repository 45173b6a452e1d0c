import shutil
from dataclasses import replace

from helpers import ROOT, files_in
from msgspec import structs

import graybox
from graybox.store.catalogue import Catalogue
from graybox.store.entries import Score
from graybox.store.storage import Storage
from graybox.store.summaries import list_profile


def listed_afresh(storage):
    return [list_profile(storage, profile) for profile in storage.profiles()]


def test_it_lists_what_a_fresh_reading_does_and_writes_nothing(samples, storage):
    store, tree = Storage(storage), graybox.load("mountaincar-short")
    # One tree's parent lies on a curve, and its oracle is both beside it and in the gallery.
    parent = next(p.id for p in tree.lineage.search.curve if p.names and p.id != tree.id)
    lineage = structs.replace(tree.lineage, parent=parent, search=None)
    graybox.save(replace(tree, bias=tree.bias + 1, lineage=lineage, front={}), "edited")
    shutil.copy(ROOT / "models/mountaincar-oracle.zip", storage / "default/copy.zip")
    before = files_in(storage)
    listings = Catalogue(store).contents().listings
    assert listings == listed_afresh(store)
    [edited] = [item for listing in listings for item in listing.items if item.name == "edited"]
    assert edited.oracle == "default/copy"
    assert edited.parent.startswith("gallery/mountaincar-short@")
    assert files_in(storage) == before


def test_only_a_changed_file_is_read_again(storage):
    catalogue = Catalogue(Storage(storage))
    before = catalogue.contents()
    assert catalogue.contents() is before
    graybox.save(graybox.load("cartpole-tree"), "new")
    after = catalogue.contents().entries
    assert after.keys() - before.entries.keys() == {"default/new"}
    assert all(after[ref].card is entry.card for ref, entry in before.entries.items())


def test_every_change_shows_at_once(storage):
    store, file = Storage(storage), storage / "default/mine.safetensors"
    catalogue, audit = Catalogue(store), store.resolve("cartpole-tree").notes().audit
    last = catalogue.contents().listings
    for change in (
        lambda: graybox.save(graybox.load("cartpole-tree"), "mine"),
        lambda: store.resolve("mine").record_result(Score(12, 0, 9000, 0, "hard")),
        lambda: store.resolve("mine").record_result(audit=structs.replace(audit, episodes=9000)),
        lambda: shutil.copy(ROOT / "models/cartpole-oracle.zip", storage / "default/near.zip"),
        lambda: store.rename(store.resolve("near"), "renamed"),
        # These write in place, which leaves the folder's own time as it was.
        lambda: file.with_suffix(".safetensors.json").write_text("{"),
        lambda: file.write_bytes((ROOT / "models/acrobot-short.safetensors").read_bytes()),
        lambda: file.write_bytes(file.read_bytes()[:-1] + b"\x7f"),
        file.unlink,
        lambda: store.create_profile("other"),
        lambda: store.delete_profile(store.profile("default")),
    ):
        change()
        now = catalogue.contents().listings
        assert now != last
        assert now[1:] == [list_profile(store, profile) for profile in store.profiles()[1:]]
        last = now
