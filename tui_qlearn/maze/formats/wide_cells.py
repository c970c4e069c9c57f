"""Grids whose cells are several characters wide, such as `##  ##`, `██  ██` and `[]  []`.

Such a grid is also a valid maze with one character per cell, so it is narrowed only if a flag,
a size line or its outer wall shows the cell width. Weaker evidence produces a warning.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from unicodedata import east_asian_width

from tui_qlearn.errors import InputError
from tui_qlearn.maze.dialects import FOREIGN_FLOORS, WALLS
from tui_qlearn.maze.lines import BLANK, GridText
from tui_qlearn.maze.problems import check_size_limit

_DETECTED_WIDTHS = (4, 3, 2)
# An edge is a boundary between wall and floor in a row. In a grid of one-character cells, each
# edge falls on an even column with probability 1/2.
_MIN_EDGES_WITH_DOT_FLOOR = 6
_MIN_EDGES_WITH_FOREIGN_FLOOR = 4
_MIN_EDGES_WITH_MISALIGNED_ROWS = 12
# Typing the start and the goal into a generated maze can shift two rows.
_MAX_MISALIGNED_ROWS = 2
_MAX_OUTER_WALL_GAPS = 2


@dataclass(frozen=True)
class _WideGrid:
    """`rows` divided into cells of `cell_width` characters."""

    rows: dict[int, str]
    cell_width: int
    walls: str
    floors: str

    def find_wall_runs(self, row: str) -> Iterator[re.Match[str]]:
        if any(wall in row for wall in self.walls):  # much faster than the search, on open rows
            yield from re.finditer(f"[{re.escape(self.walls)}]+", row)

    def get_offset(self) -> int:
        """Return the first column at which a cell begins, as set by the first wall."""
        runs = (run for row in self.rows.values() for run in self.find_wall_runs(row))
        return next((run.start() % self.cell_width for run in runs), 0)

    def find_misaligned_lines(self) -> list[int]:
        """Return the first lines in which a wall begins or ends inside a cell."""
        offset = self.get_offset()

        def is_aligned(row: str) -> bool:
            edges = (column for run in self.find_wall_runs(row) for column in run.span())
            return not row[:offset].strip(BLANK) and all(
                column % self.cell_width == offset for column in edges
            )

        line_numbers = (number for number, row in self.rows.items() if not is_aligned(row))
        return list(islice(line_numbers, _MAX_MISALIGNED_ROWS + 1))

    def count_edges(self, excluded_lines: list[int]) -> int:
        """Count the edges of the distinct rows, without those at either end of a row."""
        rows = {row.rstrip(BLANK) for n, row in self.rows.items() if n not in excluded_lines}
        return sum(
            (run.start() > 0) + (run.end() < len(row))
            for row in rows
            for run in self.find_wall_runs(row)
        )

    def merge_cells(self) -> dict[int, str]:
        """Return the rows with one character per cell, or raise InputError if a cell has two."""
        offset, width = self.get_offset(), self.cell_width
        merged_rows = {}
        for number, row in self.rows.items():
            # Trailing blanks may have been stripped from the last cell, or added after it.
            end = max(len(row.rstrip(BLANK)), len(row) - width + 1)
            cells = [row[start : start + width] for start in range(offset, end, width)]
            chars = {cell: self._merge_cell(cell, number) for cell in dict.fromkeys(cells)}
            merged_rows[number] = "".join(map(chars.__getitem__, cells))
        return self._restore_trailing_floor(merged_rows)

    def _restore_trailing_floor(self, rows: dict[int, str]) -> dict[int, str]:
        """Where the floor is spaces, a short row has lost the floor at its end."""
        if not set(self.floors.replace(" ", "")).isdisjoint("".join(rows.values())):
            return rows
        width = max(len(row.rstrip(BLANK)) for row in rows.values())
        check_size_limit(len(rows) - 1, width)
        return {n: row.ljust(width) if row.strip(BLANK) else row for n, row in rows.items()}

    def _merge_cell(self, cell: str, line_number: int) -> str:
        tiles = set(cell) - set(self.floors)
        if len(tiles) > 1 and not tiles <= set(self.walls):
            raise InputError(f"line {line_number}: the cell '{cell}' holds more than one tile")
        return min(tiles, default=cell.strip(" ")[:1] or " ")


def read_bracket_walls(text: GridText) -> None:
    """Read `[]` as one wall. This must run before a list's brackets are removed."""
    content = "".join(row.strip(BLANK) for row in text.rows.values())
    if "[" not in content or {"[", "]"} & set(content.replace("[]", "")):
        return
    is_flagged = {"[", "]"} <= set(text.hints.wall or "")
    is_drawn = " " in content or content.startswith("[]")
    if {"[", "]"} & set(text.own if is_flagged else text.reserved):
        return
    if not is_flagged and (_get_walls(text, content) or not is_drawn):
        return
    wall = _get_walls(text, content).strip("[]")[:1] or "#"
    rows = {number: row.replace("[]", wall * 2) for number, row in text.rows.items()}
    grid = _WideGrid(rows, 2, wall + _get_walls(text, content), _get_floors(text))
    if not grid.find_misaligned_lines() or (content.startswith("[]") and not is_flagged):
        _apply_width(text, grid)
        text.forms.append("[] as wall")


def read_wide_cells(text: GridText) -> None:
    """Leave one character per cell where the cell width is certain, and warn where it is not."""
    if text.cell_width > 1:
        return
    content = "".join(row.strip(BLANK) for row in text.rows.values())
    walls, floors = _get_walls(text, content), _get_floors(text)
    rows = text.rows if content.isascii() else _repeat_double_width_characters(text)
    rows = _remove_cell_gaps(rows, walls)
    if (stated_width := text.hints.get_cell_width()) > 1:
        _apply_width(text, _WideGrid(rows, stated_width, walls or "#", floors))
    elif (walls or "SS" in content) and not _matches_stated_size(text, text.rows):
        # Without walls, the repeated start and goal show where the cells are.
        grids = (_WideGrid(rows, width, walls or "SG", floors) for width in _DETECTED_WIDTHS)
        _apply_or_warn(
            text, min(grids, key=lambda grid: len(grid.find_misaligned_lines())), content
        )


def _apply_or_warn(text: GridText, grid: _WideGrid, content: str) -> None:
    # `write_maze` draws every floor as a dot, so none of its grids has any other floor.
    has_foreign_floor = any(char in content for char in grid.floors if char != ".")
    if misaligned_lines := grid.find_misaligned_lines():
        if (
            has_foreign_floor
            and len(misaligned_lines) <= _MAX_MISALIGNED_ROWS
            and grid.count_edges(misaligned_lines) >= _MIN_EDGES_WITH_MISALIGNED_ROWS
        ):
            text.notes.append(
                f"each character was read as a cell. If the cells are {grid.cell_width} "
                f"characters wide, line {misaligned_lines[0]} does not line up with the others"
            )
        return
    is_repeated = all(marker * grid.cell_width in content for marker in "SG")
    edge_count = grid.count_edges([])
    if not (edge_count or is_repeated) or (
        not has_foreign_floor and len(content) % grid.cell_width
    ):
        return
    try:
        merged_rows = grid.merge_cells()
    except InputError:
        return
    masks = _make_wall_masks(merged_rows, grid.walls)
    is_enclosed = _has_outer_wall(masks)
    is_certain = _matches_stated_size(text, merged_rows) or (
        is_enclosed and has_foreign_floor and any("#" in mask[1:-1] for mask in masks[1:-1])
    )
    min_edge_count = (
        _MIN_EDGES_WITH_FOREIGN_FLOOR if has_foreign_floor else _MIN_EDGES_WITH_DOT_FLOOR
    )
    if is_certain and not (text.has_cell_settings or text.hints.floor == " "):
        _set_merged_rows(text, merged_rows, grid.cell_width)
        text.forms[-1] += "; --floor ' ' makes each character a cell"
    elif is_certain or is_enclosed or is_repeated or edge_count >= min_edge_count:
        wall = _get_walls(text, content)[:1] or "#"
        flag_value = wall * grid.cell_width + (text.hints.wall or "").replace(wall, "")
        text.notes.append(
            f"each character was read as a cell, but the columns repeat in groups of "
            f"{grid.cell_width}. If the cells are {grid.cell_width} characters wide, "
            f"give --wall={shlex.quote(flag_value)}"
        )


def _apply_width(text: GridText, grid: _WideGrid) -> None:
    if misaligned_lines := grid.find_misaligned_lines():
        raise InputError(
            f"line {misaligned_lines[0]} does not divide into cells {grid.cell_width} characters "
            "wide: a wall begins or ends inside a cell"
        )
    _set_merged_rows(text, grid.merge_cells(), grid.cell_width)


def _set_merged_rows(text: GridText, merged_rows: dict[int, str], cell_width: int) -> None:
    text.rows, text.cell_width = merged_rows, cell_width
    text.forms.append(f"cells {cell_width} characters wide")


def _get_walls(text: GridText, content: str) -> str:
    """Return the wall characters in `content`. Digits are omitted: a matrix is not a drawing."""
    flagged = [cell for cell, _, tile in text.hints.named() if tile == "#"]
    walls = [char for char in WALLS if char not in text.reserved] + flagged
    return "".join(c for c in walls if len(c) == 1 and not c.isdigit() and c in content)


def _get_floors(text: GridText) -> str:
    """Return the characters that can fill the rest of a marker's cell."""
    flagged = [cell for cell, _, tile in text.hints.named() if tile == "." and len(cell) == 1]
    return "".join([char for char in f". {FOREIGN_FLOORS}" if char not in text.reserved] + flagged)


def _repeat_double_width_characters(text: GridText) -> dict[int, str]:
    """Return rows with one character per terminal column, as in `⬛  ⬛`, if they are ragged."""
    if len({len(row) for row in text.filled().values()}) == 1:
        return text.rows
    # The pattern only skips ASCII, box drawing and blocks quickly.
    chars = set(re.findall("[^\0-▟]", "".join(text.rows.values())))
    table = {ord(char): char * 2 for char in chars if east_asian_width(char) == "W"}
    return {n: row.translate(table) for n, row in text.rows.items()} if table else text.rows


def _remove_cell_gaps(rows: dict[int, str], walls: str) -> dict[int, str]:
    """Return `rows` without the blank column after each cell, if they begin with `## ## ##`."""
    top = next((row for row in rows.values() if row.strip(BLANK)), "")
    match = re.fullmatch(r"\s*((\S)\2{1,3})( \1){2,}\s*", top)
    if not match or match[2] not in walls:
        return rows
    (indent, first_gap), pitch = match.span(1), len(match[1]) + 1
    if any(row[first_gap::pitch].strip() for row in rows.values()):
        return rows
    return {
        number: row[:indent]
        + "".join(row[start : start + pitch - 1] for start in range(indent, len(row), pitch))
        for number, row in rows.items()
    }


def _matches_stated_size(text: GridText, rows: dict[int, str]) -> bool:
    lengths = [len(row.strip(BLANK)) for row in rows.values() if row.strip(BLANK)]
    return sorted(text.stated_size) == sorted([len(lengths), max(lengths, default=0)])


def _make_wall_masks(rows: dict[int, str], walls: str) -> list[str]:
    """Return rectangular, unindented rows of `#` for a wall and `.` for any other cell."""
    filled = [row.rstrip(BLANK) for row in rows.values() if row.strip(BLANK)]
    indent = min(len(row) - len(row.lstrip(BLANK)) for row in filled)
    table = {ord(char): "#" if char in walls else "." for char in set().union(*filled)}
    width = max(map(len, filled))
    check_size_limit(len(filled), width - indent)
    return [row.translate(table).ljust(width, "#")[indent:] for row in filled]


def _has_outer_wall(masks: list[str]) -> bool:
    """Return whether a wall one line thick encloses the grid, except at an entrance and an exit."""
    if len(masks) < 3 or masks[0] == masks[1]:
        return False
    border = masks[0] + masks[-1] + "".join(mask[0] + mask[-1] for mask in masks[1:-1])
    return border.count(".") <= _MAX_OUTER_WALL_GAPS
