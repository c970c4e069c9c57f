"""Grids in which each number is a bit mask of a room's four walls. They are only recognised."""

import re
from itertools import groupby, pairwise, permutations

_MAX_LINES_CHECKED = 40
_MIN_DISTINCT_MASKS = 3
_HEX_ROW = re.compile(r"[0-9A-Fa-f]+")
_NUMBER = re.compile(r"\b(?:0x[0-9A-Fa-f]{1,2}|[0-9]{1,2}|[A-Fa-f])\b")


def has_wall_masks(lines: list[str]) -> bool:
    """Return whether consecutive `lines` hold masks that agree on every shared wall."""
    rows = map(_parse_row, lines[:_MAX_LINES_CHECKED])
    return any(_are_wall_masks(list(group)) for length, group in groupby(rows, len) if length > 1)


def _parse_row(line: str) -> list[int]:
    if _HEX_ROW.fullmatch(line.strip()):
        return [int(digit, 16) for digit in line.strip()]
    return [int(number, 10 if number.isdigit() else 16) for number in _NUMBER.findall(line)]


def _are_wall_masks(rows: list[list[int]]) -> bool:
    masks = set().union(*rows)
    bits = (1, 2, 4, 8)
    if len(rows) < 2 or len(masks) < _MIN_DISTINCT_MASKS or max(masks) > sum(bits):
        return False
    if not all(any(mask & bit for mask in masks) for bit in bits):
        return False
    horizontal_pairs = {pair for row in rows for pair in pairwise(row)}
    vertical_pairs = {pair for column in zip(*rows, strict=True) for pair in pairwise(column)}
    # Programs differ in which bit is which side.
    return any(
        all(bool(left & east) == bool(right & west) for left, right in horizontal_pairs)
        and all(bool(upper & south) == bool(lower & north) for upper, lower in vertical_pairs)
        for north, east, south, west in permutations(bits)
    )
