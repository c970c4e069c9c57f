"""One learner's panel, as rows of text: a frame around its grid and its words."""

from itertools import zip_longest
from typing import NamedTuple

from tui_qlearn.display.spans import Line, border, first_that_fits, fit
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.window import Window
from tui_qlearn.timeline.snapshot import PanelShot
from tui_qlearn.ui.grid.geometry import beyond, cell_at
from tui_qlearn.ui.grid.rulers import column_numbers, row_names, with_row_numbers
from tui_qlearn.ui.grid.sides import row_heading
from tui_qlearn.ui.watch.arrangement import Arrangement, GridShape
from tui_qlearn.ui.watch.backup import policy_lines
from tui_qlearn.ui.watch.captions import diagnosis_lines, episodes_line, title_line
from tui_qlearn.ui.watch.details import detail_sections
from tui_qlearn.ui.watch.evaluation import format_evaluation
from tui_qlearn.ui.watch.scene import Scene
from tui_qlearn.ui.watch.views import view_of
from tui_qlearn.world.projection import Cell


class Drawn(NamedTuple):
    lines: list[Line]
    window: Window
    grid: GridShape
    grid_left: int
    logged: dict[int, int]
    """The step that each row of the log stands for."""

    def picked(self, x: int, y: int) -> tuple[Cell | None, int | None]:
        """The cell or the logged step under a point of the panel."""
        x, down = x - self.grid_left, y - 1 - self.grid.ruler
        if block := self.grid.block:
            cell: Cell | None = down * block.rows, x * block.cols
            cell = cell if cell and self.window.holds(cell) else None
        else:
            cell = cell_at(self.window, self.grid.size, x, down)
        return cell, None if cell else self.logged.get(y)


def draw_panel(
    scene: Scene,
    panel: int,
    shape: Arrangement,
    window: Window,
    cells: list[Line],
    sparkline: list[Line],
) -> Drawn:
    shot, maze = scene.snapshot.panels[panel], scene.snapshot.maze
    focused = panel == scene.focus and len(scene.snapshot.panels) > 1
    edge, gutter = "accent" if focused else "faint", shape.grid.gutter
    heading = None
    if not maze.has_map:
        heading = row_heading(maze.glyphs, shape.grid.size) if view_of(scene).by_action else ""
    grid = _ruled(cells[: shape.grid.height], window, shape.grid, heading, scene.snapshot.maze)
    grid_width = gutter + shape.grid.width

    def boxed(rows: list[Line], height: int) -> list[Line]:
        padded = (rows + [[]] * height)[:height]
        return [[("│ ", edge), *fit(row, shape.text_width), (" │", edge)] for row in padded]

    diagnosis, foot = diagnosis_lines(shot, shape.text_width, shape.diagnosis)
    text = boxed(
        [
            format_evaluation(scene, shot, shape.text_width),
            episodes_line(scene, shot, shape.text_width),
        ],
        2,
    )
    if maze.projection.layers > 1:
        text = boxed([_layer_line(scene, shot, shape.text_width)], 1) + text
    if shot.plan:  # it has no episodes to draw
        sparkline = policy_lines(shot, shot.plan)
    text += boxed(sparkline, shape.sparkline) + boxed(diagnosis, shape.diagnosis)
    text_top = 1 if shape.beside else 1 + len(grid)
    logged: dict[int, int] = {}
    for title, rows, steps in detail_sections(scene, panel, shape.text_width, shape.details):
        logged |= dict(enumerate(steps, text_top + len(text) + 1))
        text += [border("├┤", title, shape.text_width + 4, edge), *boxed(rows, len(rows))]
    text += boxed([], shape.height - 1 - text_top - len(text))

    if shape.beside:
        left = 0
        pairs = zip_longest(grid, text, fillvalue=Line())
        body = [[("│", edge), *fit(row, grid_width + 1), *words] for row, words in pairs]
    else:
        # The cells are centred, and the row numbers hang beside them.
        left = max((shape.width - 2 - shape.grid.width) // 2 - gutter, 0)
        indent = [(" " * left, "text")]
        body = [[("│", edge), *fit(indent + row, shape.width - 2), ("│", edge)] for row in grid]
        body += text
    where = beyond(window, maze)
    if not window.holds(shot.cell):
        where = f"@ at {maze.cell_name(maze.state(shot.cell))}; {where}"
    if shot.step != scene.snapshot.step:
        where = "; ".join(filter(None, [f"as it was at step {shot.step:,}", where]))
    top = border("╭╮", title_line(scene, panel, focused, shape.width - 5), shape.width, edge)
    bottom = border("╰╯", foot or ([(where, "muted")] if where else []), shape.width, edge)
    return Drawn([top, *body, bottom], window, shape.grid, 1 + left + gutter, logged)


def _layer_line(scene: Scene, shot: PanelShot, width: int) -> Line:
    maze = scene.snapshot.maze
    name = maze.layer_name(shot.layer), "title" if shot.layer == shot.own_layer else "accent"
    number = f"  layer {shot.layer:,}", "muted"
    if scene.layer is None:
        keys: Line = [("  < >", "key")]
    else:
        keys = [("  esc", "key"), (" follows @", "muted")]
    return first_that_fits(width, [name, number, *keys], [name, *keys], [name])


def _ruled(
    cells: list[Line], window: Window, shape: GridShape, heading: str | None, maze: Maze
) -> list[Line]:
    """The heading is the columns' numbers, unless one is given."""
    block = shape.block
    width, height = (1 / block.cols, 1 / block.rows) if block else shape.size
    rows = (
        with_row_numbers(cells, window, height, shape.gutter, row_names(maze))
        if shape.gutter
        else cells
    )
    rows += [[]] * (shape.height - len(rows))
    heading = column_numbers(window, width) if heading is None else heading
    return [[(" " * shape.gutter + heading, "ruler")], *rows] if shape.ruler else rows
