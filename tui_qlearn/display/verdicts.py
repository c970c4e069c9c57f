"""Verdicts on users' scripts, as a report and as CSV."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from tui_qlearn.audit.verdicts import FIELDS, GRADES, Verdict
from tui_qlearn.errors import printable
from tui_qlearn.experiments.logs import csv_text

_STYLES = {"correct": "green", "fault": "red", "unclear": "yellow"}


def verdict_report(verdicts: Sequence[Verdict]) -> list[RenderableType]:
    if len(verdicts) == 1:
        return _details(verdicts[0], verdicts[0].notes)
    table = Table(box=None, pad_edge=False)
    folders = {Path(one.script).parent for one in verdicts}
    for heading in ("script", "verdict", "rule"):
        table.add_column(heading, overflow="fold")
    for heading in ("α", "γ", "step", "line"):
        table.add_column(heading, justify="right", no_wrap=True)
    for one in verdicts:
        name = Path(one.script).name if len(folders) == 1 else one.script
        alpha = "decays" if one.decay else one.alpha
        numbers = ("" if x is None else f"{x}" for x in (alpha, one.gamma, one.step, one.line))
        table.add_row(Text(printable(name)), _word(one), one.rule, *numbers)
    report: list[RenderableType] = [table]
    for one in verdicts:
        if one.verdict != "correct" or one.troubled:
            report += ["", *_details(one, ())]
    tally = Counter(one.verdict for one in verdicts)
    counts = f"{tally['correct']} correct, {tally['fault']} at fault, {tally['unclear']} unclear"
    return [*report, "", f"{len(verdicts)} scripts: {counts}"]


def _word(verdict: Verdict) -> Text:
    return Text(verdict.fault or verdict.verdict, f"bold {_STYLES[verdict.verdict]}")


def _details(verdict: Verdict, notes: Sequence[str]) -> list[RenderableType]:
    lines = Table.grid(padding=(0, 1))
    for note in notes:
        lines.add_row("-", Text(printable(note)))
    heading = Text.assemble((printable(verdict.script), "bold"), ": ", _word(verdict))
    return [heading, verdict.message, *([lines] if notes else [])]


def verdict_csv(verdicts: Sequence[Verdict]) -> str:
    texts = ({"script": printable(one.script), "notes": " ".join(one.notes)} for one in verdicts)
    rows = [[*(one.to_json() | text).values()] for one, text in zip(verdicts, texts, strict=True)]
    return csv_text([(*FIELDS, *GRADES), *rows])
