"""The characters that stand for things, and their stand-ins on a plain terminal."""

import unicodedata
from functools import lru_cache

from rich.cells import cell_len

from tui_qlearn.maze.tiles import ARROWS

BARS = "▁▂▃▄▅▆▇█"
TIE = "┼"
"""Several tied actions, where there is no room for their arrows."""

_STAND_INS = {
    **dict(zip(ARROWS, "^v<>`/,\\", strict=True)),
    **dict(zip(BARS, "_.,-=+*#", strict=True)),
    **dict(zip("░▒▓▀■□●○◆·•…×−–—±≈≠≤≥✓✗", '::%"#.@o*.*~x---+~!<>+x', strict=True)),
    **dict(zip("αγελκΣδ√▲▼▶◀⇡⇣‘’“”", "agelkSdV^v><^v''\"\"", strict=True)),
    **dict(zip("πΔμσ′▪◦‣⭑⭘⌫⏎", "pDms'*o>*o<<", strict=True)),
    **dict.fromkeys("▖▗▘▙▛▜▝▟", "+"),
    **dict.fromkeys("─━═╌╴╶╸╺▔", "-"),
    **dict.fromkeys("│┃║╎▏▎▍▌▋▊▉▐▕", "|"),
}


def to_ascii(text: str) -> str:
    """The same text in ASCII, each character keeping its width so that nothing shifts."""
    return text if text.isascii() else "".join(map(_stand_in, text.replace(" ± ", "+/-")))


@lru_cache(maxsize=4096)
def _stand_in(char: str) -> str:
    if char.isascii():
        return char
    if char in _STAND_INS:
        return _STAND_INS[char]
    if unicodedata.name(char, "").startswith("BOX DRAWINGS"):
        return "+"
    unaccented = unicodedata.normalize("NFKD", char).encode("ascii", "ignore").decode()
    return (unaccented or "?").ljust(cell_len(char))[: cell_len(char)]
