"""A window of a maze as faces, one to a cell, that can be painted over and then drawn."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_qlearn.display.glyphs import TIE
from tui_qlearn.display.spans import Line, Span, merged
from tui_qlearn.display.tiles import teleport_ends, tile_looks
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.tiles import CLIFF, FLOOR, GOAL, HOLE, WALL
from tui_qlearn.maze.window import Window
from tui_qlearn.ui.grid.geometry import CellSize
from tui_qlearn.ui.grid.sides import Side, drawn_sides
from tui_qlearn.world.actions import NO_ACTION, Bits
from tui_qlearn.world.projection import Cell


class Face(NamedTuple):
    """What one cell shows."""

    role: str
    glyph: str = ""
    """In the middle."""
    left: str = ""
    """Beside the glyph. Where there is room for only one character, this is it."""
    right: str = ""
    fill: str = " "
    note: str = ""
    """A number: under the glyph, or beside it if the cell is one row high."""
    sides: tuple[Side, ...] = ()
    """Around the glyph, in place of the fill."""
    ink: str = ""
    """A tile's colour, for its text wherever the role is that of floor or of a route."""
    fenced: bool = False
    """There is a thin wall on its right."""


GATE = "▒"
"""A wall that a timed change will open."""
CLOSING = "□"
"""Floor that a timed change will close."""

_SIDEWAYS = {"←": -1, "→": 1}

_TILES = {
    FLOOR: Face("floor", "·"),
    WALL: Face("wall", fill="█"),
    GOAL: Face("goal", "G"),
    HOLE: Face("hole", "H"),
    CLIFF: Face("cliff", fill="░"),
}


class Canvas:
    """Begins with the tiles, the starts and the timed changes still to come."""

    def __init__(
        self,
        maze: Maze,
        tiles: NDArray[np.uint8],
        view: Window,
        layout: int = 0,
        layered: bool = False,
    ) -> None:
        """`tiles` are the codes of the cells in view, or of the whole maze: [row, col].

        If they are `layered`, a shut door is a wall there. Otherwise all doors are drawn shut.
        """
        self.maze, self.view = maze, view
        self.tiles = tiles if tiles.shape == view[2:] else view.cut(tiles)
        faces, doors = dict(_TILES), {}
        for code, look in tile_looks(maze).items():
            faces[code] = Face(f"tint{look.colour}", left=look.char, ink=look.colour)
            if look.is_door:
                doors[look.char] = Face(f"solid{look.colour}", left=look.char)
                faces[code] = faces[code]._replace(role="floor") if layered else doors[look.char]
        self.faces = [[faces[code] for code in row] for row in self.tiles.tolist()]
        for cell, look in teleport_ends(maze).items():
            if view.holds(cell) and self.tiles[cell[0] - view.top, cell[1] - view.left] == FLOOR:
                self.paint(cell, glyph="", left=look.char, ink=look.colour)
        marked = re.compile(f"[S{re.escape(''.join(doors))}]")
        for row, line in enumerate(maze.grid[view.top : view.top + view.rows]):
            for found in marked.finditer(line[view.left : view.left + view.cols]):
                if found[0] == "S":
                    self.faces[row][found.start()] = Face("arrow", left="S")
                elif self.tiles[row, found.start()] == WALL:
                    self.faces[row][found.start()] = doors[found[0]]
        for cell in maze.fences:
            self.paint(cell, fenced=True)
        for change in maze.changes[layout:]:
            for cell in filter(view.holds, (*change.open, *change.close)):
                if self.tiles[cell[0] - view.top, cell[1] - view.left] == WALL:
                    self.paint(cell, role="gate", fill=GATE)
                else:
                    self.paint(cell, right=CLOSING)

    def paint(self, cell: Cell, **parts: object) -> None:
        """Change parts of one cell's face, if it is in view."""
        if self.view.holds(cell):
            row, col = self.faces[cell[0] - self.view.top], cell[1] - self.view.left
            row[col] = row[col]._replace(**parts)  # type: ignore[arg-type]

    def paint_where(self, where: NDArray[np.bool_], **parts: object) -> None:
        """The same for many cells. A part is one value, or an array over the view."""
        rows, cols = (index.tolist() for index in np.nonzero(where))
        values = (
            part[where].tolist() if isinstance(part, np.ndarray) else [part] * len(rows)
            for part in parts.values()
        )
        names = tuple(parts)
        for row, col, *new in zip(rows, cols, *values, strict=True):
            self.faces[row][col] = _changed(self.faces[row][col], names, tuple(new))

    def paint_arrows(self, arrows: NDArray[np.uint8], where: NDArray[np.bool_]) -> None:
        bits = np.uint32(1) << arrows % len(self.maze.glyphs)
        self.paint_actions(bits, where & (arrows != NO_ACTION))

    def paint_actions(self, bits: Bits, where: NDArray[np.bool_]) -> None:
        """An arrow for every action of each cell's set."""
        shown, (sets, places) = where & (bits > 0), np.unique(bits, return_inverse=True)
        # Left first and right last, so that the arrows of a tie point away from each other.
        order = sorted(enumerate(self.maze.glyphs), key=lambda one: _SIDEWAYS.get(one[1], 0))
        glyphs = ["".join(glyph for at, glyph in order if one >> at & 1) for one in sets.tolist()]
        self.paint_where(shown, glyph=np.array(glyphs)[places.reshape(bits.shape)])
        self.paint_where(shown & (self.tiles == FLOOR), role="arrow")

    def paint_cursor(self, cell: Cell) -> None:
        if self.view.holds(cell):
            face = self.faces[cell[0] - self.view.top][cell[1] - self.view.left]
            solid = face.fill if face.fill != "█" else "#"
            framed = bool(face.glyph) and not face.left
            sides = {"left": "[", "right": "]"} if framed else {}
            self.paint(cell, role="cursor", fill=solid, **sides)

    def lines(self, size: CellSize) -> list[Line]:
        drawn: list[Line] = []
        for faces in self.faces:
            cells = [_drawn(face, size) for face in faces]
            drawn += (merged([*cell[y] for cell in cells]) for y in range(size.height))
        if any(self.maze.wind):
            winds = self.maze.wind[self.view.left : self.view.left + self.view.cols]
            drawn.append([("".join(_wind(force, size.width) for force in winds), "accent")])
        return drawn


@lru_cache(maxsize=8192)
def _changed(face: Face, names: tuple[str, ...], values: tuple[object, ...]) -> Face:
    return face._replace(**dict(zip(names, values, strict=True)))  # type: ignore[arg-type]


@lru_cache(maxsize=8192)
def _drawn(face: Face, size: CellSize) -> tuple[tuple[Span, ...], ...]:
    if face.ink and face.role in ("floor", "arrow", "route", "elsewhere"):
        face = face._replace(role=f"{face.role} {face.ink}")
    if face.fenced and size.width > 1:
        fence = ("█" if size.width > 3 else "▐", "floor muted")
        open_rows = _drawn(face._replace(fenced=False), size)
        return tuple((*row[:-1], (row[-1][0][:-1], row[-1][1]), fence) for row in open_rows)
    if face.sides:
        glyph = face.glyph or face.right or face.left or ("+" if face.role == "cursor" else "")
        mark = glyph, face.role
        return drawn_sides(face.sides, mark, size)
    width, height = size
    room = max(width - 1, 1)  # with a gap, or tied arrows would run into the next cell's
    if face.note and height == 1:  # with a gap after the number, or it would run into the next cell
        room = min(max(width - len(face.note) - 1, 1), 2)
    marked_width = len(face.left + face.glyph + face.right)
    if len(face.glyph) > room or (len(face.glyph) > 1 and marked_width > width):
        face = face._replace(glyph=TIE)
    if face.note and height == 1:
        sign = face.left if face.left not in ("", "S", "[") else face.glyph or face.left
        return (((f"{sign or ' '}{face.note}".ljust(width), face.role),),)
    rows = [face.fill * width] * height
    glyph, left = (face.glyph, face.left) if face.glyph else (face.left, "")
    if glyph:
        if left == "[" and width < 3:  # no room for the cursor's frame
            middle = glyph
        elif len(glyph) > 1:
            middle = f"{left}{glyph}{face.right}"
            middle = middle.rjust((width + len(middle)) // 2)
        elif width == 1:
            middle = left or glyph
        elif width == 2:
            middle = left + glyph if left else glyph + (face.right or " ")
        else:
            middle = f"{left or ' '}{glyph}{face.right or ' '}".rjust((width + 3) // 2)
        rows[(height - 1) // 2] = middle.ljust(width)
    if face.note:
        rows[(height + 1) // 2] = face.note.center(width)
    return tuple(((row, face.role),) for row in rows)


def _wind(force: int, width: int) -> str:
    arrow = "↑" if force > 0 else "↓"
    text = f"{arrow}{abs(force)}" if force else ""
    return (text if len(text) <= width else arrow).center(width)
