"""What is dropped at once is sorted into imports, and the Import tab's fields become options."""

import shutil

import pytest
from helpers import ROOT, write_bars, write_zip

from graybox.envs.record import WrapperRecord
from graybox.errors import GrayboxError
from graybox.store.storage import Storage
from graybox.web.lab.held_models import HeldModels
from graybox.web.lab.upload_form import UploadForm
from graybox.web.lab.upload_parts import parts_of, passed_over
from graybox.web.lab.uploads import upload_request


@pytest.fixture
def dropped(tmp_path):
    def drop(*names):
        for path in (tmp_path / "upload" / name for name in names):
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.suffix == ".zip":
                write_zip(path, {"data": "{}", "policy.pth": ""})
            else:
                path.write_text("x,action\n1,0")
        return tmp_path / "upload"

    return drop


@pytest.mark.parametrize(
    ("names", "sources", "refused"),
    [
        ("a.zip b.zip c.csv", "a.zip b.zip c.csv", ""),
        ("a.zip config.yml args.yml vecnormalize.pkl", "a.zip", ""),
        ("a.zip a/config.yml a/vecnormalize.pkl", "a.zip", ""),
        ("one/a.zip two/a.zip", "one two", ""),
        ("a.onnx a.onnx.data a.pkl study.toml", "a.onnx", "a.pkl study.toml"),
        ("main_data.hdf5 metadata.json", "upload", ""),
    ],
)
def test_files_that_belong_together_are_one_import(names, sources, refused, dropped):
    parts = parts_of(dropped(*names.split()))
    assert [path.name for path in parts.sources] == sources.split()
    assert [path.name for path in parts.refusals] == refused.split()


def test_the_files_of_a_set_of_images_are_one_import_beside_a_tree(tmp_path):
    upload = write_bars(tmp_path / "upload", 12, 3)
    tree = shutil.copy(ROOT / "models/cartpole-tree.safetensors", upload / "tree.safetensors")
    assert parts_of(upload).sources == [upload, tree]


def test_what_a_folder_holds_beside_its_agent_is_named(dropped):
    [folder] = parts_of(dropped("run/a.zip", "run/a.pkl", "run/play.csv")).sources
    assert [path.name for path in passed_over(folder)] == ["play.csv"]


def test_the_fields_are_read_as_their_flags_are():
    fields = {"env_kwargs": "g=9.8", "wrapper": "FrameSkip:skip=2\n", "frame_stack": "3"}
    options = UploadForm.of(fields | {"action_names": "a, b", "frame_skip": ""}, "").options()
    assert (options.env_kwargs, options.frame_stack, options.frame_skip) == ({"g": 9.8}, 3, None)
    assert options.wrappers == (WrapperRecord("FrameSkip", {"skip": 2}),)
    assert options.action_names == ["a", "b"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"stats": "none"}, "Statistics came with the agent"),
        ({"stats": "b.pkl"}, "Choose one of: none"),
        ({"env_kwargs": "xml_file=a.xml"}, "xml_file names a file"),
    ],
)
def test_fields_that_cannot_be_followed_are_refused(fields, cause, dropped):
    form = UploadForm.of(fields, "default")
    with pytest.raises(GrayboxError, match=cause):
        upload_request(Storage(), form, HeldModels(Storage()), dropped("a.zip", "a.pkl"))
