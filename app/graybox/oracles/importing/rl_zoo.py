"""Reading the files beside an agent: the RL Zoo's settings."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from graybox.envs.record import WrapperRecord
from graybox.errors import GrayboxError

VEC_WATCHERS = ("VecMonitor", "VecCheckNan", "VecVideoRecorder", "VecTransposeImage")
"""These change nothing that the agent's own space does not show."""

_SHOWN = 3
_MOST_ALIASES = 20
_MAX_YAML_BYTES = 100_000


@dataclass(frozen=True)
class ZooRun:
    """A Zoo run holds the settings of an agent's training. It is empty without a Zoo folder."""

    folder: Path | None = None
    env_id: str | None = None
    env_kwargs: dict[str, Any] = field(default_factory=dict)
    wrappers: tuple[WrapperRecord, ...] = ()
    """The wrappers around each environment, innermost first."""
    frame_stack: int | None = None
    normalises: bool | None = None


def find_agent(path: Path) -> Path:
    """Return the zip that a path means: the file itself, or the only agent in that folder."""
    if not path.exists():
        with_suffix = path.with_name(f"{path.name}.zip")
        if with_suffix.is_file():
            return with_suffix
        raise GrayboxError(f"There is no file or folder {path}. Check the path.")
    if path.is_file():
        return path
    beside = path.absolute().with_name(f"{path.absolute().name}.zip")
    found = (
        sorted(path.glob("*.zip")) or sorted(path.glob("*/*.zip")) or sorted(path.glob("*/*/*.zip"))
    )
    if not found and beside.is_file():
        return beside
    # The Zoo keeps checkpoints and a best model beside the final one, which is named as its folder.
    found = [agent for agent in found if agent.with_suffix("").is_dir()] or found
    if len(found) == 1:
        return found[0]
    if not found:
        raise GrayboxError(f"{path} holds no agent. Give a Stable-Baselines3 zip, or its folder.")
    examples = ", ".join(str(agent.relative_to(path)) for agent in found[:_SHOWN])
    raise GrayboxError(f"{path} holds {len(found)} agents, such as {examples}. Give one of them.")


def config_beside(agent: Path) -> Path | None:
    """Return the path of the `config.yml` that belongs to an agent, if there is one."""
    own = agent.with_suffix("") / "config.yml"
    # In a download from a hub, the config lies beside the agent. A checkpoint lies beside the final
    # model's folder, which holds the config.
    for config in (own, agent.with_name("config.yml")):
        if config.is_file():
            return config
    others = list(agent.parent.glob("*/config.yml"))
    is_checkpoint = re.fullmatch(r"best_model|rl_model_\d+_steps", agent.stem)
    return others[0] if len(others) == 1 and is_checkpoint else None


def read_run(config_file: Path) -> ZooRun:
    config, arguments_file = _settings_in(config_file), config_file.with_name("args.yml")
    arguments = _settings_in(arguments_file) if arguments_file.is_file() else {}
    with _as_zoo_yaml(config_file):
        # The Zoo's command line can override any setting.
        return _run_of(
            config_file.parent, config | dict(arguments.get("hyperparams") or {}), arguments
        )


def _run_of(folder: Path, config: dict[str, Any], arguments: dict[str, Any]) -> ZooRun:
    env_id = arguments.get("env")
    normalise = str(config.get("normalize", False))
    skips_observations = re.search(r"norm_obs\W+False", normalise, re.IGNORECASE)
    return ZooRun(
        folder=folder,
        env_id=env_id if isinstance(env_id, str) else None,
        env_kwargs={**(config.get("env_kwargs") or {}), **(arguments.get("env_kwargs") or {})},
        wrappers=_wrappers(config.get("env_wrapper")),
        frame_stack=_frame_stack(config),
        normalises=normalise.lower() not in ("false", "none") and not skips_observations,
    )


def _frame_stack(config: dict[str, Any]) -> int | None:
    """Return the size of the one `VecFrameStack`, and refuse any other vectorised wrapper."""
    stacks = [config["frame_stack"]] if config.get("frame_stack") else []
    for wrapper in _wrappers(config.get("vec_env_wrapper")):
        name, options = wrapper.name.rpartition(".")[2], dict(wrapper.options)
        if name in VEC_WATCHERS:
            continue
        # The agent's own space shows along which axis its frames were stacked.
        options.pop("channels_order", None)
        if name != "VecFrameStack" or list(options) != ["n_stack"] or stacks:
            raise GrayboxError(
                f"Of the vectorised wrappers Graybox applies one VecFrameStack with its n_stack, "
                f"and not {name} with {options or 'no options'}. Give graybox.explain a function "
                "that does the same and calls the agent."
            )
        stacks.append(options["n_stack"])
    return max(1, int(stacks[0])) if stacks else None


class _Loader(yaml.SafeLoader):
    """This loader reads the Zoo's Python tags as plain data."""

    aliases = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        # Aliases of aliases let a few lines stand for gigabytes.
        self.aliases += self.check_event(yaml.AliasEvent)
        if self.aliases > _MOST_ALIASES:
            raise ValueError("it has too many aliases")
        return super().compose_node(parent, index)


def _as_data(loader: yaml.SafeLoader, tag: str, node: yaml.Node) -> Any:
    if isinstance(node, yaml.MappingNode):
        return loader.construct_mapping(node, deep=True)
    if not isinstance(node, yaml.SequenceNode):
        return tag.partition(":")[2]
    items = loader.construct_sequence(node, deep=True)
    return dict(items[0]) if tag.endswith("OrderedDict") else items


_Loader.add_multi_constructor("tag:yaml.org,2002:python/", _as_data)


def _settings_in(path: Path) -> dict[str, Any]:
    with _as_zoo_yaml(path):
        if path.stat().st_size > _MAX_YAML_BYTES:
            raise ValueError("it is too long")
        return dict(yaml.load(path.read_bytes(), _Loader))


@contextmanager
def _as_zoo_yaml(path: Path) -> Iterator[None]:
    try:
        yield
    except (
        yaml.YAMLError,
        IndexError,
        OverflowError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise GrayboxError(
            f"{path} is not the RL Zoo's YAML. Restore it, or move it away and pass --env."
        ) from error


def _wrappers(listed: Any) -> tuple[WrapperRecord, ...]:
    return tuple(
        WrapperRecord(str(name), dict(options or {}))
        for wrapper in (listed if isinstance(listed, list) else filter(None, [listed]))
        for name, options in (wrapper.items() if isinstance(wrapper, dict) else [(wrapper, None)])
    )
