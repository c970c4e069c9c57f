"""Splitting rows into cells, before any cell has a meaning."""

from tui_qlearn.errors import InputError
from tui_qlearn.maze.hints import NUMBER, plain_number
from tui_qlearn.maze.lines import BLANK, GridText
from tui_qlearn.maze.problems import check_size_limit

CellRows = dict[int, list[str]]
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes", ":": "colons"}
_IF_FLOOR = "If the spaces are floor, give --floor ' '"


def split_cells(text: GridText) -> CellRows:
    """Split at the first separator that fits. With none, each character is a cell."""
    named = {cell: tile for cell, _, tile in text.hints.named()}
    floors = {cell for cell in (*".01Ff□⬜·-_", *named) if named.get(cell, ".") == "."}
    marks = {c: f"'{c}'" for c in named if c in floors and not (c[1:] or c.isalnum())}
    inner = "".join(row.strip(BLANK) for row in text.rows.values())
    for separator, name in (marks | _SEPARATORS | {" ": "spaces"}).items():
        is_tile = separator in text.own or separator == " " in named
        if separator in inner and not is_tile and (table := _split(text, separator, floors)):
            text.forms.append(f"cells separated by {name}")
            return table
    return {}


def _split(text: GridText, at: str, floors: set[str]) -> CellRows | None:
    rows, spaces = text.filled(), at == " "
    check_size_limit(len(rows), 0 if spaces else max(row.count(at) for row in rows.values()))
    lines = {number: row for number, row in text.rows.items() if number in rows or at in row}
    table = {number: row.split(None if spaces else at) for number, row in lines.items()}
    cells = {piece: _cell(piece) for piece in set().union(*table.values())}
    wrong = {piece for piece, cell in cells.items() if cell[1:] and not NUMBER.fullmatch(cell)}
    first, last = table[min(rows)], table[max(rows)]
    even = all(len(table[number]) == len(first) for number in rows)
    has_floor = bool({*cells.values()} & floors - {*text.own})
    # A flag's character or a space may be a tile itself, so it takes more to be a separator.
    is_regular = even and (has_floor or " " in cells) and len(rows) > 1
    if at in text.reserved and (wrong or "" in cells or not is_regular):
        return None
    odd = [(n, p) for n in table for p in table[n] if p in wrong] if wrong and has_floor else []
    if first[2:] and 0 < len(odd) < sum(map(len, table.values())) / 3:
        number, piece = odd[0]
        raise InputError(
            f"line {number}: a cell between separators must be one character or a number, not "
            f"'{piece.strip()[:20]}'. Delete any legend or comment"
            + (f". {_IF_FLOOR}" if spaces else "")
        )
    walled = len(rows) > 2 and first == last and {*first} == {"#"}
    if wrong or (spaces and not (has_floor or ((walled or even) and len(rows) > 1 and first[2:]))):
        return None
    if spaces and (columns := _columns(lines)):
        return columns
    if spaces and not even:
        raise InputError(f"the rows are spaced out, but their cells do not line up. {_IF_FLOOR}")
    return {number: list(map(cells.__getitem__, row)) for number, row in table.items()}


def _columns(rows: dict[int, str]) -> CellRows | None:
    """Where characters stand in evenly spaced columns, a blank in a column is a cell too."""
    indent = min(len(row) - len(row.lstrip()) for row in rows.values() if row.strip())
    for pitch in range(8, 1, -1):
        if all([*row[indent::pitch].replace(" ", "")] == row.split() for row in rows.values()):
            return {number: list(row[indent::pitch]) for number, row in rows.items()}
    return None


def _cell(piece: str) -> str:
    """A spreadsheet leaves floor empty, and may put quotes round the rest."""
    piece = piece.strip(BLANK)
    quoted = len(piece) > 1 and piece[0] == piece[-1] and piece[0] in "\"'"
    return plain_number(piece[1:-1] if quoted else piece) or " "
