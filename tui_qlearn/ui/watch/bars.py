"""The single rows around the panels: the status, the timeline and the legend."""

from tui_qlearn.display.spans import Line, first_that_fits, fit, merged, width_of
from tui_qlearn.maze.model import Change
from tui_qlearn.timeline.events import Event, Steer
from tui_qlearn.timeline.snapshot import Snapshot
from tui_qlearn.ui.numbers import squeezed
from tui_qlearn.ui.watch.budget import estimate_remaining_steps
from tui_qlearn.ui.watch.pace import MAX
from tui_qlearn.ui.watch.player import Player
from tui_qlearn.wording import counted, format_duration

_TIMELINE_LEFT = 3
_MIN_SECONDS_LEFT = 2


def status_bar(title: str, snapshot: Snapshot, player: Player, width: int) -> Line:
    state = ("running", "bar good") if player.running else ("paused", "bar warn")
    always: Line = [(f"  step {snapshot.step:,}  ", "bar title"), state]
    speed = f"  {player.pace}"
    if player.pace.speed == MAX and player.running and player.rate:
        speed = f"  max: {squeezed(float(f'{player.rate:.2g}'), 5)} steps/s"
    elif player.running and player.pace.rising and player.pace.speed != MAX:
        speed += ", rising"
    time_left = ""
    if player.running and player.rate and (player.pace.speed == MAX or not player.pace.rising):
        seconds = estimate_remaining_steps(snapshot) / min(player.rate, player.pace.speed)
        time_left = f"  ~{format_duration(seconds)} left" if seconds >= _MIN_SECONDS_LEFT else ""
    armed = sum(point.enabled for point in snapshot.breakpoints)
    extras: Line = [
        (speed, "bar"),
        (time_left, "bar"),
        ("" if snapshot.setup.replays else f"  seed {snapshot.setup.seed}", "bar muted"),
        (f"  ● {counted(armed, 'break')}" if armed else "", "bar bad"),
    ]
    name: Line = [(f" {title}", "bar key")]
    room = width - width_of(always)
    extras = first_that_fits(room - min(width_of(name), 16), extras, extras[:2], extras[:1], [])
    name = fit(name, min(width_of(name), room - width_of(extras)))
    return fit([*name, *always, *extras], width, (" ", "bar"))


def timeline_bar(snapshot: Snapshot, width: int) -> Line:
    """From step 0 to the furthest reached: ◆ a change, ▲ a steer, ▼ a bookmark, ○ a way back."""
    end, cells = _timeline_end(snapshot, width)

    def place(step: int) -> int:
        return step * (cells - 1) // max(snapshot.furthest, 1)

    here = place(snapshot.step)
    marks = [("━", "accent")] * here + [("─", "faint")] * (cells - here)
    timed = snapshot.maze.changes[: snapshot.maze.layout_at(snapshot.furthest)]
    marked: tuple[Event | Change, ...] = (*timed, *snapshot.events)
    for event in marked:
        marks[min(place(event.step), cells - 1)] = "▲" if isinstance(event, Steer) else "◆", "warn"
    bookmarks = [mark.step for mark in snapshot.bookmarks]
    for steps, glyph in ((snapshot.way_back, "○"), (bookmarks, "▼")):
        for step in steps:
            if step <= snapshot.furthest:  # a bookmark may lie in a future that was set aside
                marks[place(step)] = glyph, "key"
    marks[here] = "●", "key" if snapshot.step in bookmarks else "title"
    return [(" 0 ", "muted"), *merged(marks), (end, "muted")]


def step_on_timeline(snapshot: Snapshot, width: int, x: int) -> int:
    _, cells = _timeline_end(snapshot, width)
    return round(min(max((x - _TIMELINE_LEFT) / (cells - 1), 0), 1) * snapshot.furthest)


def legend_bar(view: str, entries: list[Line], width: int) -> Line:
    line: Line = [(f" {view}", "title")]
    for place, entry in enumerate(entries):
        if place == 0 or width_of(line) + 2 + width_of(entry) <= width:
            line += [("  ", "text"), *entry]
    return fit(line, width)


def _timeline_end(snapshot: Snapshot, width: int) -> tuple[str, int]:
    end = f" {snapshot.furthest:<7,} "
    return end, max(width - _TIMELINE_LEFT - len(end), 2)
