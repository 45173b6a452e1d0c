"""The figures of one task, as Plotly's traces."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from html import escape
from itertools import cycle
from math import log2
from statistics import fmean, pstdev
from typing import Any

from graybox.analysis.report_statistics import normal_quantiles, pareto_front, trend, varies
from graybox.fitters.registry import fitters
from graybox.pipeline.report.best_models import (
    Finalist,
    finalists,
    fitted_at_every_size,
    grouped,
    recipe,
)
from graybox.pipeline.report.current_names import marked_if_gone, viewer_address
from graybox.pipeline.report.measures import measure_of
from graybox.store.study_results import OracleResult, StudyComplexity, TaskResult, TreeResult

PlotTrace = dict[str, Any]

_GRAY = "#838b9e"
_HUES = ("#7c54d6", "#0e9f78", "#de5ca5", "#1e88ff", "#c46a2a", "#8c8420", "#2aa7b8", "#d64545")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up")
_MAX_TICKS, _MAX_SERIES = 12, 5


@dataclass(frozen=True)
class ReportFigure:
    title: str
    note: str
    x: str
    y: str
    traces: list[PlotTrace]
    x_axis: dict[str, Any] = field(default_factory=dict)


def figures_of(task: TaskResult, max_nodes: int) -> dict[str, ReportFigure]:
    chosen = [finalist for finalist in finalists(task, max_nodes) if finalist.model]
    played = chosen if measure_of(task).has_episodes else []
    figures = {
        "numbers": _against_size(task, "numbers", lambda size: size.numbers),
        "nodes": _against_size(task, "nodes", lambda size: size.nodes),
        "phi": _against_size(task, "Φ", lambda size: size.phi_mean),
        "samples": _against_samples(task),
        "returns": _distributions(played),
        "quantiles": _quantiles(played),
        "actions": _actions(task, chosen),
        "oracles": _oracle_boxes(task),
        "training": _oracle_curves(task),
        "rounds": _tree_curves(task, "score"),
        "fitting": _tree_curves(task, "agreement"),
    }
    return {key: figure for key, figure in figures.items() if figure.traces}


def _trace(name: str, x: Iterable[Any], y: Iterable[Any], colour: str, **more: Any) -> PlotTrace:
    """Return a Plotly trace. Its name is escaped, because Plotly reads HTML tags in labels."""
    marker = {"color": colour, **more.pop("marker", {})}
    return {"name": escape(name, quote=False), "x": list(x), "y": list(y), "marker": marker, **more}


def _line(name: str, points: Iterable[tuple[float, float]], colour: str, **line: Any) -> PlotTrace:
    x, y = zip(*points, strict=True)
    return _trace(name, x, y, colour, mode="lines" if len(x) > 1 else "markers", line=line)


def _log_axis(values: Iterable[float]) -> dict[str, Any]:
    ticks = sorted(set(values))
    return {"type": "log", **({"tickvals": ticks} if len(ticks) <= _MAX_TICKS else {})}


def _against_size(
    task: TaskResult, measure: str, size_of: Callable[[StudyComplexity], float | None]
) -> ReportFigure:
    is_log = measure != "Φ"
    traces: list[PlotTrace] = []
    # An older study lacks the numbers of a tree whose file is gone.
    sized = [(tree, size) for tree in task.trees if (size := size_of(tree.complexity))]
    sizes, scores = [size for _, size in sized], [tree.scores.mean for tree, _ in sized]
    # A tree type keeps its colour from report to report. A type whose fitter is not registered
    # gets a colour too.
    tree_types = list(dict.fromkeys([*fitters(), *(tree.type for tree in task.trees)]))
    for tree_type, rows in grouped(sized, lambda row: row[0].type).items():
        trees, type_sizes = [tree for tree, _ in rows], [size for _, size in rows]
        traces += _type_against_size(
            tree_type, tree_types.index(tree_type), trees, type_sizes, is_log=is_log
        )
    if sizes:
        front = pareto_front(sizes, scores)
        front.append((max(sizes), front[-1][1]))
        guides = [_line("Pareto front", front, _GRAY, shape="hv", width=2)]
        if oracle := task.best_oracle:
            level = [(size, oracle.scores.mean) for size in (min(sizes), max(sizes))]
            guides.append(_line("Oracle", level, _GRAY, dash="dash", width=1))
        traces = [guide | {"hoverinfo": "skip"} for guide in guides] + traces
    return ReportFigure(
        f"{measure_of(task).title} against {measure}",
        "Dotted lines are least-squares trends. A click on a tree opens it in the viewer.",
        measure.capitalize() if is_log else "Φ, by the mean path",
        measure_of(task).title,
        traces,
        _log_axis(sizes) if is_log else {},
    )


def _type_against_size(
    tree_type: str, type_index: int, trees: list[TreeResult], sizes: list[float], *, is_log: bool
) -> Iterator[PlotTrace]:
    scores = [tree.scores.mean for tree in trees]
    hue, symbol = _HUES[type_index % len(_HUES)], _SYMBOLS[type_index % len(_SYMBOLS)]
    if ends := trend([log2(size) for size in sizes] if is_log else sizes, scores):
        points = zip((min(sizes), max(sizes)), ends, strict=True)
        line = _line(f"{tree_type} trend", points, hue, dash="dot", width=1.5)
        yield line | {"hoverinfo": "skip", "showlegend": False}
    hover_texts = (
        marked_if_gone(f"{recipe(t)}, {t.samples:,} samples, seed {t.seed}, mode {t.mode}", t)
        for t in trees
    )
    yield _trace(
        tree_type,
        sizes,
        scores,
        hue,
        mode="markers",
        marker={"size": 9, "opacity": 0.75, "symbol": symbol},
        customdata=list(map(viewer_address, trees)),
        text=[escape(text, quote=False) for text in hover_texts],
        hovertemplate="%{y:,.1f}: %{text}<extra></extra>",
    )


def _against_samples(task: TaskResult) -> ReportFigure:
    series = grouped(task.trees, recipe)
    if len(series) > _MAX_SERIES:
        series = grouped(fitted_at_every_size(task.trees), lambda tree: f"{tree.type}, {tree.mode}")
    traces = []
    for (name, trees), colour in zip(series.items(), cycle(_HUES)):
        by_size = sorted(grouped(trees, lambda tree: tree.samples).items())
        means = [[tree.scores.mean for tree in group] for _, group in by_size]
        bars = {"array": list(map(pstdev, means)), "thickness": 1, "color": colour}
        if len(by_size) > 1:
            traces.append(_trace(name, dict(by_size), map(fmean, means), colour, error_y=bars))
    return ReportFigure(
        f"{measure_of(task).title} against samples",
        "The mean of the trees, with their standard deviation.",
        "Recorded steps",
        measure_of(task).title,
        traces,
        _log_axis(tree.samples for tree in task.trees),
    )


def _coloured(chosen: list[Finalist]) -> Iterator[tuple[Finalist, str]]:
    hues = iter(_HUES)
    return ((finalist, _GRAY if finalist.role == "Oracle" else next(hues)) for finalist in chosen)


def _distributions(chosen: list[Finalist]) -> ReportFigure:
    shared = {"type": "histogram", "bingroup": "returns", "nbinsx": 20, "y": None}
    traces = [_trace(f.role, f.scores.returns, (), hue) | shared for f, hue in _coloured(chosen)]
    return ReportFigure("Returns", "Of each fresh game.", "Return", "Games", traces)


def _quantiles(chosen: list[Finalist]) -> ReportFigure:
    traces = [
        _trace(finalist.role, *normal_quantiles(finalist.scores.returns), hue, mode="markers")
        for finalist, hue in _coloured(chosen)
        if varies(finalist.scores.returns)
    ]
    if traces:
        ends = [(end, end) for end in (traces[0]["x"][0], traces[0]["x"][-1])]
        traces.append(_line("Normal", ends, _GRAY, dash="dash", width=1))
    note = "Normal returns would lie on the line."
    return ReportFigure(
        "Q-Q plot", note, "Normal quantile", "Return, in standard deviations", traces
    )


def _actions(task: TaskResult, chosen: list[Finalist]) -> ReportFigure:
    names, traces = [escape(name, quote=False) for name in task.actions], []
    for finalist, hue in _coloured(chosen):
        counts = finalist.scores.actions
        shares = (100 * count / max(1, sum(counts)) for count in counts)
        traces.append(_trace(finalist.role, names, shares, hue, type="bar"))
    note = measure_of(task).actions_note
    return ReportFigure("Actions", note, "", "% of choices", traces, {"type": "category"})


def _oracle_boxes(task: TaskResult) -> ReportFigure:
    def kind(oracle: OracleResult) -> str:
        return oracle.algo if oracle.view == "features" else f"{oracle.algo}, {oracle.view}"

    traces = []
    for (name, oracles), hue in zip(grouped(task.oracles, kind).items(), cycle(_HUES)):
        returns = [score for oracle in oracles for score in oracle.scores.returns]
        box = {"type": "box", "x": None, "boxmean": True, "showlegend": False}
        traces.append(_trace(name, (), returns, hue) | box)
    note = "The fresh games of all seeds. The dashed line is the mean."
    return ReportFigure("Oracles by algorithm and view", note, "", "Return", traces)


def _oracle_curves(task: TaskResult) -> ReportFigure:
    trained = (oracle for oracle in task.oracles if "score" in oracle.curves)
    traces = [
        _line(
            name,
            ((share * run.steps, score) for share, score in run.curves["score"]),
            hue,
            width=1.5,
        )
        | {"legendgroup": hue, "showlegend": run is oracles[0]}
        for (name, oracles), hue in zip(grouped(trained, recipe).items(), cycle(_HUES))
        for run in oracles
    ]
    note = "The mean of the latest 50 training games. Each seed has a line."
    return ReportFigure("Oracles as they learn", note, "Steps", "Return", traces)


def _tree_curves(task: TaskResult, measure: str) -> ReportFigure:
    is_rounds = measure == "score"
    series = grouped((tree for tree in task.trees if measure in tree.curves), recipe)
    best = [max(trees, key=lambda tree: tree.scores.choice) for trees in series.values()]
    shown = sorted(best, key=lambda tree: -tree.scores.choice)[:_MAX_SERIES]
    traces = [
        _line(recipe(tree), ((x - is_rounds, y) for x, y in tree.curves[measure]), hue, width=1.5)
        for tree, hue in zip(shown, _HUES, strict=False)
    ]
    which = "The best tree of each of the best settings."
    if is_rounds:
        return ReportFigure(
            "Trees over DAgger rounds", which, "Round", "Return", traces, {"dtick": 1}
        )
    note = f"{which} How often its soft mixture picks the target, in a batch of training rows."
    return ReportFigure("Trees as they are fitted", note, "Fits", "Agreement %", traces)
