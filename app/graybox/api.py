"""The Python API. Its verbs work on stored models and on the user's own objects."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory, mkdtemp
from typing import TYPE_CHECKING, Any, TypeAlias, cast
from warnings import warn
from weakref import finalize

import gymnasium

from graybox.analysis.classification import Classification, classify
from graybox.analysis.scoring import score_games
from graybox.envs.images.spec import ImageSetSpec
from graybox.envs.resolving import env_for_model, resolve_env
from graybox.envs.spec import EnvSpec
from graybox.envs.user_builders import Builder
from graybox.errors import GrayboxError
from graybox.exports.formats import export_model, exportable, format_for
from graybox.fitters.fit_request import FitRequest
from graybox.pipeline.dataset_samples import dataset_card
from graybox.pipeline.default_names import as_name, default_name
from graybox.pipeline.generate import generate as record
from graybox.pipeline.importing.any_file import import_path, needs_import
from graybox.pipeline.importing.given_logs import given_log
from graybox.pipeline.importing.images import images_of
from graybox.pipeline.importing.logs import import_table
from graybox.pipeline.importing.options import ImportOptions
from graybox.pipeline.save_tree import save_tree
from graybox.play.policy import Policy
from graybox.progress import Progress, no_progress
from graybox.settings.fields import parse_settings, plain_value
from graybox.settings.objects_settings import ObjectsSettings
from graybox.settings.verbs import (
    DEFAULT_PORT,
    AuditSettings,
    EvaluateSettings,
    ExplainSettings,
    ExportSettings,
    GenerateSettings,
)
from graybox.store.entries import Entry
from graybox.store.image_dataset_file import read_images
from graybox.store.load_model import load_model
from graybox.store.logs.column_choices import COLUMN_OPTIONS, ColumnChoices
from graybox.store.profiles import Profile
from graybox.store.storage import Storage
from graybox.store.tree_file import tree_id
from graybox.terminal import progress_bars, tell
from graybox.trees.audit_result import Audit
from graybox.trees.tree import Tree
from graybox.views.found_objects import doubts_about_new
from graybox.views.viewed_env import ViewedEnv

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv

    from graybox.pipeline.find_objects import FoundObjects
    from graybox.web.server import Viewer

Place = str | PathLike[str]
Env: TypeAlias = "str | Builder | VecEnv | None"
Names = Sequence[str] | None
Titles = str | Sequence[str] | None


@dataclass(frozen=True, eq=False)
class Dataset:
    """A dataset holds the play that `generate` recorded, or that `read_log` read.

    Its files are deleted along with this object, so `save` it to keep it.
    """

    _entry: Entry = field(repr=False)
    _oracle: Policy | None = field(repr=False)
    steps: int
    columns: dict[str, str] = field(default_factory=dict)
    """The role of each column of a log."""


def load(ref: Place, *, storage: Place | None = None) -> Policy:
    """Load the oracle or tree at `NAME`, `PROFILE/NAME` or a path. It has SB3's `predict`."""
    _require(ref, str | PathLike | Policy, "`load` takes a name or a path")
    return _as_policy(ref, None, None, storage)


def make_env(model: Policy) -> gymnasium.Env[Any, Any]:
    """Return the model's environment, with raw rewards and the observations that it sees."""
    if not isinstance(model, Policy):
        raise GrayboxError(
            f"`make_env` takes a model, and not a {type(model).__name__}. "
            "Pass what `graybox.load(NAME)` or `graybox.explain(...)` returns."
        )
    return ViewedEnv(model.env, model.view.undecoded(), draws=True)


def generate(
    agent: Any,
    env: Env = None,
    *,
    steps: int = 20_000,
    env_kwargs: dict[str, Any] | None = None,
    feature_names: Names = None,
    action_names: Names = None,
    storage: Place | None = None,
    progress: bool = False,
    **settings: Any,
) -> Dataset:
    """Record an agent's play. The settings are those of `gray generate`."""
    parsed = parse_settings(GenerateSettings, settings)
    steps = plain_value(steps)
    if not isinstance(steps, int) or steps < 1:
        raise GrayboxError(f"steps must be a whole number from 1, not {steps!r}.")
    policy = _with_names(_as_policy(agent, env, env_kwargs, storage), feature_names, action_names)
    folder = Path(mkdtemp(prefix="graybox-"))
    with _progress(progress) as report:
        entry = record(Profile("", folder), policy, steps, parsed, "play", report)
    dataset = Dataset(entry, policy, steps)
    finalize(dataset, rmtree, folder, ignore_errors=True)
    return dataset


def read_log(
    log: Any,
    env: "str | Builder | None" = None,
    *,
    env_kwargs: dict[str, Any] | None = None,
    feature_names: Names = None,
    action_names: Names = None,
    action_column: Titles = None,
    reward_column: str | None = None,
    episode_column: Titles = None,
    features: Titles = None,
    categories: Titles = None,
    ignore: Titles = None,
    continuous: bool = False,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Dataset:
    """Read logged play, and print what each column is taken for. The keywords override that.

    The log is a path, a data frame, a dictionary of arrays, or `(observations, actions)`.
    """
    if not (found := given_log(log)):
        raise GrayboxError(
            f"{log if isinstance(log, str | PathLike) else f'A {type(log).__name__}'} is no log. "
            "Give a path, a data frame, a dictionary of arrays, or (observations, actions)."
        )
    columns = ColumnChoices.of(
        "python",
        action_column=action_column,
        reward_column=reward_column,
        episode_column=episode_column,
        features=features,
        categories=categories,
        ignore=ignore,
        continuous=continuous,
        sheet=sheet,
        decimal=decimal,
    )
    options = replace(_options(env, env_kwargs, feature_names, action_names), columns=columns)
    (read, name), folder = found, Path(mkdtemp(prefix="graybox-"))
    try:
        entry = import_table(Profile("", folder), read, name, options, as_name(name), _say)
    except BaseException:
        rmtree(folder, ignore_errors=True)
        raise
    card = dataset_card(entry)
    dataset = Dataset(entry, None, card.steps, card.made.settings["columns"])
    finalize(dataset, rmtree, folder, ignore_errors=True)
    return dataset


def distill(
    dataset: Any,
    type: str,
    *,
    storage: Place | None = None,
    progress: bool = False,
    **settings: Any,
) -> Tree:
    """Fit a tree to a dataset or a log. The types and the settings are those of `gray distill`."""
    from graybox.pipeline.distill import distill, oracle_of

    _require(type, str, "The type of a tree is a word")
    is_log = given_log(dataset) is not None
    columns = _take_column_options(settings) if is_log else {}
    request = FitRequest.parse(type, settings)
    dataset = read_log(dataset, **columns) if is_log else dataset
    _require(
        dataset, str | PathLike | Dataset, "`distill` takes what `generate` gives, or its name"
    )
    for warning in request.warnings():
        warn(warning, stacklevel=2)
    with _progress(progress) as report:
        if isinstance(dataset, Dataset):
            tree = distill(dataset._entry, dataset._oracle, request, report)
        else:
            store = Storage(storage)
            with _open_entry(dataset, store, ImportOptions()) as entry:
                tree = distill(entry, oracle_of(store, entry, request), request, report)
    for doubt in doubts_about_new(tree.view, tree.env):
        warn(doubt, stacklevel=2)
    return tree


def find_objects(
    source: Policy | Dataset | Place,
    *,
    rename: Mapping[str, str] | None = None,
    name: str | None = None,
    output: Place | None = None,
    seed: int = 0,
    storage: Place | None = None,
) -> "FoundObjects":
    """Return the `kinds` of object in an Atari game, the `doubts` about them, and their `png`.

    The source is an id, a model or a dataset. `rename` changes names in a stored tree, or in its
    copy `name`. If `output` is given, the picture is written there, and replaces any such file.
    """
    from graybox.pipeline.find_objects import find_objects, find_objects_of, stored_source
    from graybox.pipeline.rename_kinds import rename_kinds

    seed, store = parse_settings(ObjectsSettings, {"seed": seed}).seed, Storage(storage)
    renames = bool(rename) or name is not None
    if isinstance(source, str | PathLike):
        entry = stored_source(store, fspath(source))
        entry = rename_kinds(store, entry, rename or {}, name) if renames else entry
        found = find_objects_of(entry or fspath(source), seed)
    elif renames:
        raise GrayboxError("`rename` changes a stored tree. `save` it, and pass its reference.")
    elif isinstance(source, Dataset):
        found = find_objects_of(source._entry, seed)
    elif isinstance(source, Policy):
        found = find_objects(source.env, source.view, seed)
    else:
        raise GrayboxError("`find_objects` takes an id such as ALE/Pong-v5, a model or a dataset.")
    if output is not None:
        Path(output).write_bytes(found.png)
    return found


def explain(
    agent: Any,
    env: Env = None,
    *,
    env_kwargs: dict[str, Any] | None = None,
    feature_names: Names = None,
    action_names: Names = None,
    storage: Place | None = None,
    progress: bool = False,
    **settings: Any,
) -> Tree:
    """Find the smallest tree that plays as well as the agent, or that agrees with a log.

    The settings are those of `gray explain`.
    """
    from graybox.pipeline.explain.explain_entry import explain_entry
    from graybox.pipeline.explain.explain_oracle import explain

    is_log = given_log(agent) is not None
    columns = _take_column_options(settings) if is_log else {}
    parsed = parse_settings(ExplainSettings, settings)
    if is_log:
        names: dict[str, Any] = {"feature_names": feature_names, "action_names": action_names}
        agent = read_log(agent, _require_unbuilt(env), env_kwargs=env_kwargs, **names, **columns)
        env = env_kwargs = feature_names = action_names = None  # The import has used them up.
    if isinstance(agent, str | PathLike | Dataset):
        options = _options(env, env_kwargs, feature_names, action_names)
        with _open_entry(agent, Storage(storage), options) as entry, _progress(progress) as report:
            tree = explain_entry(entry, options, parsed, report, None)
    else:
        policy = _as_policy(agent, env, env_kwargs, storage)
        with _progress(progress) as report:
            tree = explain(_with_names(policy, feature_names, action_names), parsed, report)
    for doubt in doubts_about_new(tree.view, tree.env):
        warn(doubt, stacklevel=2)
    return tree


def evaluate(
    agent: Any,
    env: Env = None,
    *,
    episodes: int = 100,
    seed: int = 0,
    mode: str | None = None,
    env_kwargs: dict[str, Any] | None = None,
    storage: Place | None = None,
    progress: bool = False,
) -> Any:
    """Play whole games, and return a result with their `mean`, `std` and `returns`.

    Game `i` is reset with `seed + i`.

    A model for images is tested on the test split of its dataset, or of the one at `env`. The
    result then has `accuracy`, `precision`, `recall`, `f1` and `confusion`.
    """
    parsed = parse_settings(EvaluateSettings, {"episodes": episodes, "seed": seed})
    if isinstance(agent, str | PathLike) and not needs_import(Path(agent)):
        agent = load(agent, storage=storage)
    if isinstance(agent, Policy) and isinstance(agent.env, ImageSetSpec):
        return _classify(
            agent.in_mode(mode or agent.mode), agent.env, env, parsed.seed, Storage(storage)
        )
    policy = _as_policy(agent, env, env_kwargs, storage)
    with _progress(progress) as report:
        return score_games(
            policy.in_mode(mode or policy.mode), parsed.episodes, parsed.seed, report
        )


def audit(
    tree: Tree | Place,
    oracle: Any = None,
    *,
    storage: Place | None = None,
    progress: bool = False,
    **settings: Any,
) -> Audit:
    """Audit a tree, and return what `gray audit --json` gives, as attributes.

    The tree's own oracle need not be passed if it is stored.
    """
    from graybox.pipeline.audit import as_auditable_tree, audit, own_oracle

    _require(tree, str | PathLike | Policy, "`audit` takes a tree or its reference")
    parsed = parse_settings(AuditSettings, settings)
    audited = as_auditable_tree(
        load(tree, storage=storage) if isinstance(tree, str | PathLike) else tree
    )
    if oracle is None:
        oracle = own_oracle(Storage(storage), audited)
    elif isinstance(oracle, str | PathLike):
        oracle = load(oracle, storage=storage)
    elif not isinstance(oracle, Policy):
        oracle = _own_policy(oracle, audited.env, {})
    with _progress(progress) as report:
        return audit(audited, oracle, parsed, report)


def save(
    made: Tree | Dataset,
    name: str | None = None,
    *,
    profile: str | None = None,
    storage: Place | None = None,
) -> str:
    """Store a tree or a dataset, and return its reference. Nothing is overwritten."""
    _require(name, str | None, "A name is a string")
    destination = Storage(storage).profile(profile)
    destination.check_free(name)
    if isinstance(made, Dataset):
        own = default_name(made._entry.card.env, "data", made.steps)
        name = name or (made._entry.name if made.columns else own)
        return destination.add_copy("dataset", name, made._entry.path).ref
    if not isinstance(made, Tree):
        raise GrayboxError("`save` takes a tree or a dataset. `gray import` stores an agent.")
    return save_tree(destination, made, name).ref


def export(
    tree: Tree | Place,
    format: str | None = None,
    output: Place | None = None,
    *,
    storage: Place | None = None,
) -> str:
    """Return the tree as `python`, `text`, `json`, `dot`, `svg` or `html`.

    If `output` is given, the result is also written there, and replaces any file of that name.
    """
    _require(tree, str | PathLike | Policy, "`export` takes a tree or its reference")
    _require(format, str | None, "A format is a word, such as python")
    _require(output, str | PathLike | None, "`output` is a path")
    path = None if output is None else Path(output)
    model, file_format = _as_policy(tree, None, None, storage), format or format_for(path)
    if file_format.lower() != "html":
        return export_model(model, file_format, path)

    from graybox.exports.play_exports import export_play

    store, exported = Storage(storage), exportable(model)
    with TemporaryDirectory(prefix="graybox-") as folder:
        scratch = Profile("unsaved", Path(folder))
        entry = store.find_by_id(exported.id) or save_tree(scratch, exported, None)
        return export_play(store, entry, "html", ExportSettings(mode=exported.mode), path).decode()


def serve(
    model: Policy | str | None = None,
    *,
    port: int | None = None,
    browser: bool | None = None,
    block: bool | None = None,
    storage: Place | None = None,
) -> "Viewer | None":
    """Run the viewer until Ctrl-C. A tree that is not stored yet is saved first.

    In a notebook, or with `block=False`, the viewer runs in the background on a free port. The
    result then shows inline, and has `url` and `stop()`.
    """
    from graybox.web import server

    store, port = Storage(storage), plain_value(port)
    ref = None
    if isinstance(model, str):
        ref = store.resolve(model).ref
    elif model is not None:
        _require(model, Policy, "`serve` takes a model or its reference")
        stored = store.find_by_id(model.id or (tree_id(model) if isinstance(model, Tree) else None))
        ref = stored.ref if stored else save(cast(Tree, model), storage=storage)
    # An editor may import ipykernel into a plain script. Only a running kernel is a notebook.
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    in_notebook = hasattr(shell, "kernel")
    opens_browser = not in_notebook if browser is None else browser
    if not in_notebook if block is None else block:
        server.serve(
            store, DEFAULT_PORT if port is None else port, ref, browser=opens_browser, tell=tell
        )
        return None
    viewer = server.Viewer(store, port or 0, ref)
    if opens_browser:
        server.open_browser(viewer.url)
    return viewer


def _classify(
    model: Policy, spec: ImageSetSpec, dataset: Any, seed: int, store: Storage
) -> Classification:
    with _open_entry(dataset, store, ImportOptions()) if dataset else nullcontext() as entry:
        test = read_images(images_of(store, spec, entry), "test")
    return classify(model, test.images, test.labels, seed)


def _options(
    env: Env, kwargs: dict[str, Any] | None, features: Names, actions: Names
) -> ImportOptions:
    return ImportOptions(
        _require_unbuilt(env), _plain_kwargs(kwargs), None, None, _names(features), _names(actions)
    )


def _take_column_options(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: settings.pop(name) for name in COLUMN_OPTIONS if name in settings}


def _progress(shown: bool) -> AbstractContextManager[Progress]:
    return progress_bars() if shown else nullcontext(no_progress)


def _with_names(policy: Policy, features: Names, actions: Names) -> Policy:
    return policy.with_env(policy.env.with_names(_names(features), _names(actions)))


def _require(value: object, kinds: Any, wanted: str) -> None:
    if not isinstance(value, kinds):
        raise GrayboxError(f"{wanted}, and not a {type(value).__name__}.")


def _names(names: Names) -> Names:
    if isinstance(names, str) or not isinstance(names, Iterable | None):
        raise GrayboxError(
            f"Names come as a list, such as ['left', 'right'], and not as {names!r}."
        )
    return None if names is None else list(map(plain_value, names))


def _plain_kwargs(kwargs: dict[str, Any] | None) -> dict[str, Any]:
    _require(kwargs, Mapping | None, "`env_kwargs` is a dict")
    return {key: _plain(value) for key, value in (kwargs or {}).items()}


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return _plain_kwargs(value)
    return list(map(_plain, value)) if isinstance(value, list | tuple) else plain_value(value)


def _is_from_stable_baselines3(value: object) -> bool:
    return any(kind.__module__.startswith("stable_baselines3.") for kind in type(value).__mro__)


def _require_unbuilt(env: Env) -> str | Builder | None:
    if _is_from_stable_baselines3(env) and not isinstance(env, gymnasium.Env):
        raise GrayboxError(
            "A VecEnv goes with a Stable-Baselines3 model, such as `PPO.load(FILE)`. For any other "
            "agent, pass an id or a function that builds one environment."
        )
    if isinstance(env, gymnasium.Env):
        raise GrayboxError(
            "Graybox plays many games at once, so it needs an id or a function that builds the "
            "environment, such as `lambda: MyEnv()`, and not one that is built."
        )
    return cast(str | Builder | None, env)


def _as_policy(
    agent: Any, env: Env, kwargs: dict[str, Any] | None, storage: Place | None
) -> Policy:
    kwargs = _plain_kwargs(kwargs)
    if not isinstance(agent, str | PathLike | Policy):
        return _own_policy(agent, env, kwargs)
    env = _require_unbuilt(env)
    if isinstance(agent, Policy):
        return agent.with_env(env_for_model(agent.env, env, kwargs))
    with _open_entry(agent, Storage(storage), ImportOptions(env, kwargs)) as entry:
        model = load_model(entry)
        # An import has used the environment and its arguments already.
        is_imported = needs_import(Path(agent)) and model.env.can_play
    return model if is_imported else model.with_env(env_for_model(model.env, env, kwargs))


def _own_policy(agent: Any, env: "Env | EnvSpec", kwargs: dict[str, Any]) -> Policy:
    if _is_from_stable_baselines3(agent) and hasattr(agent, "predict"):
        from graybox.oracles.live_agent import LiveAgent

        if isinstance(env, gymnasium.Env):
            _require_unbuilt(env)
        return LiveAgent(agent, env, kwargs, _warn)

    from graybox.oracles.user_policy import UserPolicy

    if isinstance(env, EnvSpec):
        return UserPolicy(agent, env)
    if (source := _require_unbuilt(env)) is None:
        raise GrayboxError("Your own agent needs `env`: an id, or a function that builds it.")
    return UserPolicy(agent, resolve_env(source, kwargs))


@contextmanager
def _open_entry(ref: Place | Dataset, store: Storage, options: ImportOptions) -> Iterator[Entry]:
    """Yield a stored entry, or import a foreign file for as long as it is needed."""
    if isinstance(ref, Dataset):
        yield ref._entry
        return
    if not needs_import(Path(ref)):
        yield store.resolve(fspath(ref))
        return
    with TemporaryDirectory(prefix="graybox-") as folder:
        yield import_path(Profile("", Path(folder)), Path(ref), options, None, _warn)


def _warn(message: str) -> None:
    if message.startswith("Warning: "):
        warn(message.removeprefix("Warning: "), stacklevel=2)


def _say(message: str) -> None:
    (_warn if message.startswith("Warning: ") else tell)(message)
