"""The part of a maze that is copied or drawn."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tui_qlearn.maze.model import Maze
from tui_qlearn.world.projection import Cell

REACH = (100, 200)
"""Rows and columns copied on each side of what the panels follow, and so the largest viewport."""


class Window(NamedTuple):
    """A rectangle of cells."""

    top: int
    left: int
    rows: int
    cols: int

    @classmethod
    def around(cls, cell: Cell, maze: Maze) -> Self:
        rows, cols = min(2 * REACH[0] + 1, maze.rows), min(2 * REACH[1] + 1, maze.cols)
        return cls(cell[0] - REACH[0], cell[1] - REACH[1], rows, cols).inside(cls.whole(maze))

    @classmethod
    def whole(cls, maze: Maze) -> Self:
        return cls(0, 0, maze.rows, maze.cols)

    def inside(self, other: Window) -> Self:
        """Moved as little as it takes."""
        top = min(max(self.top, other.top), other.top + other.rows - self.rows)
        left = min(max(self.left, other.left), other.left + other.cols - self.cols)
        return self._replace(top=top, left=left)

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell[0] - self.top < self.rows and 0 <= cell[1] - self.left < self.cols

    def cut(self, grid: NDArray[Any], within: Window | None = None) -> NDArray[Any]:
        """This part of a [row, col, ...] array that covers `within`, or else the whole maze."""
        top, left = (self.top - within.top, self.left - within.left) if within else self[:2]
        return grid[top : top + self.rows, left : left + self.cols]

    def mark(self, states: NDArray[Any], maze: Maze) -> NDArray[np.bool_]:
        """[row, col]: which of this window's cells are among the states."""
        rows, cols = maze.projection.cells(states)
        rows, cols = rows - self.top, cols - self.left
        inside = (rows >= 0) & (rows < self.rows) & (cols >= 0) & (cols < self.cols)
        marks = np.zeros((self.rows, self.cols), np.bool_)
        marks[rows[inside], cols[inside]] = True
        return marks


class Sample(Window):
    """A whole maze that is too large to copy, as every `stride`th row and column."""

    @property
    def stride(self) -> int:
        """Odd, or it would meet only the walls of a maze of corridors."""
        return max(-(-self.rows // (2 * REACH[0] + 1)), -(-self.cols // (2 * REACH[1] + 1))) | 1

    def cut(self, grid: NDArray[Any], within: Window | None = None) -> NDArray[Any]:
        return grid if within else grid[:: self.stride, :: self.stride]

    def mark(self, states: NDArray[Any], maze: Maze) -> NDArray[np.bool_]:
        rows, cols = maze.projection.cells(states)
        marks = np.zeros((-(-self.rows // self.stride), -(-self.cols // self.stride)), np.bool_)
        marks[rows // self.stride, cols // self.stride] = True
        return marks
