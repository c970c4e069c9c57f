"""Files from a run in the app, in the same formats as those of `run`."""

from collections.abc import Callable
from pathlib import Path

from tui_qlearn.experiments.logs import (
    EPISODE_HEADER,
    agent_keys,
    episode_rows,
    trace_header,
    trace_rows,
)
from tui_qlearn.experiments.table_files import write_table
from tui_qlearn.files import atomic_write
from tui_qlearn.learning.learner import Learner
from tui_qlearn.learning.records import Recording
from tui_qlearn.timeline.timeline import Timeline


def export_table(timeline: Timeline, panel: int, path: Path) -> None:
    learner = timeline.get_visible_state(panel).learner
    with atomic_write(path, may_replace="init") as stream:
        write_table(stream, path.name, learner.maze, learner.layout, learner.q)


def export_curves(timeline: Timeline, path: Path) -> None:
    """Every episode so far. Only a summary of them is kept, so they are replayed."""

    def rows(key: str, learner: Learner, piece: Recording) -> bytes:
        return episode_rows(key, learner, piece.episodes)

    _replay(timeline, None, path, EPISODE_HEADER, rows)


def export_trace(timeline: Timeline, span: tuple[int, int] | None, path: Path) -> None:
    """`span` is the first and the last step. None is every step up to the one on show."""

    def rows(key: str, learner: Learner, piece: Recording) -> bytes:
        return trace_rows(key, learner, piece.steps)

    _replay(timeline, span, path, trace_header(timeline.setup.maze), rows)


def _replay(
    timeline: Timeline,
    span: tuple[int, int] | None,
    path: Path,
    header: str,
    rows: Callable[[str, Learner, Recording], bytes],
) -> None:
    with atomic_write(path) as stream, timeline.moving():
        stream.write(f"{header}\n".encode())
        for key, track in zip(agent_keys(timeline.setup.agents), timeline.tracks, strict=True):
            bounds = span or (1, timeline.get_visible_step(track.panel))
            first, last = (min(step, timeline.setup.last_step) for step in bounds)
            track.jump(first - 1)
            for piece in track.record(last):
                stream.write(rows(key, track.learner, piece))
