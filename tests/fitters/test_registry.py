import subprocess
import sys
from typing import Annotated

import pytest
from helpers import PONG, gray
from msgspec import Meta, structs

import graybox
from graybox import GrayboxError
from graybox.envs.images.spec import ImageSetSpec
from graybox.envs.resolving import resolve_env
from graybox.fitters.fit_request import FitRequest
from graybox.fitters.fitter import Fitter
from graybox.fitters.registry import fitters, register
from graybox.fitters.resolve_settings import resolve_settings
from graybox.fitters.shared_settings import FitterSettings

CART_POLE = resolve_env("CartPole-v1")
DIGITS = ImageSetSpec.of("", 28, 28, tuple("0123456789"))


def resolved(tree_type, env, **typed):
    return resolve_settings(FitRequest.parse(tree_type, typed), env)


@pytest.mark.parametrize(
    ("tree_type", "env", "typed", "expected"),
    [
        ("sdt", PONG, {}, {"depth": 4, "view": "gray-motion", "rounds": 3, "temperature": 0.25}),
        ("sdt", PONG, {"max_leaves": 40}, {"depth": 5, "max_leaves": 32, "round_steps": 30_000}),
        (
            "sdt",
            PONG,
            {"preset": "thesis"},
            {"mode": "soft", "view": "thesis", "rounds": 0, "weigh": False},
        ),
        (
            "sdt",
            CART_POLE,
            {"preset": "thesis", "epochs": 2},
            {"view": None, "epochs": 2, "batch_size": 64},
        ),
        ("sdt", DIGITS, {"teacher": "cnn"}, {"temperature": 1, "epochs": 30, "smoothness": 0}),
        ("ant", DIGITS, {}, {"max_leaves": 16, "temperature": 0, "learning_rate": 0.1}),
        ("ant", DIGITS, {"depth": 5}, {"max_leaves": 32}),
        ("cart", CART_POLE, {"depth": 2, "max_leaves": 9}, {"max_leaves": 4, "rounds": 6}),
        ("oblique", CART_POLE, {"preset": "paper"}, {"leaves": "constant", "rounds": 0}),
    ],
)
def test_defaults_follow_the_type_the_data_and_the_preset(tree_type, env, typed, expected):
    assert structs.asdict(resolved(tree_type, env, **typed)).items() >= expected.items()


@pytest.mark.parametrize("tree_type", fitters())
def test_resolved_settings_lack_only_what_may_be_absent(tree_type):
    absent = {
        name
        for name, value in structs.asdict(resolved(tree_type, CART_POLE)).items()
        if value is None
    }
    limits = {"depth", "max_terms", "digits", "min_return"}
    assert absent <= {*limits, "view", "threshold", "threshold_level", "teacher"}


def test_a_flag_of_another_fitter_is_a_warning_and_changes_nothing(samples):
    plain = gray("distill", "play", "cart", "--rounds", 0, "--json")
    odd = gray("distill", "play", "cart", "--rounds", 0, "--epochs", 50, "--srds", "--json")
    assert "Warning" not in plain.err
    assert "Warning: --epochs is for sdt and ant, so cart ignores it." in odd.err
    assert "Warning: --srds is for ant, so cart ignores it." in odd.err
    assert (odd.json["id"], odd.json["settings"]) == (plain.json["id"], plain.json["settings"])
    with pytest.warns(UserWarning, match="^growth_epochs is for ant, so cart ignores it"):
        assert (
            graybox.distill("play", "cart", rounds=0, growth_epochs=2).leaves
            == plain.json["leaves"]
        )


def test_a_studys_keys_leave_out_only_the_defaults_that_never_vary():
    """Other keys would make a finished study run again."""
    fixed = {
        "leaves": "linear",
        "preset": "default",
        "weigh": True,
        "merge": True,
        "sparsity": 1,
        "refine": 0,
        "grow": "level",
        "srds": False,
        "prune": True,
        "seed": 0,
        "device": "auto",
        "features": (),
        "ignore": (),
        "require": (),
    }
    for tree_type in fitters():
        usual = structs.asdict(resolved("ant", CART_POLE)) | structs.asdict(
            resolved(tree_type, CART_POLE)
        )
        request = FitRequest.parse(tree_type, usual | {"merge": True})
        assert request.changed().keys() == request.typed.keys() - fixed.keys()
        assert FitRequest.parse(tree_type, fixed).changed() == {}


def test_help_takes_each_default_from_its_setting():
    shown = " ".join(gray("help", "distill").out.split())
    assert "[default: hard (soft with the thesis preset)]" in shown
    assert "[default: for sdt, 6 (30 on images, 50 with the thesis preset); for ant, 6 (12" in shown
    assert "[default: 100 (30 on Atari)]" in " ".join(gray("help", "audit").out.split())


def test_help_loads_no_heavy_library():
    script = "import sys; from graybox.cli.main import make_app; make_app(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "graybox.fitters.types.ant" in loaded
    assert not {"numpy", "torch", "gymnasium"} & set(loaded)


class Clashing(FitterSettings, frozen=True):
    epochs: Annotated[bool, Meta(description="Others count theirs.")] = False


class Reserved(FitterSettings, frozen=True):
    samples: Annotated[int, Meta(ge=0, le=9, description="A study has this key.")] = 0


class Undescribed(FitterSettings, frozen=True):
    patience: int = 3


class Unlimited(FitterSettings, frozen=True):
    patience: Annotated[int, Meta(gt=0, description="It has no upper limit.")] = 3


class Listed(FitterSettings, frozen=True):
    widths: Annotated[tuple[int, ...], Meta(description="No flag takes a tuple of numbers.")] = ()


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"fit": Fitter.fit}, "a method `fit`"),
        ({"name": "My tree"}, "a `name` in lower case"),
        ({"name": "cart"}, "called cart already"),
        ({"settings_type": Clashing}, "epochs is of another type"),
        ({"settings_type": Reserved}, "uses the key samples"),
        ({"settings_type": Undescribed}, "Annotate the setting Undescribed.patience"),
        ({"settings_type": Unlimited}, "Unlimited.patience its limits"),
        ({"settings_type": Listed}, "Make the setting Listed.widths an int"),
    ],
)
def test_an_unfit_fitter_is_refused_and_not_registered(parts, message):
    known = fitters()
    with pytest.raises(GrayboxError, match=message):
        register(type("Mine", (Fitter,), {"name": "mine", "summary": "", "fit": print} | parts))
    assert fitters() == known
