"""The grid reader: find the grid's lines, split them into cells, and give each cell its tile."""

import re

from tui_qlearn.errors import InputError
from tui_qlearn.maze.cells import split_cells
from tui_qlearn.maze.dialects import choose_dialect
from tui_qlearn.maze.formats import (
    frozen_lake,
    headers,
    python,
    tables,
    thin_walls,
    underscores,
    wide_cells,
)
from tui_qlearn.maze.hints import Hints
from tui_qlearn.maze.lines import BLANK, GridText, skip_prose
from tui_qlearn.maze.margins import check_gaps, trim_margins
from tui_qlearn.maze.problems import check_size_limit
from tui_qlearn.maze.unknown_tiles import explain_unknown_numbers, explain_unknown_tiles

# Each leaves alone a text that is not in its format.
_UNWRAPPERS = (
    skip_prose,
    headers.read_moving_ai,
    headers.read_size_line,
    thin_walls.read_taxi,
    underscores.read_underscore_walls,
    tables.remove_rules,
    thin_walls.read_thin_walls,
    wide_cells.read_bracket_walls,
    python.remove_syntax,
    wide_cells.read_wide_cells,
)


def read_grid(
    lines: list[str], hints: Hints, own: str, names_cells: bool
) -> tuple[list[str], str, list[str], str]:
    """The rows, the name of their form, any warnings, and why the reading is unsure, if it is.

    `own` holds the tiles that the maze's settings declare. Unknown characters stay in the rows.
    `names_cells` is whether other settings refer to cells or columns by index.
    """
    check_size_limit(len(lines) - 1, 1)
    text = GridText(lines, hints, own, names_cells)
    for unwrap in _UNWRAPPERS:
        unwrap(text)
    given = _one_character_each(text)
    written = {number: row.strip(BLANK) for number, row in text.filled().items()}

    cells, error = "".join(written.values()), ""
    present = set(cells)
    dialect, tiles = choose_dialect(cells, present, given, text)
    if unknown := present - tiles.keys():
        error = explain_unknown_tiles(unknown, tiles, written, text)
        dialect, tiles = "", {char: "." for char in ". " if char in cells} | given
    floors = {char for char, tile in tiles.items() if tile == "." and char not in "SG"}
    floor_is_blank = " " in given or not floors or (" " in floors and "." not in floors)
    table = str.maketrans(tiles | {" ": " "})
    text.rows = {number: row.translate(table) for number, row in text.rows.items()}
    trim_margins(text, floor_is_blank)

    width = max(map(len, text.rows.values()))
    check_size_limit(len(text.rows), width)
    grid = [row.replace(" ", given.get(" ", ".")).ljust(width, "#") for row in text.rows.values()]
    try:
        headers.check_size(text, len(grid), width)
        _check_rows(text, written)
        check_gaps(text, floor_is_blank)
    except InputError as doubt:
        error = error or str(doubt)
    if not error:
        _place_markers(grid, text)
    return grid, _form(text, dialect, tiles, given), text.notes, error


def _one_character_each(text: GridText) -> dict[str, str]:
    """Leave one character for each cell. Returns the tiles of those that the user has named."""
    table = split_cells(text) if text.cell_width == 1 else {}
    numbers = {cell for cell in set().union(*table.values()) if cell[1:]}
    named: dict[str, tuple[str, str]] = {}
    for cell, flag, tile in text.hints.named(bool(numbers)):
        if (other := named.setdefault(cell, (flag, tile))[0]) != flag:
            raise InputError(f"'{cell}' cannot be both {other} and {flag}")
    if unknown := sorted(numbers - named.keys()):
        raise InputError(explain_unknown_numbers(unknown, table, text))
    # Characters for private use stand in for the numbers.
    char_of = {number: chr(0xF0000 + index) for index, number in enumerate(numbers)}
    rows = {
        n: "".join(map(char_of.get, row, row, strict=True) if numbers else row)
        for n, row in table.items()
    }
    text.rows = rows or text.rows
    given = {char_of.get(cell, cell): tile for cell, (_, tile) in named.items()}
    return {char: char for char in text.own} | {c: given[c] for c in given if len(c) == 1}


def _check_rows(text: GridText, written: dict[int, str]) -> None:
    (number, first), *rest = text.rows.items()
    title, widths = written.get(number, ""), {len(row) for _, row in rest}
    is_word = re.fullmatch(r"#? *[A-EG-Za-eg-z][A-EG-Za-eg-z ]+", title)  # as SG or `# CH` is
    is_odd = len(widths) == 1 and len(first) not in widths
    if is_word and is_odd and all(any(tile in row for _, row in rest) for tile in "SG"):
        raise InputError(
            f"line {number}: '{title[:40]}' could be a title or a row. Delete a title, "
            "or pad a row with # to the width of the others"
        )
    for number, row in text.rows.items():
        if "\t" in row:
            raise InputError(f"line {number} is indented with tabs, unlike the others: use spaces")


def _place_markers(grid: list[str], text: GridText) -> None:
    hints = text.hints
    for flag, value, tile in hints.flags():
        if tile in hints.places():
            row, col = hints.places()[tile]
            if not (0 <= row < len(grid) and 0 <= col < len(grid[0])):
                size = f"{len(grid)} x {len(grid[0])}"
                raise InputError(f"{flag} {value} is outside the {size} grid: cells count from 0,0")
            if taken := {"#": "a wall", "S": "the start", "G": "the goal"}.get(grid[row][col]):
                message = f"{flag} {value} is {taken}"
                if taken == "a wall" and text.has_thin_walls():
                    message += f": thin walls count as cells, so room {row},{col} is cell "
                    message += f"{2 * row + 1},{2 * col + 1}"
                raise InputError(message)
            grid[row] = grid[row][:col] + tile + grid[row][col + 1 :]
        elif tile in "SG" and not any(tile in row for row in grid):
            raise InputError(f"{flag} {value}: the grid has no '{value}'")


def _form(text: GridText, dialect: str, tiles: dict[str, str], given: dict[str, str]) -> str:
    """All that shaped the reading. It is empty for our own format."""
    names, usual = {"#": "wall", ".": "floor"}, {*"#. S", *given}
    forms = [frozen_lake.NAME if frozen_lake.is_map(tiles) else dialect]
    forms += (f"{c} as {names[tiles[c]]}" for c in tiles if c not in usual and tiles[c] in names)
    forms.append(" ".join(f"{flag} {value}" for flag, value, _ in text.hints.flags()))
    if any("─" <= char <= "╿" and char not in text.own for char in tiles):
        forms.append("box drawing, one cell for each character: walls between cells are not read")
    return "; ".join(dict.fromkeys(filter(None, [*forms, *reversed(text.forms)])))
