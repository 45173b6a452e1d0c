import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import files_in, gray

from graybox.store.storage import Storage


@pytest.mark.parametrize(
    "name", ["../up", "a/b", "a\\b", "/root", "..", ".hidden", "", "con", "end.", "x" * 101]
)
def test_a_name_that_is_no_plain_file_name_is_refused(name, made):
    before = files_in(made.parent)
    assert "plain name" in gray("profile-create", name).refusal
    assert "plain name" in gray("generate", "boxer", 10, "--name", name).refusal
    assert files_in(made.parent) == before


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.999])
@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("boxer.zip", "evaluate boxer"),
        ("bouts.dataset", "distill bouts sdt"),
        ("fighter.safetensors", "evaluate fighter"),
    ],
)
def test_a_truncated_file_is_named_and_the_rest_still_lists(file, command, kept, made):
    path = made / "default" / file
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    before = files_in(made)
    assert f"{file} is damaged or incomplete" in gray(*command.split()).refusal
    listing = gray("list", "--json")
    assert (len(listing.json), file in listing.err) == (2, True)
    assert files_in(made) == before
    assert gray("remove", path.stem).code == 0
    assert not path.exists()


def test_a_changed_byte_in_a_tree_is_noticed(made):
    path = made / "default/fighter.safetensors"
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    assert "damaged" in gray("evaluate", "fighter").refusal


def test_links_survive_renaming(made):
    (made / "default/boxer.zip").rename(made / "default/champion.zip")
    assert gray("show", "fighter", "--json").json["oracle"] == "default/champion"


def test_a_ref_is_a_name_a_profile_and_name_or_a_path(made, tmp_path):
    copy = shutil.copy(made / "default/fighter.safetensors", tmp_path)
    refs = ["fighter", "FIGHTER", "default/fighter", made / "default/fighter.safetensors", copy]
    assert len({gray("show", ref, "--json").json["id"] for ref in refs}) == 1
    assert "outside the storage" in gray("remove", copy).refusal


def test_writers_of_one_name_each_keep_their_file(storage):
    def write(number):
        return Storage(storage).profile().add("tree", "same", lambda p: p.write_text(str(number)))

    with ThreadPoolExecutor(8) as pool:
        entries = list(pool.map(write, range(16)))
    assert [entry.path.read_text() for entry in entries] == [str(n) for n in range(16)]


def test_a_failed_write_leaves_nothing(storage):
    def fail(path):
        path.write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Storage(storage).profile().add("tree", "half", fail)
    assert [path.name for path in files_in(storage)] == ["profile.json"]
