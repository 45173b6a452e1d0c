"""Finding the files that an experiment uses. Files from outside Graybox are imported once."""

from dataclasses import dataclass, field
from pathlib import Path

from graybox.pipeline.importing.any_file import import_path, needs_import
from graybox.pipeline.importing.file_checks import agent_at, onnx_at
from graybox.pipeline.importing.options import ImportOptions, Tell
from graybox.pipeline.study.plan import Find
from graybox.pipeline.study.step_cache import StepCache
from graybox.pipeline.study.steps import StepOutcome, tree_mode
from graybox.store.entries import Entry
from graybox.store.idx_images import holds_idx
from graybox.store.logs.readers.formats import is_log
from graybox.store.profiles import Profile
from graybox.store.safe_files import draft_in
from graybox.store.storage import Storage
from graybox.store.versioned_json import content_id


@dataclass(frozen=True)
class _StoredFiles:
    storage: Storage
    home: Profile
    found: dict[str, Entry] = field(default_factory=dict)

    def __call__(self, ref: str, options: ImportOptions) -> Entry:
        if ref not in self.found:
            self.found[ref] = self._resolve(ref)
        self.found[ref] = self.found[ref].again()
        return self.found[ref]

    def _resolve(self, ref: str) -> Entry:
        if "/" in ref:
            return self.storage.resolve_stored(ref)
        return self.storage.find_near(self.home, ref) or self.home.get(ref)


def stored_file_finder(storage: Storage, home: Profile | None = None) -> Find:
    """Return a `Find` that accepts no path, for an experiment that comes in a web request.

    A bare name is looked up in `home` or the current profile, and then in the gallery. It goes on
    meaning the model that it first meant, also in a worker to which the `Find` is sent.
    """
    return _StoredFiles(storage, home or storage.profile())


def importing_file_finder(
    storage: Storage,
    base_folder: Path,
    step_cache: StepCache,
    tell: Tell,
    import_folder: Path | None = None,
) -> Find:
    """Return a `Find` that also imports files from outside Graybox.

    Relative paths start at `base_folder`. An imported file joins the study's profile, unless
    `import_folder` is given: then it goes there.
    """

    def find(ref: str, options: ImportOptions) -> Entry:
        path = base_folder / Path(ref).expanduser()
        if not (needs_import(path) or (path.exists() and holds_idx(path))):
            return storage.resolve(str(path) if path.is_file() else ref)
        key = _fingerprint(path, options)
        if (done := step_cache.find(key)) and done.model:
            return done.model
        if import_folder:
            return import_path(Profile("", import_folder), path, options, None, tell)
        step_cache.profile.prepare()
        with draft_in(step_cache.profile.folder) as folder:
            entry = import_path(Profile("", folder), path, options, None, tell)
            outcome = StepOutcome(file=entry.path.name, id=entry.card.id, mode=tree_mode(entry))
            return step_cache.enter(key, entry.name, outcome, folder).model or entry

    return find


def _fingerprint(path: Path, options: ImportOptions) -> str:
    """Return a key that changes with the environment's options, or any file the import may read."""
    if holds_idx(path):
        root = path if path.is_dir() else path.parent
        paths = [path, *(file for n in (1, 2, 3) for file in root.glob("*/" * (n - 1) + "*ubyte*"))]
    elif is_log(path):
        paths = [path, *path.rglob("*")]
    elif policy := onnx_at(path):
        paths = [policy, *policy.parent.glob("*.data")]
    else:
        agent = agent_at(path)
        patterns = (f"{folder}*.{kind}" for folder in ("", "*/") for kind in ("pkl", "yml"))
        paths = [agent, *(file for pattern in patterns for file in agent.parent.glob(pattern))]
        paths += agent.resolve().parent.parent.glob("*.pkl")
    stats = {file.resolve(): file.stat() for file in sorted(paths) if file.is_file()}
    files = [(file, stat.st_size, stat.st_mtime_ns) for file, stat in stats.items()]
    return content_id([repr([path.resolve(), options.env, options.env_kwargs, files]).encode()])
