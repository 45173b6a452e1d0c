"""The `distill` command, whose tree types and flags come from the registry of fitters."""

from pathlib import Path
from typing import Annotated, Any

import typer

from graybox.cli.arguments import Json, Modules, Name, StorageFolder, open_storage, wrong_count
from graybox.cli.output import announce, suggest
from graybox.cli.settings_flags import with_flags
from graybox.fitters.fit_request import FitRequest, fitter_options
from graybox.fitters.registry import fitters
from graybox.settings.toml_file import read_args_file
from graybox.terminal import progress_bars, tell

_USAGE = "[PROFILE] DATASET TYPE [ARGS_FILE]"


def make_app() -> typer.Typer:
    """Build the command from the fitters that have been registered so far."""
    types = "\n".join(f"  {name:<9} {fitter.summary}" for name, fitter in fitters().items())
    app = typer.Typer()
    # Click wraps a paragraph unless it begins with a backspace.
    about = f"Fit a tree to a dataset.\n\n\b\nTYPE is one of these:\n{types}"
    app.command(help=about)(with_flags(distill, fitter_options()))
    return app


def distill(
    words: Annotated[
        list[str], typer.Argument(metavar=_USAGE, help="ARGS_FILE holds flags, as TOML.")
    ],
    name: Name = None,
    modules: Modules = None,
    storage: StorageFolder = None,
    json: Json = False,
    **flags: Any,
) -> None:
    if not 2 <= len(words) <= 4:
        example = f"gray distill Pong-v5_PPO_2000000_data_100000 {next(iter(fitters()))}"
        raise wrong_count(_USAGE, example)
    ends_with_file = words[1].lower() in fitters() or words[-1].lower().endswith(".toml")
    has_profile = len(words) == 4 or (
        len(words) == 3 and (words[2].lower() in fitters() or not ends_with_file)
    )
    ref, tree_type, *files = words[has_profile:]
    from_files = [read_args_file(Path(file), tree_type.lower()) for file in files]
    request = FitRequest.parse(tree_type, *from_files, flags)
    store = open_storage(storage)
    profile = store.profile(words[0] if has_profile else None)
    dataset = store.resolve(ref, profile)

    from graybox.cli.search_report import requirement_lines
    from graybox.pipeline.distill import distill, oracle_of
    from graybox.pipeline.save_tree import save_tree
    from graybox.pipeline.view_warning import view_warning
    from graybox.views.found_objects import doubts_about_new

    oracle = oracle_of(store, dataset, request)
    profile.prepare(name)
    for warning in request.warnings(lambda key: f"--{key.replace('_', '-')}"):
        tell(f"Warning: {warning}")
    with progress_bars() as progress:
        fitted = distill(dataset, oracle, request, progress, profile.folder)
    tree = save_tree(profile, fitted, name)
    for doubt in doubts_about_new(fitted.view, fitted.env):
        tell(f"Warning: {doubt} `gray objects {tree.ref}` shows what was found.")
    if lacking := view_warning(store, dataset, fitted):
        tell(f"Warning: {lacking}")
    if (accuracy := fitted.lineage.validation_accuracy) is not None:
        tell(f"It reads {100 * accuracy:.2f} % of the validation images right, mode {fitted.mode}.")
    for line in requirement_lines(fitted):
        (tell if json else typer.echo)(line)
    announce(store, tree, json)
    next_verb = "evaluate" if fitted.env.can_be_scored else "export"
    suggest(next_verb, tree.ref, storage=storage, modules=modules)
