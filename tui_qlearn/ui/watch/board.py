"""The widget that holds the panels."""

from dataclasses import dataclass
from itertools import batched

from textual import events
from textual.message import Message

from tui_qlearn.display.spans import Line
from tui_qlearn.maze.window import Sample, Window
from tui_qlearn.ui.grid.geometry import viewport
from tui_qlearn.ui.lines import Lines
from tui_qlearn.ui.watch.arrangement import Arrangement, GridShape
from tui_qlearn.ui.watch.painting import paint_cells, paint_overviews
from tui_qlearn.ui.watch.panel import Drawn, draw_panel
from tui_qlearn.ui.watch.returns_chart import returns_lines
from tui_qlearn.ui.watch.scene import Scene
from tui_qlearn.ui.watch.sparkline import return_sparklines, sparklines
from tui_qlearn.world.projection import Cell


class Board(Lines):
    @dataclass
    class Picked(Message):
        """A click on a panel, and perhaps on a cell or on a step of its log."""

        panel: int
        cell: Cell | None
        step: int | None

    _last: tuple[Arrangement, list[Drawn]] | None = None
    _was_racing = False
    _held_at: tuple[int, int] | None = None
    """The step and the focus at which the viewport stays where it is."""

    @property
    def details_shown(self) -> bool:
        return bool(self._last and self._last[0].details)

    def draw(self, scene: Scene, width: int, shape: Arrangement) -> list[Line]:
        """Returns the entries of the legend."""
        snapshot = scene.snapshot
        window = scene.viewport = self._window(scene, shape.grid)
        if shape.grid.block:
            grids, legend = paint_overviews(scene, shape.panels, window, shape.grid.block)
        else:
            grids, legend = paint_cells(scene, shape.panels, window, shape.grid.size)
        histories = [shot.history for shot in snapshot.panels]
        draw_bars = sparklines if snapshot.maze.goals else return_sparklines
        bars = draw_bars(histories, shape.text_width, shape.sparkline)
        drawn = [
            draw_panel(scene, panel, shape, window, grid, bars[panel])
            for panel, grid in zip(shape.panels, grids, strict=True)
        ]
        rows: list[Line] = []
        for panel_row in batched(drawn, shape.across, strict=False):
            side_by_side = zip(*(panel.lines for panel in panel_row), strict=True)
            rows += ([*part for part in parts] for parts in side_by_side)
        if shape.chart:
            rows += returns_lines(snapshot, width, shape.chart, scene.shaded, scene.ascii_only)
        self._last = shape, drawn
        self.show(rows)
        return legend

    def _window(self, scene: Scene, grid: GridShape) -> Window:
        """What every panel shows: all cells, or those around the cursor or the focused agent."""
        maze, focused = scene.snapshot.maze, scene.snapshot.panels[scene.focus]
        if grid.block:
            return Sample.whole(maze)
        # Chasing a racing agent would resend the whole grid in every frame, and at the pause.
        now, before = (scene.snapshot.step, scene.focus), scene.viewport
        if scene.racing or self._was_racing:
            self._held_at = now
        self._was_racing = scene.racing
        cell = scene.snapshot.cursor or focused.cell
        if now == self._held_at and before and not (scene.cursor or isinstance(before, Sample)):
            cell = before.top + before.rows // 2, before.left + before.cols // 2
        wanted = viewport(maze, grid.size, grid.width, grid.height, cell, before)
        return wanted.inside(focused.window)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self._last is None:
            return
        shape, drawn = self._last
        (down, y), (across, x) = divmod(event.y, shape.height), divmod(event.x, shape.width)
        place = down * shape.across + across
        if across < shape.across and 0 <= place < len(drawn):
            self.post_message(self.Picked(shape.panels[place], *drawn[place].picked(x, y)))
