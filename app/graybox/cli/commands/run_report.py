"""The commands for a whole study: run and report."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from graybox.cli.arguments import (
    Force,
    Json,
    Modules,
    StorageFolder,
    check_free,
    open_storage,
)
from graybox.cli.output import print_json, suggest
from graybox.errors import GrayboxError, one_of
from graybox.pipeline.study.experiment_file import read_experiment
from graybox.settings.verbs import DEFAULT_PORT
from graybox.terminal import progress_bars, tell

app = typer.Typer()

STEPS_FAILED = 1


@app.command()
def run(
    file: Annotated[Path, typer.Argument(metavar="EXPERIMENT", help="A TOML file.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the plan.")] = False,
    engine: Annotated[
        str | None, typer.Option(help="Either local or ray. An --address means ray.")
    ] = None,
    address: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="A Ray cluster, if not a new local one.")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(
            min=1, max=256, help="How many steps run at once, if not one for each core, up to 8."
        ),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace the report of another experiment of this name.")
    ] = False,
    modules: Modules = None,
    storage: StorageFolder = None,
    json: Json = False,
) -> None:
    """Run a study: oracles, datasets, a grid of trees, and their scores. It resumes."""
    engine = one_of(engine or ("ray" if address else "local"), ("local", "ray"), "engine")
    if address and (engine == "local" or workers):
        raise GrayboxError("--address names a Ray cluster. Leave --engine local and --workers out.")
    experiment, store = read_experiment(file), open_storage(storage)

    from graybox.cli.study_report import print_plan, print_run, run_as_json
    from graybox.pipeline.study import run_study as studies
    from graybox.pipeline.study.local_executor import local_executor
    from graybox.pipeline.study.study_name import OtherStudyError
    from graybox.play.parallel import cores

    if dry_run:
        lines = studies.dry_run(store, experiment, tell)
        print_json(lines) if json else print_plan(lines)
        return
    make_executor = partial(local_executor, workers or cores())
    if engine == "ray":
        from graybox.pipeline.study.ray_executor import ray_executor

        make_executor = partial(ray_executor, address, workers or cores())
    try:
        with progress_bars() as progress:
            result = studies.run_study(
                store, experiment, make_executor, progress, tell, force=force
            )
    except OtherStudyError as error:
        raise GrayboxError(f"{error} To replace it, pass --force.") from None
    except KeyboardInterrupt:
        tell("Stopped. Run the same command again to go on from here.")
        raise
    print_json(run_as_json(result)) if json else print_run(result)
    for failure in result.study.failures:
        tell(f"Failed: {failure.step}: {failure.message}")
    suggest("report", result.study.name, storage=storage)
    if result.study.failures:
        raise typer.Exit(STEPS_FAILED)


@app.command()
def report(
    study: Annotated[
        str | None, typer.Argument(help="The study's name, if not the latest study.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="The file to write, if not STUDY.html."
        ),
    ] = None,
    port: Annotated[
        int,
        typer.Option(min=1, max=65535, help="The port of the `gray web` that the report links to."),
    ] = DEFAULT_PORT,
    force: Force = False,
    storage: StorageFolder = None,
    json: Json = False,
) -> None:
    """Write a study's figures and tables as one HTML file, and the tables as CSV beside it."""
    from graybox.pipeline.report.document import report_of
    from graybox.pipeline.report.page import report_page
    from graybox.store.names import called
    from graybox.store.safe_files import write_atomically
    from graybox.store.study_results import study_profiles

    store = open_storage(storage)
    profiles = study_profiles(store)
    if study:
        named = called(study, profiles, lambda profile: profile.name)
        profiles = named or [store.profile(study.removesuffix(".toml"))]
    if not profiles:
        raise GrayboxError(f"There is no study in {store.root}. `gray run` makes one.")
    study_report = report_of(store, profiles[0])
    output = output or Path(f"{study_report.study.name}.html")
    check_free(output, force)
    csv_files = {
        output.with_name(f"{output.stem}-tables") / f"{key}.csv": content
        for key, content in study_report.spreadsheets().items()
    }
    for path in csv_files:
        check_free(path, force)
    page = report_page(study_report, f"http://127.0.0.1:{port}")
    for path, content in (csv_files | {output: page}).items():
        write_atomically(path, content)
    if json:
        paths = [str(path) for path in csv_files]
        print_json({"study": study_report.study.name, "output": str(output), "tables": paths})
    else:
        typer.echo(f"Wrote {output}, and {len(csv_files)} tables in {output.stem}-tables")
    suggest("web", storage=storage)
