"""Convert grids and cells that are Python objects to the text that the maze reader takes."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_qlearn.maze.hints import NUMBER
from tui_qlearn.settings.arguments import make_argument_error

Rows = Sequence[str | bytes | Sequence[str | bytes | float] | NDArray[Any]] | NDArray[Any]
"""Each row is a string, or a sequence of cells that are characters or numbers."""


def format_rows(parameter: str, rows: Rows) -> str:
    """Return the text of a grid. Raises InputError, naming `parameter`, for an invalid row."""
    cell_rows = [
        _format_row(f"{parameter}[{row_index}]", _convert_to_builtin(row))
        for row_index, row in enumerate(rows)
    ]
    separator = "," if any(len(cell) > 1 for row in cell_rows for cell in row) else ""
    return "".join(separator.join(row) + "\n" for row in cell_rows)


def format_cells(parameter: str, cells: object) -> str | None:
    """Return an argument such as `wall` or `start` as a field of `Hints`."""
    cells = _convert_to_builtin(cells)
    if cells is None or isinstance(cells, str):
        return cells
    items = map(_convert_to_builtin, cells if isinstance(cells, Sequence) else [cells])
    texts = [item if isinstance(item, str) else _format_cell(parameter, item) for item in items]
    return ("," if any(map(NUMBER.fullmatch, texts)) else "").join(texts)


def _format_row(parameter: str, row: object) -> Sequence[str]:
    if isinstance(row, str):
        return row
    if not isinstance(row, Sequence):
        raise make_argument_error(parameter, row, "a string or a sequence of cells")
    return [
        _format_cell(f"{parameter}[{column_index}]", _convert_to_builtin(cell))
        for column_index, cell in enumerate(row)
    ]


def _format_cell(parameter: str, cell: object) -> str:
    if isinstance(cell, Real):
        return f"{float(cell):.15g}"
    if isinstance(cell, str) and (len(cell) == 1 or NUMBER.fullmatch(cell)):
        return cell
    raise make_argument_error(parameter, cell, "a character or a number")


def _convert_to_builtin(value: object) -> object:
    """Convert NumPy values to Python's, and decode bytes, which FrozenLake's `desc` holds."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    return value.decode(errors="replace") if isinstance(value, bytes) else value
