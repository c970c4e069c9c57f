"""Which lines of a file are the grid: not a title above it, or prose below it."""

import re
from itertools import takewhile

from tui_qlearn.errors import InputError
from tui_qlearn.maze.hints import Hints

SEPARATOR = "---"
"""The line between a grid and its settings."""
BLANK = " \t"
SETTING = (
    r"\w[\w.]+ *=|\[\[?[a-z]+[.\]]|(?i:(max.steps|slip|wind|moves|rewards?|step|bump|goal|hole"
    r"|cliff|alpha|gamma|epsilon)[: ]+([-\d.\[]|king|$))"
)
# To skip a setting, a header, code or a row with a comment would change the maze.
_NEVER_PROSE = re.compile(rf"""^(?:{SETTING}|type \w+$|[#.SGHCF]{{3}}|\])|[=(] *\[|[\]"'\d]\]""")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {0x3000: 0x20, 0xA0: 0x20}


class GridText:
    """What each step of the reader works on: rows by line number, and what it has found."""

    def __init__(self, lines: list[str], hints: Hints, own: str, names_cells: bool) -> None:
        self.lines, self.hints, self.own = lines, hints, own
        self.has_cell_settings = bool(own) or names_cells
        """Whether the settings were written for particular cells of this grid."""
        self.reserved = own + "".join(cell for cell, _, _ in hints.named() if len(cell) == 1)
        narrow = {wide: to for wide, to in _FULL_WIDTH.items() if chr(wide) not in self.reserved}
        plain = [line if line.isascii() else line.translate(narrow) for line in lines]
        self.rows = dict(enumerate(plain, 1))
        wide = plain not in (lines, [line.replace("\xa0", " ") for line in lines])
        self.forms = ["full-width characters"] if wide else []
        self.notes: list[str] = []
        self.stated_size: tuple[int, ...] = ()
        self.cell_width = 1
        """The characters per cell in `lines`. `rows` has one per cell if this is above 1."""

    def filled(self) -> dict[int, str]:
        """The rows that are not blank."""
        if rows := {number: row for number, row in self.rows.items() if row.strip(BLANK)}:
            return rows
        raise InputError("there is no grid: it is empty. The smallest maze is one line, SG")

    def has_thin_walls(self) -> bool:
        return any(form.startswith("thin walls") for form in self.forms)

    def drop_header(self, length: int) -> None:
        last = list(self.filled())[length - 1]
        self.rows = {number: row for number, row in self.rows.items() if number > last}


def skip_prose(text: GridText) -> None:
    """Skip the lines of words at either end, with a warning."""
    lines = {n: row.strip(BLANK) for n, row in text.filled().items() if row.strip(BLANK + ",;")}
    for numbers, inward in (lines, 1), (reversed(lines), -1):
        found = list(takewhile(lambda n: _is_prose(lines[n].strip(",;"), text.reserved), numbers))
        while found and _could_be_row(lines[found[-1]], lines.get(found[-1] + inward, "")):
            found.pop()
        if 0 < len(found) < len(lines):
            note = f"line {min(found)} is not a row, and was skipped: '{lines[min(found)][:40]}'"
            text.notes.append(f"{note}. So was all up to line {max(found)}" if found[1:] else note)
            text.rows |= dict.fromkeys(found, "")
            text.forms.append("text around the grid")


def _is_prose(line: str, reserved: str) -> bool:
    """An underline, a code fence, or several letters that are no tiles and outnumber the tiles."""
    if len(line) > 1000 or _NEVER_PROSE.search(line):
        return False
    if re.fullmatch("```.*|={3,}|-{4,}", line):
        return line[0] not in reserved
    letters = [char for char in line if char.isalpha() and char not in f"SGHCF{reserved}"]
    tiles = sum(char in f"#.SGHCF{reserved}" for char in line if char != " ")
    varied = len(set(letters)) > 2 or not line.isascii()
    return varied and len(set(letters) - set("sghcf")) > 1 and len(letters) > tiles


def _could_be_row(line: str, row: str) -> bool:
    """A word just as wide as the row that it touches may be a row of undeclared tiles."""
    return "`" not in line and len(line) == len(row) and (" " not in line or " " in row)
