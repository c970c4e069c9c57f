"""What the cells of a grid mean: our own tiles, other programs' tiles, and the user's word."""

from collections.abc import Sequence
from typing import NamedTuple

from tui_qlearn.maze.lines import GridText

# `*`, `x`, `0` and `1` are missing on purpose: each is a wall in some files, floor in others.
WALLS = "#█■▓▇⬛%"
FOREIGN_FLOORS = "□⬜░·・"


class Dialect(NamedTuple):
    """Each tile lists its spellings. One file may use only one spelling of a tile."""

    name: str
    start: Sequence[str] = "Ss"
    goal: Sequence[str] = "Gg"
    wall: Sequence[str] = WALLS
    floor: Sequence[str] = (". ", *FOREIGN_FLOORS)
    hole: Sequence[str] = ""
    cliff: Sequence[str] = ""
    needs: str = ""
    """Characters without which the file is not in this dialect."""
    once: str = ""
    """Markers that would mean something else if repeated, as E for empty or B for block."""


_DIALECTS = (
    Dialect("", "S", "G", "#", [". "], "H", "C"),
    Dialect("Pac-Man layout", "P", ".", "%", [" Go1234"], needs="%P.", once="P."),
    Dialect("Pac-Man layout with no single dot for a goal", "P", "", "%", [" .Go1234"], needs="%P"),
    Dialect("S and G markers", hole="H", cliff="C"),
    Dialect("lower-case tiles", "s", "g", hole="h", cliff="c", needs="sg"),
    Dialect("", wall="", floor="F", hole="H", needs="F"),
    Dialect("", "s", "g", wall="", floor="f", hole="h", needs="f"),
    *(
        Dialect(f"{pair[0]} and {pair[1]} markers", pair[0], pair[1], needs=pair, once=pair)
        for pair in ("AB", "ab", "SE", "se")
    ),
)


def choose_dialect(
    cells: str, present: set[str], given: dict[str, str], text: GridText
) -> tuple[str, dict[str, str]]:
    """The name and the tiles of the first that explains most. `given` tiles are settled.

    `present` is the set of the characters in `cells`.
    """
    # Saying what one of 0 and 1 is settles the other, if nothing else could be that.
    for digit, other in ("01", "10"):
        opposite = {"#": ".", ".": "#"}.get(given.get(digit, ""))
        if opposite and opposite not in present | {*given.values()} - {"."}:
            given = {other: opposite} | given
    moved = {tile for _, _, tile in text.hints.flags() if tile in "SG"}
    readings = []
    for name, *spellings, needs, once in _DIALECTS:
        tiles: dict[str, str] = {}
        for tile, choices in zip("SG#.HC", spellings, strict=True):
            chars = next((chars for chars in choices if {*chars} & present - {*given}), "")
            # A square or a shade is floor only by contrast with a wall.
            if chars not in "□⬜░" or "#" in (tiles | given).values():
                tiles |= dict.fromkeys(chars, "." if tile in moved else tile)
        if {*needs} <= present - {*text.own} and all(cells.count(char) == 1 for char in once):
            readings.append((name, {c: to for c, to in (tiles | given).items() if c in present}))
    return max(readings, key=lambda it: (present <= {*it[1]}, sum(c in it[1] for c in cells[:999])))
