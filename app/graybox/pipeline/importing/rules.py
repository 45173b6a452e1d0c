"""Importing a text of rules as a tree."""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from msgspec import UNSET

from graybox.envs.episode_starts import Purpose, training_starts
from graybox.envs.resolving import env_for_model
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.pipeline.default_names import as_name
from graybox.pipeline.importing.options import ImportOptions, Tell, resolve_current_env
from graybox.play.policy import Policy
from graybox.play.rollout import play
from graybox.spaces.outliers import UsualValues
from graybox.store.entries import Entry
from graybox.store.logs.readers.text_file import encoding_of
from graybox.store.profiles import Profile
from graybox.store.rules_file import holds_rules, sample_lines
from graybox.store.tree_file import tree_id, write_tree
from graybox.trees.lineage import WRITTEN, Lineage
from graybox.trees.proof.proof_words import broken_requirements
from graybox.trees.reading.assembling import assembled, blank_tree
from graybox.trees.reading.rules import RulesReader
from graybox.trees.tree import EXAMPLES, Examples, Tree
from graybox.views.feature_steps import Recent
from graybox.views.feature_view import FeatureView
from graybox.views.found_objects import object_view
from graybox.views.named_views import has_objects, plain_view
from graybox.views.view import View

MAX_RULES_BYTES = 1_000_000
_MAPS = re.compile(r"^if map \d+ says yes:", re.M)
_OTHER_MODE = re.compile(r"^\(This is the hard path\.", re.M)
_NO_MAPS = "Only a tree on named features or on objects has rules to read."


def are_rules(path: Path, options: ImportOptions) -> bool:
    """A lone move looks like nothing in particular, but one line with no cells is no log."""
    lines = sample_lines(path)
    is_one_move = len(lines) == 1 and not re.search(r"[,;|\t]", lines[0])
    return holds_rules(path) or bool(options.like or (options.env and is_one_move))


def import_rules(
    profile: Profile, path: Path, options: ImportOptions, name: str | None, tell: Tell
) -> Entry:
    text, like = _text_of(path), options.like
    env, view = _env_and_view(path, options, tell)
    written = RulesReader(env, view).read(text, path.name)
    if isinstance(like, Tree):
        base = replace(like, env=env, view=view, mode="hard", faithful=None, front={})
    else:
        base = blank_tree(env, view)
        base = _with_examples(
            base, like.with_env(env) if like else assembled(written.root, base)[0]
        )
    tree, has_stale_numbers = assembled(written.root, base)
    tree = replace(tree, lineage=_lineage(like), settings={"imported": path.name})

    if written.titles:
        first, *rest = written.titles
        lines = f"lines {first} to {rest[-1]}" if rest else f"line {first}"
        title = text.splitlines()[first - 1].strip()[:60]
        tell(
            f"Warning: The rules are read without {lines}, taken for a title: {title!r}. "
            "Begin a remark with '#'."
        )
    if has_stale_numbers:
        tell("The numbers in the comments no longer fit, so the tree is numbered anew.")
    if _OTHER_MODE.search(text):
        tell("The text gives only the hard path, so the tree is stored in mode hard.")
    for sentence in (broken := broken_requirements(tree)):
        tell(f"Warning: {sentence}")
    if tree.lineage.requirements and not broken:
        tell("The rules that stay with the tree are proved again, and still hold.")
    return profile.add("tree", name or as_name(path.stem), lambda at: write_tree(at, tree))


def _text_of(path: Path) -> str:
    if not path.is_file():
        raise GrayboxError(f"There is no file {path}. Check its name and its folder.")
    if (size := path.stat().st_size) > MAX_RULES_BYTES:
        raise GrayboxError(
            f"{path} holds {size:,} bytes, over the limit of {MAX_RULES_BYTES:,} for rules. "
            "Use fewer leaves or terms, or import the tree's own file."
        )
    try:
        text = path.read_text(encoding_of(path))
    except (GrayboxError, UnicodeError):
        text = "\0"
    if "\0" in text:
        raise GrayboxError(f"{path} is no text of rules. Save them as plain text, in UTF-8.")
    if _MAPS.search(text):
        raise GrayboxError(f"{path} names weight maps, but does not hold them. {_NO_MAPS}")
    return text


def _env_and_view(path: Path, options: ImportOptions, tell: Tell) -> tuple[EnvSpec, View]:
    options.check_no_columns(path)
    like, names = options.like, (options.feature_names, options.action_names)
    if options.statistics or options.frame_skip:
        raise GrayboxError("Rules are in the game's own units. Leave --stats and --frame-skip out.")
    if like and (options.wrappers or options.frame_stack):
        raise GrayboxError("--like lends its wrappers and its memory. Leave the other flags out.")
    if like:
        env = env_for_model(like.env, options.env, options.env_kwargs).with_names(*names)
        # A tree's own view is kept as it is stored, unless that holds names that have changed.
        is_kept = isinstance(like, Tree) and options.feature_names is None
        view = like.view if is_kept else like.view.in_own_units(env)
    elif options.env:
        env = resolve_current_env(options.env, options.env_kwargs, tell, options.wrappers)
        env = env.with_names(*names)
        view = plain_view(env)
        if (frames := options.frame_stack or 1) > 1 and view.features(env):
            view = FeatureView(view.shape[0], (Recent(frames),))
        view = view.readable(env)
    else:
        raise GrayboxError(
            f"{path.name} holds rules, which do not say what they play. Give the environment "
            "(--env ID), or the tree that they were exported from (--like TREE)."
        )
    if view.features(env):
        return env, view
    if isinstance(like, Tree) or not has_objects(env):
        seer = "That tree sees" if isinstance(like, Tree) else f"{env.title} shows"
        raise GrayboxError(f"{seer} only pixels. {_NO_MAPS}")
    tell(f"The rules are read on the objects that are found in {env.title}.")
    return env, object_view(env)


def _with_examples(tree: Tree, player: Policy) -> Tree:
    """Give the tree the first states of a model's play, by which the viewer scales its sums."""
    starts = training_starts(0, Purpose.RECORDING, scrambled=False)
    games = play(player, starts, [tree.view], emulators=1)
    moves = list(islice(games, round(EXAMPLES * tree.env.pace)))
    states = np.nan_to_num(np.array([move.observations[1] for move in moves], np.float64))
    examples = Examples(states, np.array([move.action for move in moves]))
    return replace(tree, examples=examples, spread=UsualValues.of(states).spread)


def _lineage(like: Policy | None) -> Lineage:
    if not isinstance(like, Tree):
        return Lineage(WRITTEN, oracle=like.id if like else None)
    old, parent = like.lineage, like.id or tree_id(like)
    return Lineage(
        WRITTEN,
        old.refined,
        old.oracle,
        old.dataset,
        parent=parent,
        requirements=old.requirements or UNSET,
    )
