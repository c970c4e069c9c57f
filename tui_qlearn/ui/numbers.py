"""Numbers as the screens write them."""

import math
import re
from collections.abc import Callable


def plain(value: float, digits: int = 4) -> str:
    """A setting or a reward: no trailing zeros."""
    return _signed(f"{value:z.{digits}g}")


def fixed(value: float) -> str:
    """A learned value: about four digits, even when it is tiny or huge."""
    size = abs(value)
    if size == 0 or not 1e-3 <= size < 1e6:
        return _signed(f"{value:z.{2 if size < 1 else 3}g}")
    decimals = 4 if size < 0.1 else 3 if size < 1 else 2 if size < 100 else 1 if size < 1e3 else 0
    return _signed(f"{value:.{decimals}f}")


def told_apart(one: float, other: float) -> Callable[[float], str]:
    """Writes as `fixed` does, or with as many more digits as show that these two differ."""
    if one == other or fixed(one) != fixed(other) or not math.isfinite(one):
        return fixed
    digits = next(count for count in range(4, 18) if f"{one:.{count}g}" != f"{other:.{count}g}")
    return lambda value: _signed(f"{value:z#.{digits + (digits < 17)}g}".rstrip("."))


def squeezed(value: float, width: int) -> str:
    """As many digits as fit, up to three significant ones."""
    if math.isfinite(value):
        for unit, scale in (("", 1.0), ("k", 1e3), ("M", 1e6), ("G", 1e9)):
            part = value / scale
            for decimals in range(max(3 - len(str(int(abs(part)))), 0), -1, -1):
                text = f"{part:z.{0 if part == round(part) else decimals}f}{unit}"
                if len(text) > width and abs(part) < 1:
                    text = text.replace("0.", ".")
                if len(text) <= width and (abs(part) >= 1 or not unit):
                    return _signed(text)
    return fixed(value) if len(fixed(value)) <= width else "…"


def _signed(text: str) -> str:
    return (
        re.sub(r"e\+?(-?)0?", r"e\1", text)
        .replace("inf", "∞")
        .replace("-", "−", text.startswith("-"))
    )
