"""The screens that open over a run."""

from dataclasses import replace

from tui_qlearn.display.spans import Line, wrapped
from tui_qlearn.learning.tables import Table
from tui_qlearn.timeline.cell_history import CellHistory, cell_histories
from tui_qlearn.timeline.events import Adjustment, Setup
from tui_qlearn.ui.launch import Launch
from tui_qlearn.ui.watch.evaluation import describe_status
from tui_qlearn.ui.watch.inspector import log_line
from tui_qlearn.ui.watch.session import RunSession
lazy from tui_qlearn.timeline.timeline import Timeline
lazy from tui_qlearn.ui.screens.cell_plot import CellPlot
lazy from tui_qlearn.ui.screens.compare import CompareScreen
lazy from tui_qlearn.ui.screens.dialog import Menu, TextDialog
lazy from tui_qlearn.ui.screens.picker import Picker
lazy from tui_qlearn.ui.screens.settings import SettingsScreen


class RunDialogs:
    def __init__(self, session: RunSession) -> None:
        self._session, self._push = session, session.app.push_screen

    def picker(self) -> None:
        self._push(Picker(self._session.launch), self._open_chosen)

    def settings(self) -> None:
        def show(learned: list[Table]) -> None:
            self._push(SettingsScreen(self._session.current_launch(), learned), self._open_chosen)

        self._session.player.submit(_learned_tables, show)

    def compare(self) -> None:
        def show() -> None:
            now = self._session.current_launch()
            maze = replace(now.loaded.maze, name=", ".join([now.loaded.maze.name, *now.overrides]))
            snapshot = self._session.scene.snapshot
            done = [event for event in snapshot.events if event.step <= snapshot.step]
            self._push(CompareScreen(Setup(maze, now.agents, now.budget, now.seed), done))

        self._session.player.pause()
        self._session.when_current(show)

    def diagnoses(self) -> None:
        notes, snapshot = self._session.launch.notes, self._session.scene.snapshot
        parts = [("What to watch", notes)] if notes else []
        scene = self._session.scene
        parts += [(panel.agent.title, describe_status(scene, panel)) for panel in snapshot.panels]
        changes = [event for event in snapshot.events if isinstance(event, Adjustment)]
        parts += [(f"Set at step {change.step:,}", change.text) for change in changes]

        def lines(width: int) -> list[Line]:
            blocks = (
                [[], [(title, "title")], *wrapped(text, "text", width)] for title, text in parts
            )
            return [*block for block in blocks][1:]

        self._push(TextDialog("Diagnoses and notes", lines))

    def step_log(self) -> None:
        session = self._session

        def show() -> None:
            snapshot = session.scene.snapshot
            shot = snapshot.panels[session.scene.focus]
            if not len(steps := shot.recent.steps):
                session.say("There are no steps to list yet.")
                return
            lines = [log_line(snapshot.maze, step, 70) for step in steps]
            heading = f"{shot.agent.title}: recent steps"
            menu = Menu(heading, "goes there", lines, len(lines) - 1)
            self._push(
                menu, lambda at: None if at is None else session.goto(int(steps[at]["step"]))
            )

        session.player.pause()
        session.when_current(show)

    def cell_plot(self) -> None:
        cell, layer = self._session.cursor(), self._session.hold_layer()

        def show(histories: list[CellHistory]) -> None:
            self._push(CellPlot(cell, self._session.scene.snapshot, histories))

        self._session.travel(lambda timeline: cell_histories(timeline, cell, layer), show)

    def _open_chosen(self, launch: Launch | None) -> None:
        if launch:
            same_file = launch.loaded.path == self._session.launch.loaded.path
            self._session.open(launch, keep_breakpoints=same_file)


def _learned_tables(timeline: Timeline) -> list[Table]:
    states = (timeline.get_visible_state(track.panel) for track in timeline.tracks)
    return [
        Table(f"panel {panel + 1} at step {learner.steps:,}", learner.q)
        for panel, learner, _ in states
    ]
