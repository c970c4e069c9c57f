"""The flags that say how to read a file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tui_qlearn.errors import InputError

NUMBER = re.compile(r"[-+]?[0-9]{1,20}(?:\.[0-9]*)?(?:[eE][-+][0-9]{1,3})?")
_ROW_COL = re.compile(r"[(\[]?\s*(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})\s*[)\]]?")


def plain_number(text: str) -> str:
    """One spelling for 1, 1. and 1.0e+00. Any other text stays as it is."""
    return f"{float(text) + 0:.15g}" if "." in text and NUMBER.fullmatch(text) else text


@dataclass(frozen=True)
class Hints:
    wall: str | None = None
    floor: str | None = None
    start: str | None = None
    goal: str | None = None
    hole: str | None = None
    encoding: str | None = None

    def flags(self) -> Iterator[tuple[str, str, str]]:
        """Each flag that was given, its value, and the tile that it stands for."""
        for (name, value), tile in zip(vars(self).items(), "#.SGH", strict=False):
            if value is not None:
                yield f"--{name}", value, tile

    def places(self) -> dict[str, tuple[int, int]]:
        """Where to put S and G, if they were given as row,col."""
        found = {tile: _ROW_COL.fullmatch(value.strip()) for _, value, tile in self.flags()}
        return {tile: (int(at[1]), int(at[2])) for tile, at in found.items() if at and tile in "SG"}

    def get_cell_width(self) -> int:
        """Return how many times --wall repeats a character, as in `##`. Digits form numbers."""
        runs = re.finditer(r"([^0-9])\1*", self.wall or "")
        return max((len(run[0]) for run in runs), default=1)

    def named(self, numbers: bool = False) -> Iterator[tuple[str, str, str]]:
        """Each cell that a flag names, the flag and its tile. With `numbers`, 10 is one cell."""
        for flag, value, tile in self.flags():
            if tile in self.places():
                continue
            if tile in "SG" and len(value) != 1 and not NUMBER.fullmatch(value):
                raise InputError(f"{flag} must be one cell or ROW,COL, not '{value[:40]}'")
            parts = [plain_number(part.strip()) for part in value.split(",")]
            whole = numbers or tile in "SG" or not value.isdigit()
            is_list = all(len(part) == 1 or NUMBER.fullmatch(part) for part in parts)
            cells = parts if whole and is_list and any(map(NUMBER.fullmatch, parts)) else value
            yield from ((cell, flag, tile) for cell in cells)


NO_HINTS = Hints()
