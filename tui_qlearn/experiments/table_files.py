"""Writing a Q-table, in the format that the file's extension names."""

import io
from typing import BinaryIO

import numpy as np

from tui_qlearn.experiments.logs import csv_text
from tui_qlearn.extensions import get_extension
from tui_qlearn.maze.model import Maze
from tui_qlearn.world.model import Values


def write_table(stream: BinaryIO, filename: str, maze: Maze, layout: int, q: Values) -> None:
    """Write `q` as CSV if `filename` ends in .csv, and otherwise as a NumPy array.

    The CSV has a row for each state in which an action can be chosen, and a column for each action.
    """
    if get_extension(filename) != ".csv":
        buffer = io.BytesIO()  # numpy asks a file for its position, which a pipe lacks
        np.save(buffer, q)
        stream.write(buffer.getbuffer())
        return
    states = np.flatnonzero(maze.world(layout).standable)
    coordinates = maze.coordinates(states)
    columns = [*coordinates.values(), *q.reshape(maze.states, -1)[states].T]
    rows = zip(*(column.tolist() for column in columns), strict=True)
    stream.write(csv_text([[*coordinates, *maze.actions], *rows]).encode())
