"""Mazes drawn with `_` and `|`, turned into blocks: each room, wall and post is one cell.

An underscore is the wall below its room, so one line holds both a row of rooms and their walls.
"""

import re
from itertools import batched
from math import gcd

from tui_qlearn.errors import InputError
from tui_qlearn.maze.formats.thin_walls import FORM, merge_room_lines
from tui_qlearn.maze.lines import BLANK, GridText
from tui_qlearn.maze.problems import check_size_limit
from tui_qlearn.wording import counted

_TOP_LINE = re.compile(r"[_., ]*(?:[A-Za-z][_., ]*){0,2}")
# What is drawn between two rooms that have no wall between them.
_OPEN_POSTS = " _.,"
# The pitch is the distance in characters from one vertical wall to the next.
_PITCHES = range(8, 1, -1)


def read_underscore_walls(text: GridText) -> None:
    rows = text.filled()
    if not _is_underscore_drawing(list(rows.values())) or {"_", "|"} & set(text.reserved):
        return
    lines = _crop_lines(rows)
    pitch = _choose_pitch(lines, text)
    (first_number, top), *numbered_lines = lines.items()
    room_height = _choose_room_height(list(lines.values()), pitch, text)
    check_size_limit(2 * len(numbered_lines) // room_height + 1, 2 * (len(top) // pitch) + 1)

    blocks = [_make_wall_row(_get_rooms(top, pitch), keeps_markers=True)]
    for group in batched(numbered_lines, room_height, strict=True):
        last_number, last_line = group[-1]
        rooms = _get_rooms(last_line, pitch)
        blocks.append(merge_room_lines({n: _make_room_row(line, pitch) for n, line in group}))
        if pitch == 2 and last_number == max(lines):
            rooms = [room if room == " " else "_" for room in rooms]
        elif pitch == 2:
            _reject_hidden_walls(rooms, last_number, len(blocks) - 1)
        blocks.append(_make_wall_row(rooms, keeps_markers=False))
    text.rows = dict(enumerate(blocks, first_number))
    text.forms += ["underscores", FORM]


def _is_underscore_drawing(lines: list[str]) -> bool:
    top, *body = lines
    if "_" not in top or not _TOP_LINE.fullmatch(top.strip(BLANK)):
        return False
    # In a ruled table, unlike a maze, every line has the same inner bars.
    bar_patterns = {re.sub("[^|]", " ", line).rstrip() for line in body}
    is_table = len(bar_patterns) == 1 and body[0].count("|") > 2
    return {"_", "|", " "} <= set("".join(lines)) and not is_table


def _crop_lines(rows: dict[int, str]) -> dict[int, str]:
    """Return each line from the leftmost to the rightmost `|` of the drawing."""
    left = min(row.index("|") for row in rows.values() if "|" in row)
    end = max(row.rfind("|") for row in rows.values()) + 1
    check_size_limit(len(rows), (end - left) // max(_PITCHES))
    for number, row in rows.items():
        overhang = BLANK + "_" if number == min(rows) else BLANK
        if row[:left].strip(BLANK) or row[end:].strip(overhang) or end - left < 3:
            raise InputError(
                f"line {number}: in a maze of underscore walls, everything must lie between "
                "the outer | walls"
            )
    return {number: row[left:end].ljust(end - left) for number, row in rows.items()}


def _choose_pitch(lines: dict[int, str], text: GridText) -> int:
    """Return the largest pitch that fits. Warn if another fits and the top line has no posts."""
    errors = {pitch: _find_invalid_lines(lines, pitch) for pitch in _PITCHES}
    pitches = [pitch for pitch in _PITCHES if not errors[pitch]]
    if not pitches:
        raise InputError(
            f"line {min(errors.values(), key=len)[0]} does not line up with the other underscore "
            "walls: rooms have one width and at most one marker, and a wall is whole or absent"
        )
    posts = lines[min(lines)][:: pitches[0]][1:-1]
    if len(pitches) > 1 and (not posts or "_" in posts):
        text.notes.append(
            f"the rooms were read as {pitches[0] - 1} characters wide, but a width of "
            f"{pitches[1] - 1} also fits: put a space in the top line between each two rooms"
        )
    return pitches[0]


def _find_invalid_lines(lines: dict[int, str], pitch: int) -> list[int]:
    def is_valid(line: str) -> bool:
        if (len(line) - 1) % pitch or line.count("|") != line[::pitch].count("|"):
            return False
        return not any(
            len(room.strip("_ ")) > 1 or {"_", " "} <= set(room)
            for room in set(_get_rooms(line, pitch))
        )

    invalid_lines = [number for number, line in lines.items() if not is_valid(line)]
    # A dot or a comma in the top line is a post, so it cannot be inside a room.
    if {".", ","} & set("".join(_get_rooms(lines[min(lines)], pitch))):
        invalid_lines.append(min(lines))
    return invalid_lines


def _choose_room_height(lines: list[str], pitch: int, text: GridText) -> int:
    """Return the number of lines per room. Only a room's last line has underscores."""
    period = gcd(len(lines) - 1, *(index for index, line in enumerate(lines) if "_" in line))
    bars = [[char == "|" for char in line[::pitch]] for line in lines[1:]]
    room_height = max(
        height
        for height in range(1, pitch)
        if period % height == 0
        and all(bars[index::height] == bars[::height] for index in range(height))
    )
    if pitch > 2 and len(lines) > 2 and "_" not in "".join(lines[1:-1]):
        text.notes.append(
            f"each room was read as {counted(room_height, 'line')} tall, but no inner underscore "
            "shows the height: draw the maze with # or with +--+ and | if that is wrong"
        )
    return room_height


def _get_rooms(line: str, pitch: int) -> list[str]:
    return [line[start : start + pitch - 1] for start in range(1, len(line), pitch)]


def _make_room_row(line: str, pitch: int) -> str:
    sides = ["#" if char == "|" else char.strip(_OPEN_POSTS) or "." for char in line[::pitch]]
    rooms = [room.strip("_ ") or "." for room in _get_rooms(line, pitch)]
    return sides[0] + "".join(room + side for room, side in zip(rooms, sides[1:], strict=True))


def _make_wall_row(rooms: list[str], keeps_markers: bool) -> str:
    """Return the posts and walls below `rooms`. A marker in the top line is an entrance."""
    markers = (room.strip("_ ") if keeps_markers else "" for room in rooms)
    cells = (
        marker or ("#" if "_" in room else ".") for marker, room in zip(markers, rooms, strict=True)
    )
    return f"#{'#'.join(cells)}#"


def _reject_hidden_walls(rooms: list[str], line_number: int, row: int) -> None:
    """In a room one character wide, a marker replaces the underscore, if there was one."""
    for index, marker in enumerate(rooms):
        if marker not in "_ ":
            flag = {"S": "--start", "G": "--goal"}.get(marker)
            advice = f"and give {flag} {row},{2 * index + 1}" if flag else "or widen the rooms"
            raise InputError(
                f"line {line_number}: in this maze of underscore walls, '{marker}' hides whether "
                f"there is a wall below it. Replace it with _ or a space, {advice}"
            )
