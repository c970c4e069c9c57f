"""For people: how good each agent's final arrows are, what is wrong, and what was seen to help."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.text import Text

from tui_qlearn.display.tables import interval_text, new_table, starred
from tui_qlearn.errors import printable
from tui_qlearn.experiments.results import AgentResult, Comparison
lazy from tui_qlearn.experiments.advice import Advice

_HEADINGS = {"greedy-success": "chance of arriving", "greedy-return": "expected return"}


def grade_table(found: Comparison) -> list[RenderableType]:
    has_goal = any(result.study.shortest for result in found.results)
    statistics = list(_HEADINGS) if has_goal else ["greedy-return"]
    winners = {name: found.winner(name) for name in statistics}
    table = new_table()
    table.add_column("greedy policy", overflow="fold")
    for name in statistics:
        table.add_column(_HEADINGS[name], justify="right", overflow="fold")
    estimated = False
    for result in found.results:
        mark = "" if all(run.grade.exact for run in result.runs) else "~"
        estimated |= bool(mark)
        cells = (
            starred(
                mark + interval_text(result.estimate(name), found.seeds), result is winners[name]
            )
            for name in statistics
        )
        table.add_row(Text(result.label, "bold"), *cells)
    bests = {result.agent["gamma"]: result.best for result in found.results}
    for gamma, best in bests.items():
        if best:
            numbers = {"greedy-success": best.success, "greedy-return": best.mean_return}
            cells = (f"{'' if best.exact else '~'}{numbers[name]:z,.4g}" for name in statistics)
            table.add_row(f"optimal at gamma {gamma:g}", *cells, style="dim")
    note = Text("~ is an estimate: the exact figure would take too long.", "dim")
    return [table, note] if estimated else [table]


def trouble(
    result: AgentResult, advice: Advice | None, command: Sequence[str]
) -> list[RenderableType]:
    """A line for each kind of finding, in the words of its first run, and then the advice.

    `command` is the words that run the maze as it was read.
    """
    troubled = [(run.seed, run.diagnosis) for run in result.runs if run.diagnosis]
    lines: list[RenderableType] = []
    for kind, count in Counter(one.kind for _, one in troubled).most_common():
        seed, diagnosis = next(pair for pair in troubled if pair[1].kind == kind)
        where = f", {count:,} of {len(result.runs):,} runs (seed {seed})" if result.runs[1:] else ""
        lines.append(Text.assemble((f"{result.label}{where}: ", "yellow"), str(diagnosis)))
    if advice:
        lines.append(Text(str(advice), "green" if advice.after else ""))
    if advice and advice.after and command:
        remedy = advice.after.attempt
        words = [*remedy.flags(command), "--agent", remedy.agent.spec]
        lines.append(_Command(words))
    return lines


@dataclass(frozen=True)
class _Command:
    """Broken with backslashes, so that it can be pasted into a shell."""

    words: Sequence[str]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        line = " "
        for word in map(printable, map(shlex.quote, self.words)):
            if len(f"{line} {word} \\") > options.max_width and line.strip():
                yield Text(f"{line} \\", "bold")
                line = "   "
            line += f" {word}"
        yield Text(line, "bold")
