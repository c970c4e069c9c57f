"""A sweep for people: a table that is its own heat map, and a chart where it has one setting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched, product, starmap

import numpy as np
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.text import Text

from tui_qlearn.display.chart import Chart, Series
from tui_qlearn.display.glyphs import BARS
from tui_qlearn.display.pictures import HeatMap, Picture, Policy
from tui_qlearn.display.reports import heading_text, seeds_text
from tui_qlearn.display.tables import interval_text, new_table, starred
from tui_qlearn.experiments.measures import STATISTICS, TRAINING_STATISTICS
from tui_qlearn.experiments.results import is_ranked
from tui_qlearn.experiments.runs import trained
from tui_qlearn.experiments.sweeping import Sweep, Trial, as_number
from tui_qlearn.experiments.varied import MAZE
from tui_qlearn.wording import counted

# Light to dark blue, in xterm-256 numbers, each with text that can be read on it.
_HEAT = [f"color(16) on color({shade})" for shade in (255, 195, 153, 117, 75)]
_HEAT += [f"color(231) on color({shade})" for shade in (32, 25, 18)]


def sweep_report(swept: Sweep, ascii_only: bool = False) -> list[RenderableType]:
    budgets = {trial.budget for trial in swept.trials}
    details = [str(budgets.pop())] if len(budgets) == 1 else []
    parts: list[RenderableType] = [heading_text(swept.title, *details, seeds_text(swept.seeds))]
    name, agents = STATISTICS[swept.statistic], len(swept.labels)
    if len(swept.varied) == 1:
        parts += ["", Text(name, "bold"), _Grid(swept, swept.trials, swept.labels)]
    else:
        columns = [f"{swept.varied[1].key}={value}" for value in swept.varied[1].values]
        for index, label in enumerate(swept.labels):
            parts += [
                "",
                heading_text(label, name),
                _Grid(swept, swept.trials[index::agents], columns),
            ]
    key = []
    if len(swept.seeds) > 1:
        key.append("Means with 95% confidence intervals.")
        if _winners(swept):
            there = " on that maze" if len(swept.sources) > 1 else ""
            key.append(f"* clearly beats that agent's other results{there}, compared seed by seed.")
        elif not all(is_ranked(swept.statistic, trial.maze) for trial in swept.trials):
            key.append("Rewards differ between routes, so fewer steps earn no star.")
        elif len(swept.trials) > agents * len(swept.sources) and _bests(swept):
            key.append("Compared seed by seed, no value is clearly an agent's best.")
    if len(swept.varied) > 1:
        there = " on their maze" if len(swept.sources) > 1 else ""
        key.append(f"Darker cells and taller bars rank higher{there}.")
    if any(0 < trial.estimate.runs < len(swept.seeds) for trial in swept.trials):
        key.append("(N of M): only N runs have a value, and the mean is theirs.")
    has_planner = any(trial.agent.algorithm.plans for trial in swept.trials)
    if has_planner and swept.statistic in TRAINING_STATISTICS:
        key.append("A planner takes no steps, so it has none: --measure greedy-return grades it.")
    parts += ["", Text(" ".join(key), "dim")]
    if capped_count := sum(int(trial.capped.sum()) for trial in swept.trials):
        message = f"The default step cap ended {counted(capped_count, 'run')} early"
        parts.append(Text(f"{message}; --episodes lifts the cap.", "yellow"))
    chart = _chart(swept, ascii_only)
    return [*parts, "", chart] if chart else parts


def sweep_figure(swept: Sweep) -> Picture:
    chart, policies = _chart(swept), []
    for trial in _bests(swept) if len(swept.sources) == 1 else ():
        values = (
            f"{one.key}={value}" for one, value in zip(swept.varied, trial.values, strict=True)
        )
        if swept.complete:  # whoever pressed ctrl+c wants no more learning
            learner = trained(trial.maze, trial.agent, trial.budget, swept.seeds[0])
            policies.append(Policy(" ".join([trial.label, "at its best,", *values]), learner))
    return Picture(
        swept.title,
        [chart] if chart else [],
        policies,
        [] if chart else list(_heat_maps(swept)),
        notes=[f"Means over {seeds_text(swept.seeds)}"],
    )


def _bests(swept: Sweep) -> list[Trial]:
    return list(filter(None, starmap(swept.best, product(range(len(swept.labels)), swept.sources))))


def _winners(swept: Sweep) -> list[Trial]:
    each = product(range(len(swept.labels)), swept.sources)
    return list(filter(None, starmap(swept.winner, each)))


def _chart(swept: Sweep, ascii_only: bool = False) -> Chart | None:
    key, values = swept.varied[0]
    x = np.array([as_number(value) for value in values], np.float64)
    if len(swept.varied) > 1 or key == MAZE or len(x) < 2 or np.isnan(x).any():
        return None
    order, series = np.argsort(x), []
    for index, label in enumerate(swept.labels):
        own = swept.trials[index :: len(swept.labels)]
        mean, low, high, _ = np.array([trial.estimate for trial in own])[order].T
        series.append(Series(label, x[order], mean, low, high))
    log_x = bool(x.min() > 0 and x.max() >= 30 * x.min())
    return Chart(series, key, STATISTICS[swept.statistic], ascii_only=ascii_only, log_x=log_x)


def _heat_maps(swept: Sweep) -> Iterator[HeatMap]:
    name, means, rows = STATISTICS[swept.statistic], swept.means, swept.varied[0]
    if len(swept.varied) == 1:
        yield HeatMap(name, *rows, "", swept.labels, means, _limits(swept))
        return
    for index, label in enumerate(swept.labels):
        yield HeatMap(
            f"{label}: {name}", *rows, *swept.varied[1], means[..., index], _limits(swept)
        )


def _limits(swept: Sweep) -> tuple[float, float]:
    means = swept.means[~np.isnan(swept.means)]
    return (float(means.min()), float(means.max())) if means.size else (0.0, 0.0)


@dataclass(frozen=True)
class _Grid:
    """A row for each value of the first setting. Columns that do not fit go in a further table."""

    swept: Sweep
    trials: Sequence[Trial]
    columns: Sequence[str]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        key, rows = self.swept.varied[0]
        best, ranked = _winners(self.swept), {}
        for source in self.swept.sources:
            means = self.swept.means.ravel()[[one.source == source for one in self.swept.trials]]
            ranked[source] = np.unique(means[~np.isnan(means)])
        cells = [self._cell(one, one in best, ranked[one.source]) for one in self.trials]
        widest = max(
            *(cell.cell_len for cell in cells), *(min(len(one), 16) for one in self.columns)
        )
        fitting = max((options.max_width - max(map(len, (key, *rows)))) // (widest + 3), 1)
        for shown in batched(range(len(self.columns)), fitting, strict=False):
            table = new_table()
            table.add_column(Text(key), overflow="fold")
            for column in shown:
                table.add_column(
                    Text(self.columns[column]), justify="right", min_width=widest, overflow="fold"
                )
            for row, value in enumerate(rows):
                table.add_row(
                    Text(value), *(cells[row * len(self.columns) + column] for column in shown)
                )
            if shown[0]:
                yield ""
            yield table

    def _cell(
        self, trial: Trial, best: bool, ranked: np.ndarray[tuple[int], np.dtype[np.float64]]
    ) -> Text:
        if not trial.done.all():
            return Text("unfinished", "dim")
        found = trial.estimate
        text = starred(interval_text(found, len(self.swept.seeds)), best)
        if not found.runs or len(self.swept.varied) == 1:
            return Text(text, "bold" if best else "")
        # By rank, so that one disastrous setting does not flatten the rest.
        level = (
            int(np.searchsorted(ranked, found.mean)) * (len(_HEAT) - 1) // max(len(ranked) - 1, 1)
        )
        return Text(f"{text} {BARS[level]}", _HEAT[level])
