"""The command that finds a small tree for an agent."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graybox.cli.arguments import (
    Json,
    Modules,
    Name,
    StorageFolder,
    WebBrowser,
    WebPort,
    open_storage,
)
from graybox.cli.import_flags import Features, GivenOptions, Ignore, with_import_flags
from graybox.cli.output import announce, suggest
from graybox.cli.settings_flags import flags_of
from graybox.errors import GrayboxError
from graybox.settings.fields import parse_settings
from graybox.settings.verbs import ExplainSettings
from graybox.terminal import progress_bars, tell

if TYPE_CHECKING:
    from graybox.pipeline.importing.options import ImportOptions
    from graybox.store.entries import Entry
    from graybox.store.storage import Storage

app = typer.Typer()


@app.command()
@flags_of(ExplainSettings)
@with_import_flags
def explain(
    source: Annotated[
        str, typer.Argument(metavar="PATH_OR_REF", help="What `import` takes, or a stored model.")
    ],
    *,
    given_options: GivenOptions,
    modules: Modules = None,
    features: Features = None,
    ignore: Ignore = None,
    name: Name = None,
    web: Annotated[bool, typer.Option("--web", help="Then open the tree in the viewer.")] = False,
    port: WebPort = 0,
    browser: WebBrowser = True,
    storage: StorageFolder = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Find the tree with the fewest numbers that plays as well as an agent."""
    settings = parse_settings(ExplainSettings, flags)

    from graybox.cli.search_report import describe_tree, requirement_lines
    from graybox.pipeline.explain.explain_entry import explain_entry
    from graybox.pipeline.save_tree import save_tree
    from graybox.store.logs.readers.formats import is_log
    from graybox.views.found_objects import doubts_about_new

    # Of a log's file these two choose what is stored, and otherwise what the tree may ask about.
    if is_log(Path(source)):
        options = given_options()
    else:
        options = given_options(features=None, ignore=None)
        settings = parse_settings(ExplainSettings, flags, {"features": features, "ignore": ignore})
    store = open_storage(storage)
    profile = store.profile()
    profile.check_free(name)
    entry, options = _find_or_import(store, source, options, name)
    profile.prepare(name)
    with progress_bars() as progress:
        tree = explain_entry(entry, options, settings, progress, profile.folder)
    saved = save_tree(profile, tree, name)
    (tell if json else typer.echo)(describe_tree(tree, saved.ref))
    for line in requirement_lines(tree):
        (tell if json else typer.echo)(line)
    for doubt in doubts_about_new(tree.view, tree.env):
        tell(f"Warning: {doubt} `gray objects {saved.ref}` shows what was found.")
    announce(store, saved, json)
    if web:
        from graybox.web.server import serve

        serve(store, port, saved.ref, browser=browser, tell=tell)
    else:
        suggest("web", storage=storage, modules=modules)


def _find_or_import(
    store: "Storage", source: str, options: "ImportOptions", tree_name: str | None
) -> tuple["Entry", "ImportOptions"]:
    """Return the entry that `source` names, and the options that are still to be applied.

    A file from outside Graybox is imported first, which uses up the options.
    """
    from graybox.pipeline.importing.any_file import import_path, needs_import
    from graybox.pipeline.importing.options import ImportOptions
    from graybox.pipeline.save_tree import leave_name_free
    from graybox.store.logs.readers.formats import log_suffix

    path = Path(source)
    if needs_import(path) or (log_suffix(path) and not store.profile().find(source)):
        entry = import_path(store.profile(), path, options, None, tell)
        return leave_name_free(store, entry, tree_name), ImportOptions()
    options.check_no_columns(source)
    if options.wrappers or options.frame_skip:
        raise GrayboxError(
            f"{source} already holds its wrappers. Leave --wrapper and --frame-skip out, "
            "or import the original file again with them."
        )
    return store.resolve(source), options
