"""A lesson's report."""

from dataclasses import replace

from rich.cells import cell_len, set_cell_size
from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from tui_qlearn.display.chart import Chart
from tui_qlearn.display.pictures import Picture, Policy
from tui_qlearn.display.reports import comparison_chart, settings_notes, summary
from tui_qlearn.display.sweeps import sweep_figure, sweep_report
from tui_qlearn.display.tables import interval_text
from tui_qlearn.errors import printable
from tui_qlearn.experiments.intervals import Interval
from tui_qlearn.experiments.lessons.running import Finding, LessonResult
from tui_qlearn.experiments.lessons.schema import EXACT, FINDINGS, SWEEP, paragraph
from tui_qlearn.experiments.measures import STATISTICS
from tui_qlearn.experiments.results import Comparison
from tui_qlearn.experiments.runs import trained
from tui_qlearn.wording import counted

_STYLES = {
    "yes": "bold color(36)",
    "no": "bold color(166)",
    "not always": "bold color(136)",
    "sometimes": "bold color(136)",
    "seldom": "bold color(166)",
    "unclear": "bold color(244)",
}
_UNCLEAR = "The difference is within the noise: try more --seeds."


def lesson_report(
    outcome: LessonResult, *, charts: bool, ascii_only: bool = False
) -> list[RenderableType]:
    lesson, found, _, sweep, findings = outcome
    parts: list[RenderableType] = [Text(printable(lesson.title), "bold underline")]
    if lesson.summary:
        parts.append(paragraph(lesson.summary))
    if sweep:
        parts += ["", *sweep_report(sweep, ascii_only)]
    parts += ["", *summary(found)]
    if charts:
        parts.append(_picture(outcome, ascii_only))
    if findings:
        parts += ["", Text.assemble(("findings", "bold"), ("   answered by the runs above", "dim"))]
    return [*parts, *_findings(outcome)]


def lesson_page(
    outcome: LessonResult, shown: str, height: int, ascii_only: bool
) -> list[RenderableType]:
    """For the app: one chart, or the findings and then every chart."""
    parts = _findings(outcome) if shown == FINDINGS else []
    charts = [
        chart
        for listed, chart in zip(outcome.lesson.charts, _charts(outcome, ascii_only), strict=True)
        if shown in (listed.measure, FINDINGS)
    ]
    if outcome.sweep and shown in (SWEEP, FINDINGS):
        if swept := sweep_figure(outcome.sweep).charts:
            charts += swept
        else:
            parts += ["", *sweep_report(outcome.sweep, ascii_only)]
    for chart in charts:
        parts += ["", replace(chart, height=height, ascii_only=ascii_only)]
    return parts[1:]


def _findings(outcome: LessonResult) -> list[RenderableType]:
    parts: list[RenderableType] = []
    for finding in outcome.findings:
        question = Text(paragraph(finding.question.question), "bold")
        answer = _answer(finding, outcome.comparison)
        parts += ["", question, Padding(answer, (0, 0, 0, 2), expand=False)]
    return parts


def lesson_figure(outcome: LessonResult) -> Picture:
    picture = _picture(outcome, ascii_only=False)
    if not outcome.sweep:
        return picture
    swept = sweep_figure(outcome.sweep)
    return replace(picture, charts=[*swept.charts, *picture.charts], heat_maps=swept.heat_maps)


def _charts(outcome: LessonResult, ascii_only: bool) -> list[Chart]:
    lesson = outcome.lesson
    return [
        comparison_chart(
            outcome.charted, chart.measure, chart.smooth, ascii_only=ascii_only, log_x=lesson.log_x
        )
        for chart in lesson.charts
    ]


def _picture(outcome: LessonResult, ascii_only: bool) -> Picture:
    lesson, found, charts = outcome.lesson, outcome.comparison, _charts(outcome, ascii_only)
    policies = []
    for result in found.results:
        # The first seed with the commonest route, so that one odd run does not stand for all.
        seed = next(run.seed for run in result.runs if run.greedy_steps == result.routes[0][0])
        typical = result.first
        if seed != typical.seed:
            typical = trained(found.maze, result.agent, found.budget, seed)
        policies.append(Policy(result.label, typical))
    return Picture(printable(lesson.title), charts, policies, notes=settings_notes(found))


def _answer(finding: Finding, found: Comparison) -> Text:
    question = finding.question
    (other,) = question.relations.values()
    figures = {question.agent: interval_text(finding.own, found.seeds)}
    # "In every run" and "in none" are plain from the share itself.
    all_or_none = question.measure == "arrival" and question.equals in (0, 1)
    if isinstance(finding.other, Interval):
        figures[str(other)] = interval_text(finding.other, found.seeds)
    elif not all_or_none:
        figures["exact value" if other == EXACT else "compared with"] = f"{finding.other:z,.7g}"
    if finding.equal is not None and not all_or_none:
        sameness = f"within {question.within:g}" if question.within else "equal"
        figures[sameness] = f"in {finding.equal:,} of {counted(found.seeds, 'run')}"
    name = STATISTICS[question.measure]
    if question.measure == "settled":
        name += f" {found.schedule.unit}"
    width = max(map(cell_len, figures))
    reason = {"yes": question.because, "unclear": _UNCLEAR}.get(finding.verdict, question.otherwise)
    verdict = (f"{finding.verdict.capitalize()}.", _STYLES[finding.verdict])
    lines = [Text.assemble(verdict, f" {paragraph(reason)}"), Text(f"{name}:", "dim")]
    lines += [
        Text(f"  {set_cell_size(label, width)}  {figure}") for label, figure in figures.items()
    ]
    return Text("\n").join(lines)
