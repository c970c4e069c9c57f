"""What a comparison found: in a few lines under its charts, and in full."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Group

from tui_qlearn.display.chart import COLOURS
from tui_qlearn.display.reports import summary
from tui_qlearn.display.spans import Line, Span, fit
from tui_qlearn.display.tables import interval_text, starred
from tui_qlearn.experiments.measures import STATISTICS
from tui_qlearn.experiments.results import Comparison
from tui_qlearn.ui.lines import paragraph
from tui_qlearn.ui.screens.dialog import TextDialog

_LEAST_LABEL = 14


def report_dialog(found: Comparison) -> TextDialog:
    """What `run` prints."""
    return TextDialog("Report", lambda _: Group(*summary(found)))


def findings(found: Comparison, measures: Sequence[str], width: int, most: int) -> list[Line]:
    """Each measure's final figures, and then any trouble. Figures come whole or not at all."""
    trouble = paragraph(_trouble(found, measures), "warn", width, min(most, 2))
    figures = _figures(found, measures, width)
    return (figures if len(figures) + len(trouble) <= most else []) + trouble


def _figures(found: Comparison, measures: Sequence[str], width: int) -> list[Line]:
    """A row for each panel, and a column for each measure, as many as fit whole."""
    labels = [("", "text")]
    labels += [(one.label, f"series{at % len(COLOURS)}") for at, one in enumerate(found.results)]
    columns = [_column(found, "final-return" if one == "return" else one) for one in measures]
    widths = [2 + max(cell_len(text) for text, _ in column) for column in columns]
    longest = max(cell_len(label) for label, _ in labels)
    while len(columns) > 1 and 1 + min(longest, _LEAST_LABEL) + sum(widths) > width:
        del columns[-1], widths[-1]
    widths.insert(0, max(min(longest, width - 1 - sum(widths)), 1))
    return [
        [(" ", "text"), *fit(row[:1], widths[0])]
        + [(text.rjust(wide), role) for (text, role), wide in zip(row[1:], widths[1:], strict=True)]
        for row in map(list, zip(labels, *columns, strict=True))
    ]


def _column(found: Comparison, statistic: str) -> list[Span]:
    heading, winner = STATISTICS[statistic], found.winner(statistic)
    bests = {result.study.best for result in found.results}
    if len(bests) == 1 and (best := bests.pop()):
        possible = {"greedy-success": best.success, "greedy-return": best.mean_return}
        if statistic in possible:
            heading += f" (optimal {possible[statistic]:z,.4g})"
    figures = (
        starred(interval_text(result.estimate(statistic), found.seeds), result is winner)
        for result in found.results
    )
    return [(heading, "muted"), *((figure, "title") for figure in figures)]


def _trouble(found: Comparison, measures: Sequence[str]) -> str:
    refusal = next((result.unsolvable for result in found.results if result.unsolvable), "")
    if refusal and "error" in measures:
        return f"No exact values to measure the error against: {refusal}"
    worst = max(found.results, key=lambda result: sum(bool(run.diagnosis) for run in result.runs))
    troubled = [run for run in worst.runs if run.diagnosis]
    if not troubled:
        return ""
    return (
        f"{worst.label} has trouble in {len(troubled):,} of {found.seeds:,} runs (d says more). "
        f"Seed {troubled[0].seed}: {troubled[0].diagnosis}"
    )
