"""Which blanks are cells. A space is floor, but people also indent, pad and skip lines."""

from itertools import pairwise

from tui_qlearn.errors import InputError
from tui_qlearn.maze.lines import BLANK, GridText
from tui_qlearn.wording import find_common_prefix


def trim_margins(text: GridText, floor_is_blank: bool) -> None:
    """Where the floor is spaces, so is any margin that walls do not shut out."""
    filled = {number: row.rstrip(BLANK) for number, row in text.filled().items()}
    indents = [row[: len(row) - len(row.lstrip(BLANK))] for row in filled.values()]
    indent = find_common_prefix(indents)
    if not floor_is_blank:
        if len({len(text.rows[n]) for n in filled}) == 1 < len({*map(len, filled.values())}):
            text.notes.append("blanks that end a row were read as wall: draw any floor")
        text.rows = {number: row[len(indent) :] for number, row in filled.items()}
        return
    first, last, width = min(filled), max(filled), max(map(len, filled.values()))
    top, bottom = (text.rows[n][len(indent) : width].strip("#") for n in (first, last))
    rows = {
        number: row
        for number, padded in text.rows.items()
        if len(row := padded.rstrip("\t")) > len(indent)
        and (first <= number <= last or (len(row) >= width and (top if number < first else bottom)))
    }
    left, right = ({row[at : at + 1] for row in rows.values()} for at in (len(indent), width - 1))
    start = len(indent) if "\t" in indent or left <= {"#"} else 0
    text.rows = {n: row[start : width if right <= {"#", ""} else None] for n, row in rows.items()}
    widest = start + max(map(len, text.rows.values()))
    if (min(rows), max(rows), start, widest) != (first, last, len(indent), width):
        text.notes.append(
            "spaces that begin every row, pad the ends of the rows or make a row of their own "
            "were read as floor: draw floor as . if they are not"
        )


def check_gaps(text: GridText, floor_is_blank: bool) -> None:
    """Refuse blank lines that may be rows or may part two mazes. Warn of the others."""
    rows = text.rows
    gaps = [(above, below) for above, below in pairwise(rows) if below > above + 1]
    if not gaps:
        return
    blocks = "".join(row if n - 1 in rows else f"\n{row}" for n, row in rows.items()).split("\n")
    double_spaced = len(gaps) == len(rows) - 1 > 1
    if double_spaced and sum("S" in row and "G" in row for row in blocks) < 2:
        return
    if any(sum(marker in block for block in blocks) > 1 for marker in "SG"):
        raise InputError(
            f"line {gaps[0][0] + 1} is blank, and the text around it may be two mazes, or a maze "
            "and a title: keep one maze in a file, with no blank line inside it"
        )
    for gap in gaps:
        if floor_is_blank and any(rows[number][0] + rows[number][-1] != "##" for number in gap):
            raise InputError(
                f"line {gap[0] + 1} is empty, and may be a row of floor that lost its spaces: "
                "fill it with . or delete it"
            )
    text.notes.append(f"line {gaps[0][0] + 1} is blank, and was skipped")
