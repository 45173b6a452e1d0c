import gzip
import shutil

import numpy as np
import pytest
from helpers import files_in, gray, idx_bytes, write_bars

IMAGES, LABELS = "train-images-idx3-ubyte", "train-labels-idx1-ubyte"


@pytest.fixture
def folder(tmp_path):
    return write_bars(tmp_path / "bars")


def gzipped(file):
    file.with_name(f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes()))


def in_own_folder(file):
    content = file.read_bytes()
    file.unlink()
    file.mkdir()
    (file / file.name).write_bytes(content)


SAVINGS = {
    "gzipped": lambda file: (gzipped(file), file.unlink()),
    "both ways": gzipped,
    "unpacked by a browser": lambda file: file.rename(f"{file}.gz"),
    "dotted, in capitals": lambda f: f.rename(f.with_name(f.name.replace("-idx", ".idx").upper())),
    "each in a folder": in_own_folder,
    "with a hidden twin": lambda file: file.with_name(f"._{file.name}").write_bytes(b"junk"),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_however_the_files_were_saved_they_give_the_same_dataset(saving, folder):
    clean = gray("import", folder, "--json").json
    for file in list(folder.iterdir()):
        SAVINGS[saving](file)
    assert (clean["kind"], clean["steps"], clean["test_images"]) == ("dataset", 600, 90)
    assert gray("import", folder, "--json").json["id"] == clean["id"]


def test_a_zip_of_the_folder_or_one_of_its_files_stands_for_it(folder, tmp_path):
    archive = shutil.make_archive(tmp_path / "archive", "zip", tmp_path, folder.name)
    paths = (folder, archive, folder / LABELS)
    assert len({gray("import", path, "--json").json["id"] for path in paths}) == 1


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        (IMAGES, lambda content: content[:-1], "is cut short"),
        (IMAGES, lambda content: content + b"\0", "is too long"),
        (IMAGES, lambda content: content[:9], "damaged or incomplete"),
        (IMAGES, lambda content: gzip.compress(content)[:-2000], "damaged or incomplete"),
        (IMAGES, lambda content: b"", "is no IDX file"),
        (IMAGES, lambda content: b"<html>Not found</html>", "is no IDX file"),
        (IMAGES, lambda content: content[:4] + b"\xff" * 12, "The limits are"),
        (IMAGES, lambda content: idx_bytes(np.zeros((0, 12, 10))), "has no rows"),
        (IMAGES, lambda content: idx_bytes(np.zeros((600, 5, 5))), "differ in size"),
        (LABELS, lambda content: idx_bytes(np.arange(7)), "600 train images but 7 labels"),
        (LABELS, lambda content: idx_bytes(np.full(600, 2)), "has the label 2"),
    ],
)
def test_a_bad_file_gets_one_message_and_stores_nothing(name, spoil, message, folder, storage):
    (folder / name).write_bytes(spoil((folder / name).read_bytes()))
    assert message in gray("import", folder).refusal
    assert not files_in(storage)


def test_a_missing_file_and_two_that_differ_are_named(folder):
    (folder / f"{LABELS}.gz").write_bytes(idx_bytes(np.zeros(600)))
    assert f"{LABELS}.gz differ" in gray("import", folder).refusal
    (folder / IMAGES).unlink()
    assert f"lacks {IMAGES}" in gray("import", folder).refusal
