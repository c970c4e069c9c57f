"""What the terminal should show, what it does show, and the escapes that close the gap."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import compress
from operator import ne

from rich.cells import cell_len
from rich.segment import Segment

from tui_qlearn.display.glyphs import to_ascii
from tui_qlearn.ui.terminal.environment import Colours
from tui_qlearn.ui.terminal.sgr import PLAIN, Sgr, change_sgr, for_blanks, sgr_for

ScreenCell = tuple[str, Sgr]
"""The right half of a wide character has no text."""
Pieces = list[tuple[int, list[Segment]]]
"""Parts of a row, each with the column where it starts."""

_BLANK: ScreenCell = (" ", PLAIN)
_JOINER = "\u200d"
_CLEAR = "\x1b[0m\x1b[2J"
_SHORTEST_MOVE = len("\x1b[4C")


class ScreenBuffer:
    """A copy of a terminal of one size. Send `take_clear()` ahead of any row."""

    def __init__(self, width: int, height: int, colours: Colours, encoding: str) -> None:
        self._width = width
        self._colours = colours
        self._wanted = [[_BLANK] * width for _ in range(height)]
        self._last_painted: dict[int, Pieces] = {}
        self.start_afresh(encoding)

    def start_afresh(self, encoding: str) -> None:
        """Assume nothing about what is shown."""
        self._encoding = encoding
        self._shown = [[_BLANK] * self._width for _ in self._wanted]
        self._sgr = PLAIN
        self._clear = _CLEAR
        self.stale_rows = {y for y, row in enumerate(self._wanted) if row != self._shown[y]}

    def paint(self, y: int, pieces: Pieces) -> None:
        if y >= len(self._wanted) or self._last_painted.get(y) == pieces:
            return
        self._last_painted[y] = pieces
        row, colours = self._wanted[y], self._colours
        for x, segments in pieces:
            cells: list[ScreenCell] = []
            for text, style, _ in segments:
                cells += _cells(text, sgr_for(style, colours))
            del cells[max(0, self._width - x) :]
            row[x : x + len(cells)] = cells
        if row == self._shown[y]:
            self.stale_rows.discard(y)
        else:
            self.stale_rows.add(y)

    def stale_cells(self, y: int) -> int:
        return sum(map(ne, self._wanted[y], self._shown[y], strict=True))

    def take_clear(self) -> str:
        clear, self._clear = self._clear, ""
        return clear

    def take_row(self, y: int) -> str:
        """The output that brings a row up to date, which from now on counts as shown."""
        row, sgr = self._wanted[y], self._sgr
        output = []
        cursor: int | None = None
        for x in compress(range(self._width), map(ne, row, self._shown[y], strict=True)):
            text, wanted_sgr = row[x]
            if not text:
                continue
            if cursor is None:
                output.append(move_to(x, y))
            elif cursor < x:
                output.append(_cross(row[cursor:x], sgr))
            if wanted_sgr != sgr and (text != " " or wanted_sgr != for_blanks(sgr)):
                output.append(change_sgr(sgr, wanted_sgr))
                sgr = wanted_sgr
            spelling, is_simple = _spell(text, self._encoding)
            output.append(spelling)
            cursor = x + 1 if is_simple else None
        self._shown[y], self._sgr = row.copy(), sgr
        self.stale_rows.discard(y)
        return "".join(output)


def move_to(x: int, y: int) -> str:
    return f"\x1b[{y + 1};{x + 1}H"


def _cross(unchanged: list[ScreenCell], sgr: Sgr) -> str:
    """Move over cells, or write them again where that is shorter."""
    if len(unchanged) < _SHORTEST_MOVE:
        blank = (" ", for_blanks(sgr))
        if all(cell == blank or (cell[1] == sgr and cell[0].isascii()) for cell in unchanged):
            return "".join(text for text, _ in unchanged)
    return f"\x1b[{len(unchanged)}C"


@lru_cache(maxsize=4096)
def _spell(text: str, encoding: str) -> tuple[str, bool]:
    """A cell's text as the encoding allows, and whether every terminal moves one column for it."""
    width = cell_len(text)
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        text = to_ascii(text).ljust(width)[:width]
    return text, width == len(text) == 1


@lru_cache(maxsize=4096)
def _cells(text: str, sgr: Sgr) -> tuple[ScreenCell, ...]:
    blank = (" ", for_blanks(sgr))
    cells: list[ScreenCell] = []
    for cluster in text if text.isascii() and text.isprintable() else _clusters(text):
        cells.append(blank if cluster == " " else (cluster, sgr))
        cells += [("", sgr)] * (cell_len(cluster) - 1)
    return tuple(cells)


def _clusters(text: str) -> Iterable[str]:
    """Characters with their combining marks. Control characters never reach the terminal."""
    clusters: list[str] = []
    for char in text:
        if unicodedata.category(char) == "Cc":
            continue
        if clusters and (not cell_len(char) or clusters[-1].endswith(_JOINER)):
            clusters[-1] += char
        elif cell_len(char):
            clusters.append(char)
    return clusters
