"""A comparison for people: its table, its diagnoses and its charts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, zip_longest

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.text import Text

from tui_qlearn.analysis.grades import left_to_chance
from tui_qlearn.analysis.suitability import describe_mismatch
from tui_qlearn.display.chart import Chart, Series
from tui_qlearn.display.grades import grade_table, trouble
from tui_qlearn.display.pictures import Picture, Policy
from tui_qlearn.display.settings import settings_lines
from tui_qlearn.display.tables import interval_text, new_table, starred
from tui_qlearn.errors import printable
from tui_qlearn.experiments.advice import Advice
from tui_qlearn.experiments.measures import MEASURES
from tui_qlearn.experiments.results import AgentResult, Comparison
from tui_qlearn.wording import counted

_MOST_ROUTES_LISTED = 3


def comparison_chart(
    found: Comparison,
    measure: str,
    smooth: int | None = None,
    height: int = 20,
    *,
    ascii_only: bool = False,
    log_x: bool = False,
) -> Chart:
    """One measure's mean curves. `smooth` is in episodes or steps; None picks a window."""
    window, unit = smooth or found.default_smoothing, found.schedule.unit
    series = [
        Series(
            f"{one.label} ({one.note})" if one.note else one.label,
            one.x,
            one.mean,
            one.low,
            one.high,
        )
        for one in found.curves(measure, window)
    ]
    details = [f"mean of {found.seeds:,} seeds"] if found.seeds > 1 else []
    if MEASURES[measure].noisy and window > found.schedule.x(measure)[0]:
        details.append(f"smoothed over {window:,}")
    x_label = f"{unit} ({', '.join(details)})" if details else unit
    # An error is judged by its order of magnitude, and a share or a count never is.
    log_y = None if measure in ("steps", "route", "error", "target-error") else False
    return Chart(
        series,
        x_label,
        MEASURES[measure].label,
        height,
        ascii_only=ascii_only,
        log_x=log_x,
        log_y=log_y,
    )


def comparison_picture(
    found: Comparison, measures: Sequence[str], smooth: int | None, ascii_only: bool = False
) -> Picture:
    charts = [comparison_chart(found, name, smooth, ascii_only=ascii_only) for name in measures]
    policies = [Policy(result.label, result.first) for result in found.results]
    return Picture(found.maze.name, charts, policies, notes=settings_notes(found))


def settings_notes(found: Comparison) -> list[str]:
    """For a figure."""
    *lines, last = _settings(found)
    return [*lines, last] if lines else [f"{last}; {found.budget}"]


def _settings(found: Comparison) -> list[str]:
    return settings_lines((result.label, result.agent) for result in found.results)


def summary(
    found: Comparison, advice: Sequence[Advice | None] = (), command: Sequence[str] = ()
) -> list[RenderableType]:
    """A heading, a row for each agent, and why any of them is not learning.

    `advice` is for each agent, and `command` is the words that would run the same maze.
    """
    first = found.results[0]
    seeds = range(first.runs[0].seed, first.runs[-1].seed + 1)
    remarks = _settings(found)
    planners = [result for result in found.results if result.agent.algorithm.plans]
    if planners:
        done = [result.label for result in planners if result.first.finished]
        converged = f" Converged: {', '.join(done)}." if done else ""
        remarks.append(f"A planner's episode is a sweep, and its step a backup.{converged}")
    remarks += _describe_mismatches(found)
    if len(seeds) > 1:
        remarks.append("Means over the seeds, with 95% confidence intervals.")
        remarks += _describe_lead(found)
    diagnoses = _describe_step_caps(found) + [
        line
        for result, advised in zip_longest(found.results, advice)
        for line in trouble(result, advised, command)
    ]
    by_route = not left_to_chance(first.first.world) and any(
        one.study.shortest for one in found.results
    )
    route_suffices = by_route and all(result.study.shortest_is_optimal for result in found.results)
    grades = [] if route_suffices else ["", *grade_table(found)]
    return [
        heading_text(found.maze.name, str(found.budget), seeds_text(seeds)),
        "",
        _Results(found, by_route),
        *grades,
        "",
        *(Text(remark, "dim") for remark in remarks),
        *([Text(), *diagnoses] if diagnoses else []),
    ]


@dataclass(frozen=True)
class _Results:
    """A table, or where that would cut a number short, a paragraph for each agent."""

    found: Comparison
    with_routes: bool

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        routes = f"greedy route{_shortest(self.found)}"
        results, winner = self.found.results, self.found.winner("final-return")
        has_goal = self.found.maze.goals or any(run.goals for one in results for run in one.runs)
        shown = True, True, has_goal, True, self.with_routes
        columns = "episodes", "steps", "goals", "mean return,\nlast 100", routes
        headings = list(compress(columns, shown))
        rows = [(one.label, list(compress(_figures(one, one is winner), shown))) for one in results]
        table = new_table()
        table.add_column("agent", overflow="fold")
        needed = 0
        for index, heading in enumerate(headings):
            table.add_column(
                heading, justify="left" if heading is routes else "right", no_wrap=True
            )
            lines = "\n".join([heading, *(figures[index] for _, figures in rows)]).split("\n")
            needed += 3 + max(map(len, lines))
        # Without its equals signs, a label can wrap in more places.
        for labels in (
            [label for label, _ in rows],
            [label.replace("=", " ") for label, _ in rows],
        ):
            if (
                needed + max(map(cell_len, " ".join(["agent", *labels]).split()))
                <= options.max_width
            ):
                for label, (_, figures) in zip(labels, rows, strict=True):
                    table.add_row(Text(label, "bold"), *figures)
                yield table
                return
        for label, figures in rows:
            yield Text(label, "bold")
            for heading, figure in zip(headings, figures, strict=True):
                yield Text(f"  {' '.join(heading.split())}: {', '.join(figure.splitlines())}")


def _figures(result: AgentResult, wins: bool) -> list[str]:
    seeds, keys = len(result.runs), ("episodes", "steps", "goals")
    means = (sum(getattr(run, key) for run in result.runs) / seeds for key in keys)
    counts = (f"{mean:,.0f}" if mean >= 100 else f"{mean:.3g}" for mean in means)
    if result.agent.algorithm.plans:  # it never acts
        return [*list(counts)[:2], "–", "–", _routes(result)]
    return [
        *counts,
        starred(interval_text(result.estimate("final-return"), seeds), wins),
        _routes(result),
    ]


def heading_text(title: str, *details: str) -> Text:
    return Text.assemble((printable(title), "bold"), ("   ".join(["", *details]), "dim"))


def seeds_text(seeds: range) -> str:
    return f"seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"seed {seeds[0]}"


def _describe_step_caps(comparison: Comparison) -> list[RenderableType]:
    """Return a line for each agent with a run that the default step cap ended."""
    lines: list[RenderableType] = []
    for result in comparison.results:
        runs = result.runs
        if count := sum(run.capped for run in runs):
            fraction = f", {count:,} of {len(runs):,} runs" if runs[1:] else ""
            label = f"{result.label}{fraction}: ", "yellow"
            lines.append(Text.assemble(label, comparison.get_budget(result).describe_step_cap()))
    return lines


def _describe_mismatches(comparison: Comparison) -> list[str]:
    """Name each algorithm that does not suit the environment, unless its diagnosis does."""
    mismatches = (
        describe_mismatch(comparison.maze, result.first.layout, result.agent, result.first.history)
        for result in comparison.results
        if not any(run.diagnosis for run in result.runs)
    )
    return list(dict.fromkeys(filter(None, mismatches)))


def _describe_lead(comparison: Comparison) -> list[str]:
    """Compare the learner with the best final return to its closest rival, if it has one."""
    statistic = "final-return"
    learners = [result for result in comparison.results if result.estimate(statistic).runs > 1]
    if len(learners) < 2:
        return []
    winner = comparison.winner(statistic)
    learners.sort(key=lambda result: (result is not winner, -result.estimate(statistic).mean))
    leader, *rivals = learners
    # With no winner, the sentence is about the first rival that prevents a win.
    unbeaten = (rival for rival in rivals if leader.difference(rival, statistic).sign != 1)
    rival = next(unbeaten, rivals[0])
    lead = leader.difference(rival, statistic)
    if winner:
        verdict = "a clear win (*)"
    elif lead.sign == 1:
        verdict = "no winner is named, because some runs finished no episode"
    else:
        verdict = "no clear winner"
    relation = f"leads {rival.label} by {interval_text(lead, comparison.seeds)}"
    if lead.low == lead.high == 0:
        relation = f"ties with {rival.label}"
    return [
        "The agents share each seed's draws, so they are compared seed by seed. "
        f"In mean return, {leader.label} {relation}: {verdict}."
    ]


def _shortest(found: Comparison) -> str:
    layouts = {found.maze.layout_at(run.steps) for result in found.results for run in result.runs}
    study = found.results[0].study
    is_reference = study.shortest_is_optimal and len(layouts) == 1
    return f"\n(shortest {study.shortest:,})" if is_reference else ""


def _routes(result: AgentResult) -> str:
    arriving = [(steps, count) for steps, count in result.routes if steps]
    never = len(result.runs) - sum(count for _, count in arriving)
    if len(result.runs) == 1:
        return "never arrives" if never else counted(arriving[0][0], "step")
    lines = [f"{steps:,} in {counted(count, 'run')}" for steps, count in sorted(arriving)]
    if len(arriving) > _MOST_ROUTES_LISTED:
        lines = [f"{min(arriving)[0]:,} to {max(arriving)[0]:,} in {len(result.runs) - never:,}"]
    return "\n".join([*lines, f"never in {never:,}"] if never else lines)
