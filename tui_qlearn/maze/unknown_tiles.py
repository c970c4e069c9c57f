"""Error messages for cells that have no tile. They advise a flag only where one can apply."""

import re
import unicodedata

from tui_qlearn.maze.cells import CellRows
from tui_qlearn.maze.formats.wall_masks import has_wall_masks
from tui_qlearn.maze.lines import BLANK, SETTING, GridText

_WALL_MASKS = (
    "Each number seems to be a bit mask of a room's four walls, and that format is not read: "
    "draw the walls with # or with +--+ and |."
)
_NUMBERING = "If the digits number the rows or columns, delete them. If not, use --wall or --floor."
_IF_DIGITS = "If each digit and space is a cell, give --wall 1 (or 0) and --floor ' '"
# Drawings in which a character is not one cell, by the characters that they all contain.
_ADVICE_BY_CHARACTERS = {
    "\x1b[": "Terminal escape sequences are not read: save the maze without colour.",
    "▀▄": "Half blocks draw two rows in one line, and are not read: redraw the walls with #.",
    "/\\_": "Slanted walls are not read: redraw the maze on a square grid.",
    "_| ": "Underscore walls are read only below a top line of underscores: add one. "
    "If this is a table, draw its rules with +--+ instead.",
}
# The first pattern that matches the unknown tile's row applies.
_ADVICE_BY_ROW_PATTERN = {
    "^---+$": "The settings follow one line of exactly ---. If - is a tile, use --wall or --floor.",
    r"\S\s+\S ?[:=] ?[A-Za-z]{3}": "This looks like a legend beside the grid: delete it.",
    "[─-╿]": "Box drawing is not read: redraw the walls with # or with +--+ and |.",
    f"^(?:{SETTING})": "If this is a setting, put a line --- between the grid and the settings.",
    "\t": "A tab has no fixed width: use . for floor, or put a tab between all cells.",
    r"^\(?[0-9]+(, ?| )[0-9]+\)?$": "If this line is a position, delete it and pass it to "
    "--start or --goal as ROW,COL.",
    r"^[({].*,|= *\{": "Rows in ( ) or { } are not read: put each row, and the list, in [ ].",
    r"[^,;]{2}[,;][^,;]+[,;]|[,;][^,;]{2,}[,;]": "If this line has separators, each cell between "
    "them must be one character or a number. If not, use --wall or --floor.",
    "^0? *1 *2 *3": _NUMBERING,
    r"([A-Za-z])(?!\1)([a-z])(?!\1|\2)[a-z]": "If this line is a title or a remark, delete it. "
    "If not, use --wall or --floor.",
}


def explain_unknown_numbers(numbers: list[str], table: CellRows, text: GridText) -> str:
    """Return the error message for multi-character `numbers` in `table` that no flag names."""
    if has_wall_masks(text.lines):
        return f"the cells are numbers. {_WALL_MASKS}"
    for line_number, row in table.items():
        cells = [cell for cell in row if cell != " "]
        if len(cells) == 1 and cells[0] in numbers and cells[0].isdigit():
            return (
                f"line {line_number}: '{cells[0]}' was read as one number, because the grid has "
                f"{text.forms[-1]}. If each digit is a cell, delete the separators and any line "
                "that is not a row"
            )
    numbering = "If they number the rows or columns, delete them. If not, give"
    may_be_digits = text.forms[-1].endswith("spaces") and set("".join(numbers)) <= {"0", "1"}
    return (
        f"the cells are numbers, and no flag names {', '.join(numbers[:8])[:80]}. "
        f"{numbering if _has_row_numbers(text.lines) else 'Give'} "
        "each to --wall, --floor, --hole, --start or --goal, as in --wall=-1 --floor 0,5"
        + (f". {_IF_DIGITS}" if may_be_digits else "")
    )


def explain_unknown_tiles(
    unknown: set[str], tiles: dict[str, str], rows: dict[int, str], text: GridText
) -> str:
    """Return the error message for the first character of `rows` that is in `unknown`."""
    number, row = next((n, row) for n, row in rows.items() if not unknown.isdisjoint(row))
    char = next(filter(unknown.__contains__, row))
    advice = _choose_advice(char, row, unknown, text)
    if not {"S", "G"} <= {*tiles.values()} and "--wall" in advice and "--start" not in advice:
        advice += " Where there is no S or G, give --start and --goal."
    others = ", ".join(f"'{other}'" for other in sorted(unknown - {char})[:6])
    also = f" (also {others})" if others else ""
    return f"{_locate_character(char, number, text)}: unknown tile '{char}'{also}. {advice}"


def _choose_advice(char: str, row: str, unknown: set[str], text: GridText) -> str:
    if has_wall_masks(text.lines):
        return _WALL_MASKS
    has_spaces = any(" " in line.strip(BLANK) for line in text.rows.values())
    for characters, advice in _ADVICE_BY_CHARACTERS.items():
        if set(characters) <= (unknown | {" "} if has_spaces else unknown):
            return advice
    for other in sorted(unknown - {"\t"}):
        if unicodedata.category(other) in ("Cc", "Cf", "Me", "Mn"):
            return f"U+{ord(other):04X} has no width, so it cannot be a cell: delete it."
    for pattern, advice in _ADVICE_BY_ROW_PATTERN.items():
        if re.search(pattern, row):
            return advice
    if char.isdigit() and _has_row_numbers(text.lines):
        return _NUMBERING
    if char in "01" and {"0", "1"} <= unknown:
        return "Either 0 or 1 could be the wall: give --wall 1 or --wall 0."
    can_be_declared = unicodedata.east_asian_width(char) not in ("W", "F") and char.isprintable()
    ending = ", or in [tiles]." if can_be_declared else "."
    return f"Say what it is with --wall, --floor, --hole, --start or --goal{ending}"


def _has_row_numbers(lines: list[str]) -> bool:
    """Return whether the last three or more lines begin with consecutive numbers from 0 or 1."""
    matches = (re.match(r"[\s|]*([0-9]{1,7})", line) for line in lines)
    numbers = [int(match[1]) for match in matches if match]
    # The first number may belong to a line of column numbers.
    return any(
        len(labels) > 2 and labels == list(range(first, first + len(labels)))
        for labels in (numbers, numbers[1:])
        for first in (0, 1)
    )


def _locate_character(char: str, row_number: int, text: GridText) -> str:
    line_number = row_number
    if text.has_thin_walls():  # its rows do not correspond to the lines of the file
        line_numbers = range(min(text.rows), len(text.lines) + 1)
        line_number = next((n for n in line_numbers if char in text.lines[n - 1]), row_number)
    line = "".join(text.lines[line_number - 1 : line_number])
    column = line.find(char, len(line) - len(line.lstrip(BLANK))) + 1
    return f"line {line_number}, column {column}" if column else f"row {row_number}"
