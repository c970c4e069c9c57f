"""Mazes drawn with `+--+` and `|`, turned into blocks: each room, wall and post is one cell."""

import re
from itertools import count, groupby, pairwise

from tui_qlearn.errors import InputError
from tui_qlearn.maze.lines import BLANK, GridText
from tui_qlearn.maze.problems import check_size_limit

FORM = "thin walls, so one move between rooms is two steps"


def read_taxi(text: GridText) -> None:
    """As Gymnasium's Taxi draws them: `|` or an open `:` between rooms, and none between rows."""
    top, *rows = (row.strip() for row in text.filled().values())
    if not (re.fullmatch(r"\+-+\+", top) and rows[-1:] == [top] and ":" not in text.own):
        return
    if ":" in "".join(rows) and all(re.fullmatch(r"\|.([|:].)*\|", row) for row in rows[:-1]):
        edge, gap = "#" * len(top), "\n" + "# " * (len(top) // 2) + "#\n"
        inside = gap.join(rows[:-1]).translate(str.maketrans("|:", "# ")).replace(" ", ".")
        text.rows = dict(enumerate([edge, *inside.split("\n"), edge], min(text.filled())))
        text.forms.append(FORM)


def read_thin_walls(text: GridText) -> None:
    rows = text.filled()
    lines = [row.strip(BLANK) for row in rows.values()]
    post = lines[0][0]
    # A flag may name the post's character as a marker inside the rooms.
    is_tile = post in text.own + (text.hints.wall or "") or {"-", "|"} & {*text.reserved}
    if post not in "+o" or len(lines) < 3 or lines[0][-1] != post or is_tile:
        return
    post_lines = [line for line in lines if line[0] == post]
    if "-" not in "".join(post_lines) or "|" not in "".join(lines[1:]):
        return
    if lines[2][0] == post:
        blocks = _convert_to_blocks(rows, post)
    elif len(post_lines) == 2 == lines[0].count(post):
        return  # a frame around a grid of cells
    else:
        try:
            blocks = _convert_to_blocks(rows, post)
        except InputError:
            return  # with doorways or partial walls, each character is a cell
    line_numbers = rows if len(blocks) == len(rows) else count(min(rows))
    text.rows = dict(zip(line_numbers, blocks, strict=False))
    text.forms.append(FORM)


def merge_room_lines(rows: dict[int, str]) -> str:
    """Merge the blocks of the lines, by line number, that draw one row of rooms."""
    if len(rows) == 1:
        return rows[min(rows)]
    cells = []
    for column in zip(*rows.values(), strict=True):
        tiles = set(column) if "#" in column else set(column) - {"."}
        if len(tiles) > 1:
            raise InputError(
                f"lines {min(rows)} to {max(rows)} draw one row of rooms, so they must have the "
                "same | walls and at most one marker in each room"
            )
        cells.append(min(tiles, default="."))
    return "".join(cells)


def _convert_to_blocks(rows: dict[int, str], post: str) -> list[str]:
    """Return one row of blocks for each line of posts, and one for the lines between two."""
    posts = [col for col, char in enumerate(rows[min(rows)]) if char == post]
    post_lines = {n for n, line in rows.items() if any(line[c : c + 1] == post for c in posts)}
    check_size_limit(2 * len(post_lines) - 1, 2 * len(posts) - 1)
    blocks = []
    for is_post_line, line_numbers in groupby(rows, post_lines.__contains__):
        group = {}
        for number in line_numbers:
            line = rows[number]
            group[number] = _blocks(line, posts, post if is_post_line else "|")
            if not group[number] or line[: posts[0]].strip() or line[posts[-1] + 1 :].strip():
                raise InputError(
                    f"line {number} does not line up with the thin walls of line {min(rows)}: "
                    "a room holds at most one character, and a wall is whole or absent"
                )
        if is_post_line and len(group) > 1:
            raise InputError(f"line {max(group)}: two lines of '{post}' posts need rooms between")
        blocks.append(merge_room_lines(group))
    if max(rows) not in post_lines:
        raise InputError(f"line {max(rows)}: thin walls must end with a line of '{post}' posts")
    return blocks


def _blocks(line: str, posts: list[int], upright: str) -> str:
    """A line of rooms if `upright` is |, or else one of posts. Nothing if it fits neither."""
    cells, rooms = "", upright == "|"
    for left, right in pairwise([*posts, posts[-1] + 1]):
        char, inside = line[left : left + 1].strip() or ".", line[left + 1 : right].strip() or "."
        if not rooms and inside == "-" * (right - left - 1):
            inside = "#"
        if inside[1:] or inside in "-|" or (char != upright and (char in "+-|" or not rooms)):
            return ""
        cells += ("#" if char == upright else char) + inside
    return cells[:-1]
