"""One cell's action values over the run: a chart for each panel, all on one scale."""

from collections.abc import Sequence
from dataclasses import replace

from tui_qlearn.display.chart import Chart, Series, on_one_scale, tiled
from tui_qlearn.display.spans import Line
from tui_qlearn.timeline.snapshot import Exact, PanelShot, Snapshot
from tui_qlearn.ui.screens.dialog import TextDialog
from tui_qlearn.ui.themed import palette_of
from tui_qlearn.world.projection import Cell
lazy from tui_qlearn.timeline.cell_history import CellHistory


class CellPlot(TextDialog):
    def __init__(self, cell: Cell, snapshot: Snapshot, histories: Sequence[CellHistory]) -> None:
        place = snapshot.maze.state_name(snapshot.maze.state(cell, snapshot.panels[0].layer))
        heading = f"Action values at {place}, up to this step"
        super().__init__(heading, self._lines, wide=True, closers="q p enter")
        self._charts = on_one_scale(
            [
                _chart(cell, shot, snapshot.maze.actions, history)
                for shot, history in zip(snapshot.panels, histories, strict=True)
            ]
        )

    def _lines(self, width: int) -> list[Line]:
        across = 2 if len(self._charts) > 1 and self.size.width >= 70 else 1
        down = -(-len(self._charts) // across)
        height = max(min((self.size.height - 2) // down, 28), 14)
        plain, palette = getattr(self.app, "ascii_only", False), palette_of(self)
        charts = [replace(chart, height=height, ascii_only=plain) for chart in self._charts]
        return tiled(charts, across, width, palette.shaded)


def _chart(cell: Cell, shot: PanelShot, actions: Sequence[str], history: CellHistory) -> Chart:
    steps, values = history
    series = [Series(name, steps, column) for name, column in zip(actions, values.T, strict=True)]
    if isinstance(shot.exact, Exact) and shot.window.holds(cell):
        exact = shot.exact.q[cell[0] - shot.window.top, cell[1] - shot.window.left]
        label = f"exact, {shot.exact.name.removeprefix('the ').removeprefix('a ')}"
        series += [
            Series(
                "" if action else label,
                steps[[0, -1]],
                [value] * 2,
                colour=action,
                dashed=True,
            )
            for action, value in enumerate(exact.tolist())
        ]
    return Chart(series, "step", shot.agent.title, log_y=False)
