"""The editor's grid, and the rows around it."""

from dataclasses import replace
from functools import reduce

import numpy as np
from rich.cells import cell_len

from tui_qlearn.display.spans import Line, first_that_fits, fit, width_of
from tui_qlearn.display.tiles import tile_looks
from tui_qlearn.errors import printable
from tui_qlearn.maze.editing.checks import Findings
from tui_qlearn.maze.editing.edit_state import reframed
from tui_qlearn.maze.editing.paint_tool import PaintTool
from tui_qlearn.maze.editing.ready_tiles import ready_name, with_ready_tile
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.problems import readable
from tui_qlearn.maze.tile_settings import describe_tile
from tui_qlearn.maze.tiles import CLIFF, FLOOR, TILE_CODES, WALL
from tui_qlearn.maze.window import Window
from tui_qlearn.ui.editor.background_checks import OptimalArrows
from tui_qlearn.ui.grid.canvas import CLOSING, GATE, Canvas
from tui_qlearn.wording import counted
from tui_qlearn.world.actions import NO_ACTION
from tui_qlearn.world.projection import Cell

_TILES = {
    "#": ("wall", "gate title"),
    ".": ("floor", "arrow"),
    "S": ("start", "arrow title"),
    "G": ("goal", "goal"),
    "H": ("hole", "hole"),
    "C": ("cliff", "hole"),
}


def paint(
    maze: Maze, view: Window, layout: int, found: Findings | None, optimal: OptimalArrows | None
) -> Canvas:
    """Only the part in view is read, so a large maze costs no more than a small one."""
    part = reframed(maze, *view)
    safe = readable(part)
    canvas = Canvas(safe, safe.tile_codes(layout), Window(0, 0, view.rows, view.cols), layout)
    floor = canvas.tiles == FLOOR
    if optimal and optimal.arrows is not None:
        canvas.paint_arrows(
            view.cut(optimal.arrows), (canvas.tiles != WALL) & (canvas.tiles != CLIFF)
        )
    if optimal and optimal.again is not None:
        again = view.cut(optimal.again)
        glyphs = np.array(list(maze.glyphs))[again % len(maze.glyphs)]
        canvas.paint_where(again != NO_ACTION, right=glyphs)
    for cell in (*change.close for change in part.changes[layout:]):
        if floor[cell]:
            canvas.paint(cell, role="gate")
    if found:
        path = found.path if not optimal or optimal.route is None else optimal.route
        on_path = view.cut(path) & floor
        canvas.paint_where(on_path, role="route")
        if not optimal or optimal.arrows is None:
            canvas.paint_where(on_path, glyph="•")
        cut_off = view.cut(found.unreachable) & floor
        canvas.paint_where(cut_off, role="floor warn", glyph="×")
        for problem in found.problems:
            if problem.cell:
                cell = within(view, problem.cell)
                canvas.paint(cell, role="wrong" if problem.is_error else "stray", right="!")
    for row, (written, drawn) in enumerate(zip(part.grid, safe.grid, strict=True)):
        for col, char in enumerate(written if written != drawn else ""):
            if char != drawn[col]:
                glyph = char if cell_len(printable(char)) == 1 else "?"
                canvas.paint((row, col), role="wrong", glyph=glyph, fill=" ", right="!")
    return canvas


def within(view: Window, cell: Cell) -> Cell:
    return cell[0] - view.top, cell[1] - view.left


def status_bar(tool: PaintTool, width: int) -> Line:
    document, (rows, cols) = tool.document, tool.state.size
    name = document.path.name if document.path else tool.state.maze.name or "New maze"
    saved = ("saved", "bar good") if document.on_disk else ("new", "bar muted")
    if document.edited:
        saved = "unsaved", "bar warn"
    elif document.bundled:
        saved = "bundled", "bar muted"
    tile = tool.state.at(tool.cursor)
    known = tile in TILE_CODES or tile in tool.state.maze.own_tiles
    parts: Line = [
        ("  editing  ", "bar title"),
        saved,
        (f"  {rows} × {cols}", "bar"),
        ("  at {},{}".format(*tool.cursor), "bar"),
        (f" {_tile_name(tool.state.maze, tile) if known else 'unknown tile'}", "bar muted"),
    ]
    title: Line = [(f" {printable(name)}", "bar key")]
    short = [("  ", "bar"), *parts[1:4]]
    parts = first_that_fits(width - min(width_of(title), 20), parts, short, [*short[:2], short[3]])
    title = fit(title, min(width_of(title), width - width_of(parts)))
    return fit([*title, *parts], width, (" ", "bar"))


def brush_entries(tool: PaintTool, brushes: str, width: int) -> list[tuple[str, Line]]:
    """Each brush that there is room for, the chosen one always, and how it is shown."""

    maze = reduce(with_ready_tile, tool.ready_brushes, replace(tool.state.maze, grid=("S",)))
    colours = {look.char: look.colour for look in tile_looks(maze).values()}

    def entry(tile: str, named: bool) -> tuple[str, Line]:
        name = f" {_tile_name(tool.state.maze, tile)}" if named else ""
        if tile == tool.brush:
            return tile, [(" ", "text"), (f"[{tile}{name}]", "chosen")]
        role = _TILES[tile][1] if tile in _TILES else f"tint{colours[tile]}"
        return tile, [("  ", "text"), (tile, role), (f"{name} ", "muted")]

    for named in (brushes, "".join(_TILES), tool.brush, ""):
        entries = [entry(tile, tile in named) for tile in brushes]
        if sum(width_of(line) for _, line in entries) <= width:
            return entries
    count = width // 4
    return entries[max(brushes.find(tool.brush) - count + 1, 0) :][:count]


def verdict(found: Findings | None, optimal: OptimalArrows | None, width: int) -> Line:
    if found is None:
        return [("checking…", "muted")]
    parts = []
    if found.layout:
        parts.append((f"after step {found.state.maze.changes[found.layout - 1].step:,}", "accent"))
    if found.steps is None:
        parts.append(("continuing", "title") if found.maze.continuing else ("no route", "bad"))
    else:
        parts.append((f"shortest path {counted(found.steps, 'step')}", "title"))
    if optimal and optimal.findings is found and optimal.steps not in (None, found.steps):
        parts.append((f"optimal route {optimal.steps:,}", "accent"))
    if found.problems:
        kind, role = ("warning", "warn") if found.runs else ("problem", "bad")
        parts.append((counted(len(found.problems), kind), role))
    if cut_off := int(found.unreachable.sum()):
        parts.append((f"{counted(cut_off, 'cell')} cut off", "muted"))
    line = [span for part in parts for span in (("  ", "text"), part)][1:]
    return first_that_fits(width, *(line[:end] for end in range(len(line), 0, -2)))


def legend(maze: Maze, layout: int, found: Findings | None, arrows: bool, width: int) -> Line:
    coming = maze.changes[layout:]
    entries = (
        (
            found,
            " → " if arrows else " • ",
            "route",
            "optimal route" if arrows and maze.tiles else "shortest path",
        ),
        (arrows, " → ", "arrow", "optimal move"),
        (found and found.unreachable.any(), " × ", "floor warn", "cut off"),
        (coming, GATE + CLOSING, "gate", coming and f"change at step {coming[0].step:,} (c)"),
        (any(maze.wind), "↑1", "accent", "wind"),
    )
    line: Line = []
    for shown, sample, role, meaning in entries:
        entry = [(" ", "text"), (sample, role), (f" {meaning} ", "muted")]
        if shown and width_of(line + entry) <= width:
            line += entry
    return line


def _tile_name(maze: Maze, tile: str) -> str:
    if tile in TILE_CODES:
        return _TILES[tile][0]
    if name := ready_name(maze, tile):
        return name
    own = maze.own_tiles[tile]
    if len(own.rewards) > 2:
        return f"pays {min(own.rewards):g} to {max(own.rewards):g}"
    return describe_tile(own, maze.rewards_in_force, maze.keys_of(tile))
