"""A rejection advises a flag only if the flag can give the right maze."""

from random import Random

import pytest

from tests.maze.printers import compute_wall_masks, generate_grid
from tui_qlearn.errors import InputError
from tui_qlearn.maze.hints import Hints
from tui_qlearn.maze.reading import read_maze

GRID = ("#####", "#S..#", "###.#", "#G..#", "#####")


def get_error(text):
    with pytest.raises(InputError) as raised:
        read_maze(text)
    return str(raised.value)


@pytest.mark.parametrize(
    "format_row",
    [
        lambda row: "".join(f"{mask:X}" for mask in row),
        lambda row: " ".join(f"{mask:x}" for mask in row),
        lambda row: ",".join(map(str, row)),
        lambda row: ", ".join(f"0x{mask:02X}" for mask in row),
        str,
    ],
)
def test_wall_masks_are_named_and_get_no_flags(format_row):
    rng = Random(0)
    for _ in range(10):
        masks = compute_wall_masks(generate_grid(rng), *rng.sample([1, 2, 4, 8], 4))
        message = get_error("\n".join(map(format_row, masks)))
        assert "bit mask" in message and "--wall" not in message and "--start" not in message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("953\nED6\n\n0,0\n1,1", "bit mask"),
        ("|S _  |\n| |G _|\n|_ _ _|", "top line of underscores"),
        (" _ _\n|S| |\n|_|G|", "If this is a table"),
        ("█▀▀▀█\n█ ▀▄█\n▀▀▀▀▀", "Half blocks"),
        (" __\n/  \\__\n\\__   \\\n   \\__/", "Slanted walls"),
        ("┌───┐\n│   │\n└───┘", "Box drawing"),
        ("#\x1b[32mS\x1b[0m.G#", "escape sequences"),
        ("⬛\ufe0fS.G⬛\ufe0f", "U+FE0F has no width"),
        ("S.\u200b.G", "U+200B has no width"),
        ("{1,0},\n{0,0}", "put each row, and the list, in [ ]"),
        ("0110,\n0001,", "'0110' was read as one number"),
        ("0110\n0001\n0,0\n1,2", "'0110' was read as one number"),
    ],
)
def test_what_no_flag_can_express_gets_no_flags(text, cause):
    message = get_error(text)
    assert cause in message
    assert not any(flag in message for flag in ("--wall", "--floor", "--start"))


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("01234567\nS..#....\n#......G", "number the rows or columns, delete them"),
        ("1 S..#\n2 #...\n3 #..G", "number the rows or columns, delete them"),
        ("\n".join(f"{index},S,G" for index in range(12)), "number the rows or columns"),
        ("#####\n#...#\n#####\n1,1\n1,3", "If this line is a position, delete it"),
        ("WW,WW,WW\nSS,..,GG", "each cell between them must be one character"),
    ],
)
def test_text_that_may_not_be_cells_is_named_before_any_flag(text, advice):
    assert advice in get_error(text).split("--wall")[0]


def test_a_double_width_character_is_not_advised_as_a_custom_tile():
    assert "[tiles]" in get_error("S$G")
    assert "[tiles]" not in get_error("S宝G")


@pytest.mark.parametrize(
    ("text", "hints"),
    [
        ("XXXXXXXXXX\nXXS     XX\nXXXXXX  XX\nXXG     XX\nXXXXXXXXXX", Hints(wall="X")),
        ("##########\n##SS****##\n######**##\n##GG****##\n##########", Hints(floor="*")),
        ("+--+--+\n|S  + |\n+--+  +\n|G  + |\n+--+--+", Hints(floor="+")),
        ("o--o--o\n|o    |\no--o  o\n|G    |\no--o--o", Hints(start="o")),
        (" __ __\n|@_   |\n|G_ __|", Hints(start="@")),
        ("#/#/#/#/#\n#/S/ / /#\n#/#/#/ /#\n#/G/ / /#\n#/#/#/#/#", Hints(floor="/")),
        ("+---+\n|S  |\n|-- |\n|G  |\n+---+", Hints(wall="+-|")),
        ("9 9 9 9 9\n9 S 0 0 9\n9 9 9 0 9\n9 G 0 0 9\n9 9 9 9 9", Hints(wall="9", floor="0")),
        (
            "11,11,11,11,11\n11,S,0,0,11\n11,11,11,0,11\n11,G,0,0,11\n11,11,11,11,11",
            Hints(wall="11", floor="0"),
        ),
    ],
)
def test_the_advised_flags_give_the_maze(text, hints):
    message = get_error(text)
    assert all(flag in message for flag, _, _ in hints.flags())
    assert read_maze(text, hints=hints).grid == GRID


def test_digits_between_spaces_that_are_floor_get_flags_that_work():
    text = "S 10\n0  G"
    assert "--wall 1 (or 0) and --floor ' '" in get_error(text)
    assert read_maze(text, hints=Hints(wall="1", floor=" ")).grid == ("S.#.", "...G")
