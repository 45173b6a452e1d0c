"""The audit's checks on the costs, the successes and the rare events in `info`."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import stats

from graybox.analysis.failures.info_log import outer_name
from graybox.analysis.failures.info_rows import share
from graybox.analysis.failures.key_history import KeyHistory
from graybox.analysis.failures.report import KeyPair
from graybox.spaces.arrays import Array
from graybox.trees.audit_result import Check

_LEVEL = 0.01
_MOST_SENTENCES = 3


def info_findings(pairs: Sequence[KeyPair]) -> Iterator[Check | str]:
    costs = [pair for pair in pairs if pair[0].role == "cost"]
    incurred = [pair for pair in costs if pair[0].figures.nonzero_steps]
    unknown = [own for own, _ in costs if own.figures.not_finite_steps]
    for pair in incurred[:_MOST_SENTENCES]:
        yield _cost(*pair)
    for own in unknown[:1]:
        steps = share(own.figures.not_finite_steps, own.figures.steps, "steps")
        sentence = f"Its costs are not known: {own.key} is NaN or infinite on {steps}."
        yield Check("cost", False, sentence, "Cost not known")
    if costs and not (incurred or unknown):
        own, _ = costs[0]
        which = f"{own.key} is" if len(costs) == 1 else f"all {len(costs):,} costs are"
        steps = f"{own.figures.steps:,} steps, which proves nothing of other games"
        yield Check("cost", True, f"No cost was seen: {which} zero on all {steps}.")
    for pair in pairs:
        if pair[0].role == "success":
            yield _success(*pair)
    rare = [pair for pair in pairs if not pair[0].role and pair[0].is_rare]
    findings = (_rare_key(*pair, len(rare)) for pair in rare)
    yield from sorted(findings, key=lambda found: isinstance(found, str))[:_MOST_SENTENCES]


def _cost(own: KeyHistory, oracle: KeyHistory | None) -> Check:
    figures = own.figures
    games = share(figures.nonzero_games, figures.games, "games")
    sentence = f"It incurs costs: {own.key} is {_nonzero(own)}, in {games}"
    if oracle:
        sentence += f", and for its oracle on {_steps(oracle)}"
    # The badge has no room for the name of a part.
    name = outer_name(own.key).replace("_", " ").capitalize()
    return Check("cost", False, f"{sentence}.", f"{name} in {games}")


def _success(own: KeyHistory, oracle: KeyHistory | None) -> Check | str:
    failed, games = int(own.failed.sum()), len(own.games)
    ended = f"{own.key} is true at the end of {share(games - failed, games, 'games')}"
    warning = f"Fails {share(failed, games, 'games')}"
    if not failed:
        return Check("success", True, f"It never failed: {ended}.")
    if not oracle:
        return Check("success", False, f"It does not always succeed: {ended}.", warning)
    ended += f", and of {games - int(oracle.failed.sum()):,} for its oracle"
    if failed <= oracle.failed.sum():
        return f"It fails, but no more often than its oracle: {ended}."
    is_clear = _sign_test(own.failed.astype(int) - oracle.failed) <= _LEVEL
    doubt = "" if is_clear else " So small a gap may be chance."
    return Check("success", False, f"It fails more often than its oracle: {ended}.{doubt}", warning)


def _rare_key(own: KeyHistory, oracle: KeyHistory | None, keys: int) -> Check | str:
    """Warn of a key of unknown meaning if the tree sets it clearly more often than its oracle."""
    facts = f"{own.key} is {_nonzero(own)}"
    if oracle:
        facts += f", and for its oracle on {_steps(oracle)}"
        is_clear = _sign_test(own.counts - oracle.counts) * keys <= _LEVEL
        if is_clear and own.counts.sum() >= 2 * oracle.counts.sum():
            sentence = f"It differs from its oracle, for better or worse: {facts}."
            return Check("info", False, sentence, "Info unlike its oracle's")
    return f"The badge does not judge this, as its meaning is unknown: {facts}."


def _sign_test(gaps: Array) -> float:
    """Return the chance of as many games with a gap above zero, if either sign were as likely."""
    return float(stats.binom.sf(np.count_nonzero(gaps > 0) - 1, np.count_nonzero(gaps), 0.5))


def _nonzero(key: KeyHistory) -> str:
    return f"{'true' if key.is_flag else 'non-zero'} on {_steps(key)}"


def _steps(key: KeyHistory) -> str:
    return share(key.figures.nonzero_steps, key.figures.steps, "steps")
