import socket
import subprocess
import sys

import pytest
from helpers import GRAY, files_in, gray

from graybox import GrayboxError
from graybox.fitters.shared_settings import FitterSettings
from graybox.settings.fields import parse_settings
from graybox.settings.step_counts import parse_steps


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train ALE/Pang-v5 ppo 10", "Did you mean ALE/Pong-v5?"),
        ("train ALE/Pong-v5 sarsa 10", "Choose one of: DQN, A2C, PPO"),
        ("train nowhere ALE/Pong-v5 ppo 10", "There is no profile 'nowhere'"),
        ("train gallery ALE/Pong-v5 ppo 10", "read-only"),
        ("train ALE/Pong-v5 ppo 10 --name boxer", "exists already"),
        ("train ALE/Pong-v5 ppo 10 --device cuda:99", "--device cpu"),
        ("train ALE/Pong-v5 ppo", "The arguments are"),
        ("generate boxr 10", "Did you mean boxer?"),
        ("generate bouts 10", "cannot play"),
        ("generate ALE/Pong-v5 fighter 10", "another game"),
        ("generate ALE/Boxing-v5 ppo boxer 10", "not trained with PPO"),
        ("distill boxer sdt", "is no dataset"),
        ("distill bouts forest", "Unknown tree type"),
        ("distill bouts sdt --depth 40", "from 1 to 10"),
        ("distill bouts ant --max-leaves 65", "at most 64 leaves"),
        ("distill bouts ant --depth 7", "at most 64 leaves"),
        ("distill bouts sdt --max-leaves 2000", "from 1 to 1,024"),
        ("distill bouts sdt --refine lots", "refine must be a whole number"),
        ("distill bouts ant --preset paper", "paper preset is for cart and oblique"),
        ("distill bouts sdt --teacher boxer", "for labelled images"),
        ("distill bouts sdt --threshold otsu", "adaptive-mean"),
        ("train bouts cnn 10", "learns labelled images"),
        ("distill bouts sdt --smoothness nan", "smoothness must be"),
        ("distill bouts sdt absent.toml", "no settings file"),
        ("evaluate fighter --env ALE/Pong-v5", "another game"),
        ("evaluate fighter --mode sampled", "Unknown mode for a tree"),
        ("evaluate fighter --episodes 0", "episodes must be"),
        ("show default/../default/boxer", "names no stored model"),
        ("show elsewhere/tree.safetensors", "There is no file"),
        ("explain absent.zip", "There is no file"),
        ("remove gallery/pong-tree", "read-only"),
        ("profile-delete gallery --yes", "read-only"),
        ("profile-set nowhere", "There is no profile"),
        ("help evalute", "Did you mean evaluate?"),
    ],
)
def test_bad_input_gets_one_message_and_harms_nothing(command, message, made):
    before = files_in(made)
    assert message in gray(*command.split()).refusal
    assert files_in(made) == before


def test_a_busy_port_gets_one_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in gray("web", "--no-browser", "--port", port).refusal


@pytest.mark.parametrize(
    ("words", "profile"),
    [
        ("lab default/boxer", "lab"),
        ("ALE/Boxing-v5 boxer", "default"),
        ("Boxing-v5 dqn boxer", "default"),
        ("lab ALE/Boxing-v5 default/boxer", "lab"),
        ("lab ALE/Boxing-v5 DQN default/boxer", "lab"),
    ],
)
def test_generate_tells_its_leading_arguments_apart(words, profile, made):
    gray("profile-create", "lab")
    result = gray("generate", *words.split(), 5, "--json")
    assert result.json["ref"] == f"{profile}/boxer_data_5"
    assert f"Next: gray distill {profile}/boxer_data_5 ant" in result.err


def test_flags_override_the_settings_file_and_a_taken_name_gains_a_suffix(made, tmp_path):
    file = tmp_path / "args.toml"
    file.write_text("depth = 3\nrounds = 0\nepochs = 1\n")
    first = gray("distill", "bouts", "SDT", file, "--depth", 1, "--json").json
    second = gray("distill", "default", "bouts", "sdt", file, "--depth", 1, "--json").json
    assert (first["settings"]["depth"], first["settings"]["epochs"]) == (1, 1)
    assert (first["name"], second["name"]) == ("Boxing-v5_sdt_1", "Boxing-v5_sdt_1-2")


def test_profiles_are_made_chosen_and_deleted_only_when_confirmed(storage):
    gray("profile-create", "my lab")
    gray("profile-set", "My Lab")
    assert gray("info", "--json").json["profile"] == "my lab"
    assert gray("profile-delete", typed="\n").code == 2
    assert (storage / "my lab").exists()
    assert gray("profile-delete", typed="y\n").code == 0
    facts = gray("info", "--json").json
    assert (facts["profile"], facts["profiles"]) == ("default", ["gallery", "default"])


def test_the_storage_flag_stands_before_or_after_the_command(made_once):
    before, after = ("--storage", made_once, "list"), ("list", "--storage", made_once)
    assert "default/fighter" in gray(*before).out
    assert gray(*before).out == gray(*after).out


@pytest.mark.parametrize("text", ["100000", "100_000", "100,000", "1e5", "100k", "0.1M"])
def test_steps_are_read_as_people_type_them(text):
    assert parse_steps(text) == 100_000
    settings = parse_settings(FitterSettings, {"refine": text, "round-steps": text})
    assert settings.refine == settings.round_steps == 100_000


@pytest.mark.parametrize("text", ["0", "100.000", "1,5", "1e99", "many", "0.0001k"])
def test_doubtful_steps_are_refused(text):
    with pytest.raises(GrayboxError, match="STEPS must be"):
        parse_steps(text)


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "graybox", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "numpy", "gymnasium", "flask"}


def test_output_is_utf_8_in_a_pipe_of_another_encoding(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "Φ" in subprocess.check_output([*GRAY, "show", "cartpole-tree"], encoding="utf-8")
