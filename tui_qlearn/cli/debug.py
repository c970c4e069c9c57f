"""The command that judges a user's own learner."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated
lazy from concurrent.futures import ThreadPoolExecutor, as_completed

from typer import Argument, Option

from tui_qlearn.cli import options
from tui_qlearn.cli.progress_display import show_progress
from tui_qlearn.errors import InputError
lazy from tui_qlearn.audit import script
lazy from tui_qlearn.audit.judge import Judgement, judge
lazy from tui_qlearn.audit.showing import as_run
lazy from tui_qlearn.audit.verdicts import Expectation, Verdict
lazy from tui_qlearn.cli.destinations import opened, takes_standard_output
lazy from tui_qlearn.cli.output import show, show_json, tell
lazy from tui_qlearn.display.verdicts import verdict_csv, verdict_report
lazy from tui_qlearn.files import protect_input
lazy from tui_qlearn.ui.app import open_app
lazy from tui_qlearn.ui.launch import Launch
lazy from tui_qlearn.ui.terminal import require_terminal


def debug(
    scripts: Annotated[
        list[str],
        Argument(metavar="SCRIPT", help="Python files or notebooks. Words after -- go to them"),
    ],
    expect: Annotated[
        str | None,
        Option("--expect", metavar="SPEC", help="What it should be, as in sarsa,alpha=0.1"),
    ] = None,
    table: Annotated[
        str | None, Option("--table", metavar="NAME", help="The table's variable (default: found)")
    ] = None,
    python: Annotated[
        str | None,
        Option("--python", metavar="PATH", help="The interpreter that has the script's packages"),
    ] = None,
    steps: Annotated[
        int | None,
        Option(
            "--steps",
            metavar="N",
            min=1,
            max=2_000_000,
            help="Stop it after this many (default: 20,000)",
        ),
    ] = None,
    timeout: Annotated[
        float,
        Option("--timeout", metavar="SECONDS", min=0.1, max=86_400, help="Stop it after this long"),
    ] = 20,
    report: Annotated[
        bool, Option("--report", metavar="", help="Print the verdict; no app")
    ] = False,
    json: options.Json = False,
    csv: Annotated[
        str | None, Option("--csv", metavar="FILE", help="Write a row for each script")
    ] = None,
    ascii_only: options.Ascii = False,
    # Each word after `--` arrives like this, since Typer would take them for more scripts.
    arguments: Annotated[list[str] | None, Option("--script-argument", hidden=True)] = None,
) -> None:
    """Run your own learner's script, and find its first wrong update.

    The script runs with your rights, as `python SCRIPT` would run it.
    """
    expected = Expectation.parse(expect) if expect is not None else None
    if timeout != timeout:
        raise InputError("--timeout must be a number of seconds")
    for path in scripts:
        if not Path(path).is_file():
            why = "it is a folder" if Path(path).is_dir() else "there is no such file"
            raise InputError(f"cannot run {path}: {why}")
        protect_input(path, "script")

    def examine(path: str) -> Judgement:
        recorded = script.record(path, arguments or (), python, steps, timeout)
        if len(scripts) == 1:
            return judge(recorded, expected, table)
        try:
            return judge(recorded, expected, table)._replace(exam=None)
        except Exception as error:  # one odd script must not cost a class its marks
            verdict = Verdict("unclear", f"It could not be judged: {error!r:.200}", script=path)
            return Judgement(verdict, None)

    with opened({"--csv": csv}, json=json) as streams:
        pool = ThreadPoolExecutor(os.process_cpu_count())
        try:
            with show_progress(
                "Marking" if scripts[1:] else "Running the script"
            ) as report_fraction:
                futures = [pool.submit(examine, path) for path in scripts]
                for done_count, future in enumerate(as_completed(futures), 1):
                    future.result()  # an error stops the marking at once
                    report_fraction(done_count / len(scripts))
            judgements = [future.result() for future in futures]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for process in list(script.RUNNING):
                script.end(process)
        verdicts = [one.verdict for one in judgements]
        if csv:
            streams["--csv"].write(verdict_csv(verdicts).encode())
    if json:
        show_json({"results": [one.to_json() for one in verdicts]})
    elif not takes_standard_output(streams):
        show(*verdict_report(verdicts), ascii_only=ascii_only)
    if judgements[0].exam and not (report or json or csv):
        _open(judgements[0], expected, ascii_only)


def _open(judgement: Judgement, expected: Expectation | None, ascii_only: bool) -> None:
    """The report stays on the terminal, to be read once the app has closed."""
    if not all(map(os.isatty, range(3))):
        return
    try:
        require_terminal()
        run = as_run(judgement, expected)
    except InputError as error:
        tell(f"The app cannot show this recording: {error}")
        return
    sys.stdout.flush()
    sys.exit(open_app(replace(Launch.of_saved(run), ascii_only=ascii_only or None)))
