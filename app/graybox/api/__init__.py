"""The Python API. Its verbs work on stored models and on the user's own objects."""

import sys
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory, mkdtemp
from typing import TYPE_CHECKING, Any, Literal, cast, overload
from warnings import warn
from weakref import finalize

import gymnasium

from graybox.analysis.classification import Classification, classify
from graybox.api.arguments import (
    Dataset,
    Env,
    Names,
    Place,
    Titles,
    as_policy,
    import_options,
    is_rules,
    open_entry,
    own_policy,
    plain_kwargs,
    progress_of,
    require,
    require_unbuilt,
    say,
    take_column_options,
    with_names,
)
from graybox.envs.images.spec import ImageSetSpec
from graybox.envs.user_builders import Builder
from graybox.errors import GrayboxError
from graybox.exports.formats import (
    export_model,
    exportable,
    format_for,
    rule_warnings,
    suffix_notice,
)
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
from graybox.settings.comparing import CompareSettings
from graybox.settings.exporting import ExportSettings
from graybox.settings.fields import parse_settings, plain_value
from graybox.settings.objects_settings import ObjectsSettings
from graybox.settings.verbs import (
    DEFAULT_PORT,
    AuditSettings,
    EvaluateSettings,
    ExplainSettings,
    GenerateSettings,
)
from graybox.store.image_dataset_file import read_images
from graybox.store.load_model import load_model
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.profiles import Profile
from graybox.store.safe_files import write_atomically
from graybox.store.storage import Storage
from graybox.store.tree_file import tree_id
from graybox.terminal import tell
from graybox.trees.audit_result import Audit
from graybox.trees.tree import Tree
from graybox.views.found_objects import doubts_about_new
from graybox.views.viewed_env import ViewedEnv

if TYPE_CHECKING:
    from graybox.analysis.comparison_result import ModelComparison
    from graybox.pipeline.check import Findings
    from graybox.pipeline.find_objects import FoundObjects
    from graybox.web.server import Viewer


def load(
    ref: Place,
    env: Env = None,
    *,
    like: Policy | Place | None = None,
    env_kwargs: dict[str, Any] | None = None,
    storage: Place | None = None,
) -> Policy:
    """Load the oracle or tree at `NAME`, `PROFILE/NAME` or a path. It has SB3's `predict`.

    A text of rules needs `env`, or else `like`: the model that lends it its environment and view.
    """
    require(ref, str | PathLike | Policy, "`load` takes a name or a path")
    if like is None:
        return as_policy(ref, env, env_kwargs, storage)
    require(ref, str | PathLike, "`like` goes with the path of a text of rules")
    require(like, str | PathLike | Policy, "`like` is a model or its reference")
    lender = as_policy(like, None, None, storage)
    options = replace(import_options(env, env_kwargs, None, None), like=lender)
    with TemporaryDirectory(prefix="graybox-") as folder:
        return load_model(import_path(Profile("", Path(folder)), Path(ref), options, None, say))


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
    policy = with_names(as_policy(agent, env, env_kwargs, storage), feature_names, action_names)
    folder = Path(mkdtemp(prefix="graybox-"))
    with progress_of(progress) as report:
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
    options = replace(import_options(env, env_kwargs, feature_names, action_names), columns=columns)
    (read, name), folder = found, Path(mkdtemp(prefix="graybox-"))
    try:
        entry = import_table(Profile("", folder), read, name, options, as_name(name), say)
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

    require(type, str, "The type of a tree is a word")
    is_log = given_log(dataset) is not None
    columns = take_column_options(settings) if is_log else {}
    request = FitRequest.parse(type, settings)
    dataset = read_log(dataset, **columns) if is_log else dataset
    require(dataset, str | PathLike | Dataset, "`distill` takes what `generate` gives, or its name")
    for warning in request.warnings():
        warn(warning, stacklevel=2)
    with progress_of(progress) as report:
        if isinstance(dataset, Dataset):
            tree = distill(dataset._entry, dataset._oracle, request, report)
        else:
            store = Storage(storage)
            with open_entry(dataset, store, ImportOptions()) as entry:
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
        write_atomically(Path(output), found.png)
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
    columns = take_column_options(settings) if is_log else {}
    parsed = parse_settings(ExplainSettings, settings)
    if is_log:
        names: dict[str, Any] = {"feature_names": feature_names, "action_names": action_names}
        agent = read_log(agent, require_unbuilt(env), env_kwargs=env_kwargs, **names, **columns)
        env = env_kwargs = feature_names = action_names = None  # The import has used them up.
    if isinstance(agent, str | PathLike | Dataset):
        options = import_options(env, env_kwargs, feature_names, action_names)
        with open_entry(agent, Storage(storage), options) as entry, progress_of(progress) as report:
            tree = explain_entry(entry, options, parsed, report, None)
    else:
        policy = as_policy(agent, env, env_kwargs, storage)
        with progress_of(progress) as report:
            tree = explain(with_names(policy, feature_names, action_names), parsed, report)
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

    Game `i` is reset with `seed + i`. The result also has `worst_games`, and `info`, which sums up
    the numbers and flags of the environment's `info` for the model and for a tree's stored oracle.

    A model for images is tested on the test split of its dataset, or of the one at `env`. The
    result then has `accuracy`, `precision`, `recall`, `f1` and `confusion`.
    """
    from graybox.pipeline.evaluate import evaluate_games

    parsed = parse_settings(EvaluateSettings, {"episodes": episodes, "seed": seed})
    if isinstance(agent, str | PathLike) and not needs_import(Path(agent)):
        agent = load(agent, storage=storage)
    if isinstance(agent, Policy) and isinstance(agent.env, ImageSetSpec):
        return _classify(
            agent.in_mode(mode or agent.mode), agent.env, env, parsed.seed, Storage(storage)
        )
    policy = as_policy(agent, env, env_kwargs, storage)
    with progress_of(progress) as report:
        return evaluate_games(Storage(storage), policy.in_mode(mode or policy.mode), parsed, report)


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
    from graybox.pipeline.audit import as_auditable_tree, audit
    from graybox.pipeline.moment_links import with_links
    from graybox.pipeline.own_oracle import own_oracle

    require(tree, str | PathLike | Policy, "`audit` takes a tree or its reference")
    parsed = parse_settings(AuditSettings, settings)
    audited = as_auditable_tree(
        load(tree, storage=storage) if isinstance(tree, str | PathLike) else tree
    )
    if oracle is None:
        oracle = own_oracle(Storage(storage), audited)
    elif isinstance(oracle, str | PathLike):
        oracle = load(oracle, storage=storage)
    elif not isinstance(oracle, Policy):
        oracle = own_policy(oracle, audited.env, {})
    with progress_of(progress) as report:
        found = audit(audited, oracle, parsed, report)
    return with_links(found, audited.in_mode(found.mode), Storage(storage).find_by_id(audited.id))


def check(tree: Tree | Place, *rules: str, storage: Place | None = None) -> "Findings":
    """Prove rules such as "never Charge when soc > 90", or else the tree's own, of its hard path.

    The result has `holds`, a `counterexample` if it does not, and `proofs` for each rule.
    """
    from graybox.pipeline.check import Findings, check_tree, checkable

    require(tree, str | PathLike | Policy, "`check` takes a tree or its reference")
    for rule in rules:
        require(rule, str, "Each rule is an argument of its own, which is a string")
    if is_rules(tree):
        raise GrayboxError(f"{tree} is a text of rules. Pass what `graybox.load` makes of it.")
    return Findings.of(check_tree(checkable(as_policy(tree, None, None, storage)), rules))


def compare(
    a: Any,
    b: Any,
    env: Env = None,
    *,
    env_kwargs: dict[str, Any] | None = None,
    storage: Place | None = None,
    progress: bool = False,
    **settings: Any,
) -> "ModelComparison":
    """Compare two models of one environment, and return what `gray compare --json` gives."""
    from graybox.pipeline.compare import compare

    parsed = parse_settings(CompareSettings, settings)
    given = {"A": a, "B": b}
    known = {key: own for key, own in given.items() if isinstance(own, str | PathLike | Policy)}
    models: dict[str, Policy] = {}
    # A text of rules comes last, because it borrows the view of the other model.
    for key, own in sorted(known.items(), key=lambda item: is_rules(item[1])):
        like = next(iter(models.values()), None) if is_rules(own) else None
        models[key] = load(cast(Place, own), env, like=like, env_kwargs=env_kwargs, storage=storage)
    # The user's own agent needs no `env` if the other model has one.
    lent = next((own.env for own in models.values() if env is None), env)
    for key in sorted(given.keys() - known.keys()):
        models[key] = own_policy(given[key], lent, plain_kwargs(env_kwargs))
    refs = [
        fspath(own) if isinstance(own, str | PathLike) else type(own).__name__ for own in (a, b)
    ]
    with progress_of(progress) as report:
        return compare([models["A"], models["B"]], refs, parsed, report)


def save(
    made: Tree | Dataset,
    name: str | None = None,
    *,
    profile: str | None = None,
    storage: Place | None = None,
) -> str:
    """Store a tree or a dataset, and return its reference. Nothing is overwritten."""
    require(name, str | None, "A name is a string")
    destination = Storage(storage).profile(profile)
    destination.check_free(name)
    if isinstance(made, Dataset):
        own = default_name(made._entry.card.env, "data", made.steps)
        name = name or (made._entry.name if made.columns else own)
        return destination.add_copy("dataset", name, made._entry.path).ref
    if not isinstance(made, Tree):
        raise GrayboxError("`save` takes a tree or a dataset. `gray import` stores an agent.")
    return save_tree(destination, made, name).ref


@overload
def export(  # type: ignore[overload-overlap]
    tree: Tree | Place,
    format: Literal["onnx", "pdf", "png"],
    output: Place | None = None,
    *,
    storage: Place | None = None,
) -> bytes: ...
@overload
def export(
    tree: Tree | Place,
    format: str | None = None,
    output: Place | None = None,
    *,
    storage: Place | None = None,
) -> str: ...
def export(
    tree: Tree | Place,
    format: str | None = None,
    output: Place | None = None,
    *,
    storage: Place | None = None,
) -> str | bytes:
    """Return the tree as `python`, `c`, `text`, `json`, `dot`, `svg`, `tikz` or `html`.

    `onnx`, `pdf` and `png` come as bytes. If `output` is given, the result is also written there,
    and replaces any file of that name. Without a format, its suffix chooses one.
    """
    require(tree, str | PathLike | Policy, "`export` takes a tree or its reference")
    require(format, str | None, "A format is a word, such as python")
    require(output, str | PathLike | None, "`output` is a path")
    path = None if output is None else Path(output)
    model, file_format = as_policy(tree, None, None, storage), format or format_for(path)
    if not format and (notice := suffix_notice(path)):
        warn(notice, stacklevel=2)
    for warning in rule_warnings(model):
        warn(warning, stacklevel=2)
    if file_format.lower() != "html":
        return export_model(model, file_format, path)

    from graybox.exports.play_exports import export_play
    from graybox.replay.loaded_model import LoadedModel

    store, exported = Storage(storage), exportable(model)
    with TemporaryDirectory(prefix="graybox-") as folder:
        scratch = Profile("unsaved", Path(folder))
        entry = store.find_by_id(exported.id) or save_tree(scratch, exported, None)
        loaded = LoadedModel(store, entry)
        return export_play(loaded, "html", ExportSettings(mode=exported.mode), path).decode()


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
        require(model, Policy, "`serve` takes a model or its reference")
        stored = store.find_by_id(model.id or (tree_id(model) if isinstance(model, Tree) else None))
        ref = stored.ref if stored else save(cast(Tree, model), storage=storage)
    # An editor may import ipykernel into a plain script. Only a running kernel is a notebook.
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    in_notebook = hasattr(shell, "kernel")
    opens_browser = not in_notebook if browser is None else browser
    if not in_notebook if block is None else block:
        # A script may define environments that no worker could make.
        server.serve(
            store,
            DEFAULT_PORT if port is None else port,
            ref,
            browser=opens_browser,
            tell=tell,
            has_workers=False,
        )
        return None
    viewer = server.Viewer(store, port or 0, ref)
    if opens_browser:
        server.open_browser(viewer.url)
    return viewer


def _classify(
    model: Policy, spec: ImageSetSpec, dataset: Any, seed: int, store: Storage
) -> Classification:
    with open_entry(dataset, store, ImportOptions()) if dataset else nullcontext() as entry:
        test = read_images(images_of(store, spec, entry), "test")
    return classify(model, test.images, test.labels, seed)
