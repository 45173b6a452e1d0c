"""The settings of `distill` that depend on the tree, the data and the preset."""

from math import ceil
from typing import Any

from msgspec import structs

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.settings.verbs import NEURAL_TYPES, DistillSettings

_FEWEST_UPDATES = 400
_MOST_LEAVES = {"oblique": 64, "ant": 64}

_NEURAL = {"epochs": 6, "batch_size": 256, "learning_rate": 0.03, "temperature": 0.25}
_DEFAULTS: dict[tuple[str, str], dict[str, Any]] = {
    ("sdt", "play"): _NEURAL | {"smoothness": 1.0, "balance": 0.1},
    ("ant", "play"): _NEURAL | {"growth_epochs": 3, "smoothness": 1.0, "balance": 0.0},
    ("sdt", "images"): {"epochs": 30, "batch_size": 512, "learning_rate": 0.5, "balance": 1.0},
    ("ant", "images"): {"epochs": 12, "growth_epochs": 3, "batch_size": 512, "learning_rate": 0.1},
    ("sdt", "thesis"): {"epochs": 50, "batch_size": 64, "learning_rate": 0.1, "balance": 0.1},
    ("ant", "thesis"): {
        "epochs": 50,
        "growth_epochs": 20,
        "batch_size": 64,
        "learning_rate": 0.001,
    },
}


def plays_rounds(settings: DistillSettings) -> bool:
    return settings.preset == "default" if settings.rounds is None else settings.rounds > 0


def resolved(
    settings: DistillSettings, tree_type: str, env: EnvSpec, samples: int | None = None
) -> DistillSettings:
    """With everything that was left open filled in."""
    _check_fit(settings, tree_type, env)
    _check_size(settings, tree_type)
    published, thesis = settings.preset != "default", settings.preset == "thesis"
    data = "thesis" if thesis else "images" if env.images else "play"
    defaults = {
        "mode": "soft" if thesis else "hard",
        "view": ("thesis" if thesis else "gray-motion") if env.is_atari else None,
        "rounds": 0 if env.images or not plays_rounds(settings) else 3 if env.is_atari else 6,
        "round_steps": 30_000 if env.is_atari else 5_000,
        "temperature": 1.0 if settings.teacher else 0.0,
        **_DEFAULTS.get((tree_type, data), {}),
    }
    if samples and tree_type in NEURAL_TYPES and not (published or env.has_pixels):
        # A few passes over a short recording are too few steps to learn in.
        batches = ceil(samples / (settings.batch_size or _NEURAL["batch_size"]))
        defaults["epochs"] = max(_NEURAL["epochs"], ceil(_FEWEST_UPDATES / batches))
    if tree_type == "ant" and settings.depth is None:
        defaults["max_leaves"] = _MOST_LEAVES["ant"] if thesis else 16 if env.images else 8
    depth = settings.depth
    if tree_type == "sdt":
        fitting = (settings.max_leaves or 1 << (depth or 4)).bit_length() - 1
        depth = min(depth or fitting, fitting)
    return structs.replace(
        settings,
        **{name: value for name, value in defaults.items() if getattr(settings, name) is None},
        depth=depth,
        leaves="constant" if published else settings.leaves,
        merge=settings.merge and not published and env.is_atari,
        weigh=settings.weigh and not published and not env.images,
    )


def _check_fit(settings: DistillSettings, tree_type: str, env: EnvSpec) -> None:
    neural = tree_type in NEURAL_TYPES
    of_view = (settings.view, settings.threshold, settings.threshold_level)
    refusals = [
        (
            env.has_pixels and not neural,
            "cart and oblique are for named features, and these are pixels. Use sdt or ant.",
        ),
        (
            env.images and settings.refine,
            "--refine tunes a tree by play, and these are labelled images. Leave it out.",
        ),
        (
            not env.is_atari and any(value is not None for value in of_view),
            "Views are of Atari screens, and this is none. Leave --view and --threshold out.",
        ),
        (
            neural and env.is_continuous,
            f"An {tree_type} chooses among actions, and these are continuous. Use oblique.",
        ),
        (
            settings.preset == ("paper" if neural else "thesis"),
            "The thesis preset is for sdt and ant, and the paper's for cart and oblique. "
            "Choose the other, or leave --preset out.",
        ),
        (
            tree_type != "ant" and (settings.srds or settings.growth_epochs),
            "--srds and --growth-epochs say how an ant grows. Use ant, or leave them out.",
        ),
        (
            tree_type == "ant" and settings.refine and not env.is_atari,
            "On named features, --refine tunes trees with constant leaves. Use oblique, "
            "or raise an ant's --epochs.",
        ),
        (
            env.images and settings.min_return is not None,
            "Labelled images have no returns. Leave --min-return out.",
        ),
        (
            settings.teacher and not env.images,
            "--teacher is for labelled images: a recording has its own scores. Leave it out.",
        ),
    ]
    for refused, message in refusals:
        if refused:
            raise GrayboxError(message)


def _check_size(settings: DistillSettings, tree_type: str) -> None:
    if settings.leaf_limit > (most := _MOST_LEAVES.get(tree_type, settings.leaf_limit)):
        raise GrayboxError(
            f"An {tree_type} tree has at most {most} leaves. Lower --depth or --max-leaves, "
            f"or use {'sdt' if tree_type == 'ant' else 'cart'}."
        )
