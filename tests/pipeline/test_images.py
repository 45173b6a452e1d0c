import gzip

import numpy as np
import pytest
from helpers import files_in, gray, mnist_folder, write_bars
from sklearn import metrics

import graybox


@pytest.fixture
def bars(tmp_path):
    folder = write_bars(tmp_path / "downloads/bars")
    assert gray("import", folder, "--action-names", "top,middle,bottom").code == 0
    return folder


@pytest.mark.parametrize("tree_type", ["sdt", "ant"])
@pytest.mark.slow
def test_a_tree_learns_the_labels_and_its_score_is_noted(tree_type, bars):
    tree = gray("distill", "bars", tree_type, "--batch-size", 32, "--json").json
    assert (tree["env"], tree["oracle"]) == (None, None)
    assert tree["validation_accuracy"] > 0.9
    result = gray("evaluate", tree["ref"], "--json").json
    assert (result["images"], result["classes"][2]["name"]) == (90, "bottom")
    assert result["accuracy"] > 0.9
    assert gray("show", tree["ref"], "--json").json["score"]["mean"] == 100 * result["accuracy"]


@pytest.mark.slow
def test_a_teacher_gives_the_targets(bars):
    gray("train", "bars", "cnn", "8k", "--name", "sage")
    gray("train", "bars", "CNN", "1", "--name", "fool")
    assert gray("evaluate", "sage", "--json").json["accuracy"] > 0.9
    taught, misled = (
        gray("distill", "bars", "sdt", "--teacher", name, "--batch-size", 32, "--json").json
        for name in ("sage", "fool")
    )
    assert taught["oracle"] == "default/sage"
    assert taught["validation_accuracy"] > 0.9 > misled["validation_accuracy"]


def test_python_needs_no_storage(tmp_path, storage):
    folder = write_bars(tmp_path / "bars")
    tree = graybox.distill(folder, "sdt", depth=3, batch_size=32)
    assert graybox.evaluate(tree, folder).accuracy > 0.9
    assert not files_in(storage)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("distill bars cart", "Use sdt or ant"),
        ("distill bars sdt --rounds 2", "Leave --rounds out"),
        ("distill bars sdt --view gray", "Views are of Atari"),
        ("distill bars sdt --teacher pong-oracle", "did not learn the images"),
        ("explain bars", "gray distill"),
        ("generate mnist-sdt 10", "no game to play"),
        ("evaluate mnist-sdt", "gray import FOLDER"),
        ("evaluate mnist-sdt --env bars", "28 by 28"),
    ],
)
def test_what_images_cannot_do_gets_one_message(command, message, bars):
    assert message in gray(*command.split()).refusal


@pytest.mark.slow
def test_on_mnist_a_tree_beats_the_thesis_and_its_measures_are_scikit_learns():
    dataset = gray("import", mnist_folder(), "--json").json
    assert (dataset["name"], dataset["game"], dataset["steps"]) == ("mnist", "MNIST", 60_000)
    gray("distill", "mnist", "sdt", "--depth", 5, "--epochs", 12, "--name", "five")
    found = gray("evaluate", "five", "--json").json
    assert found["accuracy"] > 0.926

    images, labels = (
        np.frombuffer(gzip.decompress((mnist_folder() / name).read_bytes()), np.uint8)
        for name in ("t10k-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte.gz")
    )
    pair = labels[8:], graybox.load("five").predict(images[16:].reshape(-1, 1, 28, 28))[0]
    assert found["confusion"] == metrics.confusion_matrix(*pair).tolist()
    assert found["accuracy"] == metrics.accuracy_score(*pair)
    expected = metrics.precision_recall_fscore_support(*pair, average="macro")[:3]
    assert [found["precision"], found["recall"], found["f1"]] == pytest.approx(expected)
    assert f"accuracy {100 * found['accuracy']:.2f} %" in gray("evaluate", "five").out
