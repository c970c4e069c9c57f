"""What can be typed after a colon."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tui_qlearn.errors import InputError, unknown
from tui_qlearn.extensions import CSV_EXTENSIONS, TABLE_EXTENSIONS, TEXT_EXTENSIONS, check_extension
from tui_qlearn.files import refuse_input, user_path
from tui_qlearn.settings.declaration import LARGEST_COUNT, Setting
from tui_qlearn.settings.learning import SEED
from tui_qlearn.timeline.breakpoints import Breakpoint
from tui_qlearn.timeline.columns import COLUMNS, LEARNED, UPDATE_COLUMNS
from tui_qlearn.timeline.events import split_assignments
from tui_qlearn.timeline.exercises import exercises_in
from tui_qlearn.timeline.places import on_grid
from tui_qlearn.timeline.run_reading import SUFFIX, is_saved_run
from tui_qlearn.timeline.run_writing import write_run
from tui_qlearn.timeline.syntax import ConditionError
from tui_qlearn.ui.watch.debug_commands import DebugCommands
from tui_qlearn.ui.watch.marks import is_name
from tui_qlearn.ui.watch.pace import parse_speed
from tui_qlearn.ui.watch.printed import print_values
from tui_qlearn.ui.watch.session import RunSession
from tui_qlearn.world.projection import Cell
lazy from tui_qlearn.display.exercises import write_worksheet
lazy from tui_qlearn.experiments import exporting
lazy from tui_qlearn.timeline.timeline import Timeline
lazy from tui_qlearn.ui.watch.picture import export_picture

EXPORTS = ("table", "curves", "trace", "worksheet", "picture")
_EXPORT_EXTENSIONS = {
    "table": TABLE_EXTENSIONS,
    "curves": CSV_EXTENSIONS,
    "trace": CSV_EXTENSIONS,
    "worksheet": TEXT_EXTENSIONS,
}

_RANGE = r"(\d[\d,e]*)\s*(?:-|\.\.)\s*(\d[\d,e]*)"


class CommandCall(NamedTuple):
    """A command as it was typed, and what it acts on."""

    session: RunSession
    debug: DebugCommands
    text: str
    """What follows the command's name."""
    forced: bool
    """Whether the name ended in an exclamation mark."""


class Command(NamedTuple):
    run: Callable[[CommandCall], None]
    usage: str
    help: str


def run_command(session: RunSession, debug: DebugCommands, line: str) -> None:
    typed = re.fullmatch(r"[\s:]*([^\s!]*)(!?)\s*(.*?)\s*", line)
    if not typed or not (word := typed[1].lower()):
        return
    names = [word] if word in COMMANDS else [name for name in COMMANDS if name.startswith(word)]
    if len(names) != 1:
        raise unknown("command", word, names or COMMANDS)
    command = COMMANDS[names[0]]
    if not typed[3] and command.usage and not command.usage.startswith("["):
        raise InputError(f":{names[0]} {command.usage}  {command.help}")
    try:
        command.run(CommandCall(session, debug, typed[3], bool(typed[2])))
    except ConditionError as error:
        shift = typed.start(3)
        raise ConditionError(str(error), error.start + shift, error.end + shift) from None


def _count(what: str, text: str, low: int = 0, high: int = LARGEST_COUNT) -> int:
    """A whole number as the screen writes it, or as 2e6."""
    grouped = re.fullmatch(r"\d{1,3}(,\d{3})+", text)
    return int(
        Setting(what, "integer", None, "", low, high).parse(
            text.replace(",", "") if grouped else text
        )
    )


def _goto(typed: CommandCall) -> None:
    session, panel = typed.session, typed.session.scene.focus
    if named := re.fullmatch(r"e(?:p(?:isode)?)?\s*(\d.*)", typed.text, re.IGNORECASE):
        episode = _count("episode", named[1], 1)
        session.travel(lambda timeline: timeline.goto_episode_end(panel, episode - 1, then=1))
    elif is_name(typed.text):
        typed.debug.marks.go_to(typed.text)
    else:
        session.goto(_count("step", typed.text.removeprefix("step").strip()))


def _break(typed: CommandCall) -> None:
    if typed.text:
        typed.debug.add_breakpoint(Breakpoint(typed.text))
    else:
        typed.debug.list_breakpoints()


def _cell(typed: CommandCall) -> Cell:
    if not (numbers := re.fullmatch(r"\(?(\d{1,9})\s*[, ]\s*(\d{1,9})\)?", typed.text)):
        raise InputError(f"a cell is ROW,COL from 0 at the top left, not {typed.text}")
    return on_grid(typed.session.scene.snapshot.maze, (int(numbers[1]), int(numbers[2])))


def _watch(typed: CommandCall) -> None:
    if typed.text:
        typed.debug.add_breakpoint(Breakpoint(watched=_cell(typed)))
    else:
        typed.debug.watch_cursor()


def _delete(typed: CommandCall) -> None:
    def delete(timeline: Timeline) -> None:
        points = list(timeline.breakpoints)
        if not points:
            raise InputError("there are no breakpoints")
        if typed.text != "all":
            del points[_count("the breakpoint's number", typed.text, 1, len(points)) - 1]
        timeline.breakpoints = [] if typed.text == "all" else points

    typed.session.player.submit(delete, lambda _: typed.session.say("Removed."))


def _set(typed: CommandCall) -> None:
    session = typed.session
    first, _, rest = typed.text.partition(" ")
    count = len(session.scene.snapshot.panels)
    panel = _count("the panel", first, 1, count) - 1 if first.isdigit() else None
    text = typed.text if panel is None else rest
    assignments = split_assignments(text)
    session.player.submit(
        lambda timeline: timeline.change(assignments, panel),
        lambda steps: typed.debug.tell_set_aside(steps, f"From here on, {' '.join(assignments)}. "),
    )


def _save(typed: CommandCall) -> None:
    path = _destination(typed.text, "save", typed.forced, replaces_runs=True)
    check_extension(":save", path.name, (SUFFIX,))
    context = typed.session.launch.shared_context
    typed.session.player.submit(
        lambda timeline: write_run(replace(timeline.to_save(), context=context), path),
        lambda _: typed.session.say(f"Saved. Open it with: tui-qlearn {typed.text}", "good"),
        writes=True,
    )


def _export(typed: CommandCall) -> None:
    words = re.fullmatch(rf"(\S+)\s+(?:{_RANGE}\s+)?(.+)", typed.text)
    if not words or re.fullmatch(_RANGE, words[4]):
        raise InputError(f":export {COMMANDS['export'].usage}")
    what, panel = words[1], typed.session.scene.focus
    if what not in EXPORTS:
        raise unknown("export", what, EXPORTS)
    span = (_count("step", words[2], 1), _count("step", words[3], 1)) if words[2] else None
    if span and (what not in ("trace", "worksheet") or span[0] > span[1]):
        raise InputError("only a trace or a worksheet takes a range of steps, as FIRST-LAST")
    path = _destination(words[4], "export", typed.forced)

    session = typed.session
    if what == "picture":
        export_picture(session, path)
        return
    check_extension(f":export {what}", path.name, _EXPORT_EXTENSIONS[what])

    def export(timeline: Timeline) -> None:
        if what == "table":
            exporting.export_table(timeline, panel, path)
        elif what == "worksheet":
            asked = [] if span else session.scene.quizzed
            write_worksheet(asked or exercises_in(timeline, panel, span), timeline.setup.seed, path)
        elif what == "curves":
            exporting.export_curves(timeline, path)
        else:
            exporting.export_trace(timeline, span, path)

    session.player.pause()
    session.player.submit(
        export, lambda _: session.say(f"Wrote {words[4]}.", "good"), "Writing", writes=True
    )


def _destination(text: str, command: str, forced: bool, replaces_runs: bool = False) -> Path:
    path = user_path(text.strip("\"'"))
    try:
        taken = path.exists()
    except OSError as error:
        raise InputError(f"cannot write {text}: {error.strerror}") from error
    if taken and not path.is_file():
        raise InputError(f"cannot write {text}: it is not a plain file")
    refuse_input(path, may_replace="saved run" if replaces_runs else "init")
    if taken and not (forced or (replaces_runs and is_saved_run(path))):
        raise InputError(f"{text} exists. :{command}! replaces it.")
    return path


COMMANDS = {
    "goto": Command(
        _goto, "STEP | episode N | NAME", "Go to a step, an episode's first step, or a bookmark"
    ),
    "break": Command(
        _break,
        "[CONDITION]",
        'Stop where it holds, as in: reward <= -100 and agent == "sarsa". '
        f"Of the step: {', '.join(COLUMNS)}. Learned, as in q(3,0,up): {', '.join(LEARNED)}. "
        f"Of any update, as in update.row: {', '.join(UPDATE_COLUMNS)}",
    ),
    "print": Command(
        lambda typed: print_values(typed.session, typed.text),
        "EXPRESSION, ...",
        "Show values in each panel, as in: route, q(3,0,up)",
    ),
    "mark": Command(
        lambda typed: typed.debug.marks.add(typed.text), "[NAME]", "Bookmark this step"
    ),
    "marks": Command(lambda typed: typed.debug.marks.show(), "", "List the bookmarks"),
    "unmark": Command(
        lambda typed: typed.debug.marks.remove(typed.text),
        "[NAME | STEP | all]",
        "Remove bookmarks",
    ),
    "return": Command(
        lambda typed: typed.debug.marks.go_back(), "", "Return to where you were before w or f"
    ),
    "watch": Command(_watch, "[ROW,COL]", "Stop where a value of this cell changes"),
    "cell": Command(
        lambda typed: typed.session.point_at(_cell(typed)), "ROW,COL", "Put the cursor on a cell"
    ),
    "delete": Command(_delete, "N | all", "Remove breakpoints"),
    "set": Command(
        _set, "[PANEL] KEY=VALUE ...", "Change agent or maze settings from this step on"
    ),
    "speed": Command(
        lambda typed: typed.session.set_speed(parse_speed(typed.text)), "N | max", "Steps a second"
    ),
    "seed": Command(
        lambda typed: typed.session.restart(SEED.parse(typed.text)), "N", "Restart with this seed"
    ),
    "save": Command(_save, "FILE", "Save the run, to open later with tui-qlearn FILE"),
    "export": Command(
        _export,
        "table FILE.npy | curves FILE.csv | trace [FIRST-LAST] FILE.csv | picture FILE.png"
        " | worksheet [FIRST-LAST] FILE.txt",
        "Write the focused panel's table, every panel's episodes or steps, this view, or a quiz",
    ),
    "quit": Command(lambda typed: typed.session.quit(), "", "Quit"),
}
