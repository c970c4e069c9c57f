"""Counts, lists and values, as messages and reports write them."""

import re
from collections.abc import Sequence
from itertools import takewhile


def counted(count: float, noun: str) -> str:
    """As in `1 step` and `1,200 steps`."""
    return f"1 {noun}" if count == 1 else f"{count:,.0f} {noun}s"


def format_duration(seconds: float) -> str:
    """Return a rough duration, such as `40 s`, `3 min` or `2 h`. It is never 0."""
    for unit, unit_seconds in (("days", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 1.5 * unit_seconds:
            return f"{seconds / unit_seconds:,.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"


def listed(words: Sequence[str]) -> str:
    """As in `a, b and c`."""
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]


def find_common_prefix(strings: Sequence[str]) -> str:
    """Return the longest prefix that all `strings` share, or "" if there are no strings."""
    columns = zip(*strings, strict=False)
    return "".join(chars[0] for chars in takewhile(lambda chars: len(set(chars)) == 1, columns))


def as_typed(value: object) -> str:
    """Text that reads back as the very same value."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def slug(name: str) -> str:
    """For a file's name. It may be empty."""
    return "-".join(re.findall(r"\w+", name.lower()))[:40]
