import pytest

from graybox import GrayboxError
from graybox.fitters.fit_request import FitRequest
from graybox.settings.toml_file import read_args_file


@pytest.fixture
def read(tmp_path):
    def settings_in(content):
        (tmp_path / "args.toml").write_bytes(content)
        return FitRequest.parse("sdt", read_args_file(tmp_path / "args.toml", "sdt")).typed

    return settings_in


@pytest.mark.parametrize(
    "content",
    [
        b'depth = 3\nbatch_size = 64\nmode = "soft"',
        b'\xef\xbb\xbf# mine\r\n\r\nDepth = 3\r\nbatch-size = 64\r\nMODE = "Soft"\r\n',
        b'[SDT]\ndepth = "3"\nbatch_size = 64.0\nmode = "soft"',
    ],
)
def test_a_file_as_people_type_it_gives_the_same_settings(content, read):
    assert read(content) == {"depth": 3, "batch_size": 64, "mode": "soft"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"dept = 3", "Did you mean depth"),
        (b"depth: 3", "line 1"),
        (b"depth = 2.5", "a whole number from 1 to 10"),
        (b"depth = 2\nDepth = 3", "twice"),
        (b"depth = 2\n[sdt]\ndepth = 3", "twice"),
        ("depth = 3".encode("utf-16"), "Save it as UTF-8"),
        (b"#" * 200_000, "100,000 bytes"),
    ],
    ids=range(7),
)
def test_a_wrong_file_names_its_fault(content, message, read):
    with pytest.raises(GrayboxError, match=message):
        read(content)
