"""The settings and the base class of the fitters of small trees on named features."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta, structs

from graybox.fitters.fitter import Fitter
from graybox.fitters.shared_settings import FitterSettings, Sparsity
from graybox.settings.domain_defaults import Domain


class TabularSettings(FitterSettings, frozen=True):
    leaves: Annotated[
        Literal["linear", "constant"], Meta(description="The kind of leaf for continuous actions.")
    ] = "linear"
    sparsity: Sparsity = 1.0


class TabularFitter(Fitter[TabularSettings]):
    settings_type = TabularSettings
    accepts = ("features", "discrete", "multi-discrete", "continuous")
    presets = ("paper",)

    @classmethod
    def complete(
        cls, settings: TabularSettings, typed: Mapping[str, Any], domain: Domain, steps: int | None
    ) -> TabularSettings:
        """Force constant leaves under the `paper` preset, because the paper's trees have them."""
        return (
            structs.replace(settings, leaves="constant") if settings.preset == "paper" else settings
        )
