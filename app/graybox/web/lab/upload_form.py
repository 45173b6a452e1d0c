"""The fields that come with an upload, and the options of an import that they give."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from graybox.errors import GrayboxError
from graybox.pipeline.importing.options import NO_STATISTICS, ImportOptions
from graybox.pipeline.importing.typed_options import parse_env_kwargs, parse_wrappers, split_names
from graybox.settings.fields import Settings, parse_settings
from graybox.web.lab.log_preview import column_choices


class ImportSettings(Settings, frozen=True):
    stats: Annotated[
        Literal["none"] | None,
        Meta(
            description="Drop VecNormalize's .pkl file together with the agent. Choose none if its "
            "observations were not normalised."
        ),
    ] = None
    env_kwargs: Annotated[str | None, Meta(description="Such as g=9.8, or JSON.")] = None
    frame_stack: Annotated[
        Annotated[int, Meta(ge=1, le=64)] | None,
        Meta(description="Stacked observations, if no config.yml says so."),
    ] = None
    frame_skip: Annotated[
        Annotated[int, Meta(ge=1, le=100)] | None,
        Meta(description="AtariWrapper's frame_skip, if it was not 4."),
    ] = None
    feature_names: Annotated[str | None, Meta(description="In order, with commas between.")] = None
    action_names: Annotated[str | None, Meta(description="In order, with commas between.")] = None
    wrapper: Annotated[
        tuple[str, ...],
        Meta(
            description="The innermost comes first. Options follow a colon, as in FrameSkip:skip=2."
        ),
    ] = ()


class UploadForm(Struct, frozen=True):
    profile: str
    env: str = ""
    like: str = ""
    """The reference of the tree that lends its view to a text of rules."""
    like_id: str = ""
    columns: str = ""
    settings: dict[str, str] = {}

    @staticmethod
    def of(fields: Mapping[str, str], profile: str) -> "UploadForm":
        given = {
            name: fields[name] for name in ImportSettings.__struct_fields__ if fields.get(name)
        }
        texts = {name: fields.get(name, "") for name in ("env", "like", "like_id", "columns")}
        return UploadForm(profile, settings=given, **texts)

    def options(self) -> ImportOptions:
        """Return the options of the import, but for `like`, which takes a stored model."""
        settings = parse_settings(ImportSettings, self.settings)
        kwargs = parse_env_kwargs([settings.env_kwargs] if settings.env_kwargs else None)
        check_no_paths(kwargs)
        return ImportOptions(
            env=self.env or None,
            env_kwargs=kwargs,
            statistics=NO_STATISTICS if settings.stats else None,
            frame_stack=settings.frame_stack,
            feature_names=split_names(settings.feature_names),
            action_names=split_names(settings.action_names),
            wrappers=parse_wrappers(list(settings.wrapper)),
            frame_skip=settings.frame_skip,
            columns=column_choices(self.columns),
        )


def check_no_paths(env_kwargs: Mapping[str, Any]) -> None:
    """Refuse arguments that name a file, which an environment may open, as MuJoCo's `xml_file`."""
    for key, value in env_kwargs.items():
        if re.search(r"file|path", str(key)) or re.search(r"[/\\]", repr(value)):
            raise GrayboxError(
                f"{key} names a file, and the Lab opens only what is dropped on it. "
                "Do this in a terminal."
            )
