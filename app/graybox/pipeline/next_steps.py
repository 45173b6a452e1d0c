"""The command that naturally follows a verb, which the command line prints as a hint."""

from graybox.fitters.registry import suggested_fitter
from graybox.store.entries import Entry


def after_import(entry: Entry) -> list[str]:
    return distill_command(entry) if entry.card.env.domain == "images" else ["explain", entry.ref]


def after_training(oracle: Entry) -> list[str]:
    """Suggest `explain`, or `generate` where play is so slow that `explain` takes hours."""
    if oracle.card.env.budget.uses_workers:
        return ["generate", oracle.ref, "100000"]
    return ["explain", oracle.ref]


def distill_command(dataset: Entry) -> list[str]:
    return ["distill", dataset.ref, suggested_fitter(dataset.card.env.domain).name]
