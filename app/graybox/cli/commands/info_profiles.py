"""The commands about the set-up: info, and the three that manage profiles."""

import platform
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from graybox.cli.arguments import Json, StorageFolder, open_storage
from graybox.cli.output import print_facts, print_json, suggest, warn_of_dependants
from graybox.errors import GrayboxError
from graybox.prose import counted, listed

if TYPE_CHECKING:
    from graybox.store.profiles import Profile

app = typer.Typer()


@app.command()
def info(storage: StorageFolder = None, json: Json = False) -> None:
    """Show versions, the device, the storage and the profile."""
    from graybox.oracles.device import choose_device
    from graybox.store.cards import library_versions

    store = open_storage(storage)
    versions = library_versions()
    facts = {
        "version": versions.pop("graybox-rl"),
        "versions": {"python": platform.python_version(), **versions},
        "device": str(choose_device("auto")),
        "storage": str(store.root),
        "profile": store.profile().name,
        "profiles": [profile.name for profile in store.profiles()],
    }
    (print_json if json else print_facts)(facts)


@app.command()
def profile_create(profile: str, storage: StorageFolder = None, json: Json = False) -> None:
    """Make a profile: a folder for your models and datasets."""
    created = open_storage(storage).create_profile(profile)
    _announce("Created profile", created, json)
    suggest("profile-set", created.name, storage=storage)


@app.command()
def profile_set(profile: str, storage: StorageFolder = None, json: Json = False) -> None:
    """Choose the profile that commands use when none is given."""
    store = open_storage(storage)
    chosen = store.profile(profile)
    store.set_current(chosen)
    _announce("The current profile is", chosen, json)


@app.command()
def profile_delete(
    profile: Annotated[
        str | None, typer.Argument(help="The profile, if not the current one.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    storage: StorageFolder = None,
    json: Json = False,
) -> None:
    """Delete a profile and everything in it, and name what relies on that."""
    from graybox.store.dependants import dependants_of_profile

    store = open_storage(storage)
    target = store.profile(profile)
    target.check_writable()
    warn_of_dependants(f"What {target.name} holds", dependants_of_profile(store, target))
    if not yes:
        question = f"Delete {target.name} and its {_contents(target)}?"
        typer.echo(f"{question} [y/N] ", nl=False, err=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise GrayboxError("Nothing was deleted. Answer y, or pass --yes.")
    store.delete_profile(target)
    _announce("Deleted profile", target, json)


def _contents(profile: "Profile") -> str:
    from graybox.store.clips import clips_in
    from graybox.store.study_results import has_study

    parts = [f"{len(profile.entries())} models and datasets"]
    if clips := clips_in(profile):
        parts.append(f"its {counted(len(clips), 'clip', 'clips')}")
    return listed(parts + ["its report"] * has_study(profile))


def _announce(message: str, profile: "Profile", json: bool) -> None:
    if json:
        print_json({"profile": profile.name, "path": str(profile.folder)})
    else:
        typer.echo(f"{message} {profile.name}")
