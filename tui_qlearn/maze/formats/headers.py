"""Headers that state a grid's size: Moving AI's, and the size line of programming contests."""

import re

from tui_qlearn.errors import InputError
from tui_qlearn.maze.lines import BLANK, GridText

_MOVING_AI = re.compile(r"type \w+\nheight ([0-9]{1,7})\nwidth ([0-9]{1,7})\nmap")
_SIZE_LINE = re.compile(r"([0-9]{1,7})(?:[ \t,;x×]{1,4}([0-9]{1,7}))?")


def read_moving_ai(text: GridText) -> None:
    """No move crosses between land and water, so whichever the start is not on is a wall."""
    rows = list(text.filled().values())
    if found := _MOVING_AI.fullmatch("\n".join(row.strip() for row in rows[:4])):
        row, col = text.hints.places().get("S", (0, -1))
        floor = "W" if "".join(rows[4 + row : 5 + row]).strip()[col : col + 1] == "W" else ".GS"
        tiles = {ord(c): "." if c in floor else "#" for c in ".GSW@OT" if c not in text.reserved}
        text.drop_header(4)
        text.rows = {number: row.translate(tiles) for number, row in text.rows.items()}
        text.stated_size = int(found[1]), int(found[2])
        text.forms.append("Moving AI map, with four moves unless --set moves=octile")


def read_size_line(text: GridText) -> None:
    first, *rows = text.filled().values()
    found, digits = _SIZE_LINE.fullmatch(first.strip(BLANK + ',;"')), re.findall("[0-9]", first)
    if not found or not rows or set(digits) <= set(text.own):
        return
    # Where cells are digits too, this is a size only if it counts the rows and is no row.
    is_row = len(digits) == len(re.findall(r"[^\s,;]", rows[0]))
    if not re.search("[0-9]", "".join(rows)) or (str(len(rows)) in found.groups() and not is_row):
        text.drop_header(1)
        text.stated_size = tuple(int(number) for number in found.groups() if number)
        text.forms.append("a size line")


def check_size(text: GridText, rows: int, cols: int) -> None:
    sizes = [(), (rows,), (rows, cols), (cols, rows)]
    if text.has_thin_walls():  # it may count rooms
        sizes += [tuple(length // 2 for length in size) for size in sizes]
    if (stated := text.stated_size) not in sizes:
        raise InputError(
            f"the header gives the size as {' x '.join(map(str, stated))}, but the grid is "
            f"{rows} x {cols}. If those digits are tiles, pad their row to the width of the others"
        )
