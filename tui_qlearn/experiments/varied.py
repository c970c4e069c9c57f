"""What a sweep varies: a setting or the maze, and its values, which may be ranges."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal, localcontext
from typing import NamedTuple

lazy import numpy as np

from tui_qlearn.errors import InputError
from tui_qlearn.settings.declaration import split_assignment

MAZE = "maze"
"""The key that varies the maze itself."""

_NUMBER = r"\s*([-+]?(?:[0-9]{1,20}\.?[0-9]{0,20}|\.[0-9]{1,20})(?:[eE][-+]?[0-9]{1,2})?)\s*"
_RANGE = re.compile(f"{_NUMBER}:{_NUMBER}(?::{_NUMBER})?")
_DIGITS = 300
"""Enough that no sum of such numbers is rounded."""
_MAX_LABEL_LENGTH = 60


class TypedValue(NamedTuple):
    """A value from Python. Unlike text from a command line, it is never parsed."""

    label: str
    """Its name in tables and charts."""
    value: object


class Varied[Value = str](NamedTuple):
    key: str
    values: tuple[Value, ...]


def parse_varied(text: str) -> Varied:
    """From `alpha=0.1,0.5,0.9`. A comma inside brackets does not separate values."""
    key, listed = split_assignment(text)
    values, depth = [""], 0
    for char in listed:
        depth += (char in "([{") - (char in ")]}")
        if char == "," and depth <= 0:
            values.append("")
        else:
            values[-1] += char
    return Varied(key, tuple(filter(None, map(str.strip, values))))


def make_varied(key: str, values: Iterable[object]) -> Varied[str | TypedValue]:
    """Wrap Python values. Only a range, such as "0.1:1:0.1", remains text to be parsed."""
    wrapped: list[str | TypedValue] = []
    for position, value in enumerate(values, 1):
        if isinstance(value, str) and _RANGE.fullmatch(value):
            wrapped.append(value)
            continue
        label = _format_label(value)
        if len(label) > _MAX_LABEL_LENGTH and isinstance(
            value, list | tuple | Mapping | np.ndarray
        ):
            label = f"value {position}"
        wrapped.append(TypedValue(label, value))
    return Varied(key, tuple(wrapped))


def get_label(value: str | TypedValue) -> str:
    return value if isinstance(value, str) else value.label


def _format_label(value: object) -> str:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, Mapping):
        pairs = (f"'{key}' = {_format_label(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_format_label, value))}]"
    return str(value)


def with_first_maze(varied: list[Varied], source: str | None) -> list[Varied]:
    """A maze that is named beside the varied ones joins them."""
    return [
        Varied(
            key, (source, *values) if key == MAZE and source and source not in values else values
        )
        for key, values in varied
    ]


def with_ranges(varied: Varied | Varied[str | TypedValue], most: int) -> Varied[str | TypedValue]:
    values: list[str | TypedValue] = []
    for value in varied.values:
        may_be_range = isinstance(value, str) and varied.key != MAZE
        values += _expanded(get_label(value), most) if may_be_range else [value]
        if len(values) > most:
            break  # refused with the other limits
    return Varied(varied.key, tuple(values))


def _expanded(text: str, most: int) -> list[str]:
    """The values of FIRST:LAST:STEP, worked out in decimal. Any other text is one value."""
    if not (found := _RANGE.fullmatch(text)):
        return [text]
    with localcontext(prec=_DIGITS):
        first, last, step = (Decimal(part or 1) for part in found.groups())
        if not found[3] and (first % 1 or last % 1):
            raise InputError(f"{text} needs a step: a range is FIRST:LAST:STEP, as in 0.1:1:0.1")
        if not step or (last - first) * step < 0 or abs(last - first) < abs(step):
            raise InputError(
                f"steps of {step} do not lead from {first} to {last}: "
                "a range is FIRST:LAST:STEP, as in 0.1:1:0.1"
            )
        count = int((last - first) // step) + 1
        if count > most:
            raise InputError(f"{text} goes past the limit of {most:,} values")
        return [f"{(first + index * step).normalize() + 0:f}" for index in range(count)]
