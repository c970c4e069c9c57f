import re
from random import Random

import pytest

from tests.maze.printers import generate_grid, print_thin_walls, print_underscores
from tui_qlearn.errors import InputError
from tui_qlearn.maze.hints import Hints
from tui_qlearn.maze.reading import read_draft, read_maze

GRID = ("#####", "#S..#", "###.#", "#G..#", "#####")


def find_marker(grid, marker):
    return "{},{}".format(*divmod("".join(grid).index(marker), len(grid[0])))


@pytest.mark.parametrize("room_width", [1, 2, 5])
def test_random_mazes_with_tall_rooms_read_back(room_width):
    rng = Random(room_width)
    for _ in range(15):
        grid = generate_grid(rng)
        draft = read_draft(print_thin_walls(grid, rng, room_width, max_room_height=3))
        assert (draft.maze.grid, draft.notes, draft.grid_error) == (grid, (), "")


@pytest.mark.parametrize("post", [" ", "_", "."])
@pytest.mark.parametrize(("room_width", "room_height"), [(2, 1), (3, 1), (3, 2), (5, 3)])
def test_random_underscore_mazes_read_back(room_width, room_height, post):
    rng = Random(f"{room_width} {room_height} {post}")
    for _ in range(8):
        grid = generate_grid(rng, min_rooms=3)
        assert read_maze(print_underscores(grid, room_width, room_height, post)).grid == grid


@pytest.mark.parametrize("post", [" ", "_", "."])
def test_random_underscore_mazes_with_narrow_rooms_read_back_given_their_markers(post):
    rng = Random(post)
    for _ in range(15):
        grid = generate_grid(rng, min_rooms=4)
        text = print_underscores([re.sub("[SG]", ".", row) for row in grid], 1, post=post)
        hints = Hints(start=find_marker(grid, "S"), goal=find_marker(grid, "G"))
        assert read_maze(text, hints=hints).grid == grid


def test_marker_that_may_hide_underscore_is_rejected_with_advice_that_works():
    text = " _ _\n|S  |\n|G _|"
    with pytest.raises(InputError, match=r"line 2: .* underscore walls, 'S' hides .* --start 1,1"):
        read_maze(text)
    assert read_maze(text.replace("S", "_"), hints=Hints(start="1,1")).grid == GRID


def test_a_room_width_that_the_drawing_leaves_open_gets_a_warning():
    body = "|_S_    |\n|_G_____|"
    [warning] = read_draft(f"_________\n{body}").notes
    assert "3 characters wide, but a width of 1 also fits" in warning
    draft = read_draft(f" ___ ___\n{body}")
    assert (draft.maze.grid, draft.notes) == (GRID, ())


def test_a_room_height_that_the_drawing_leaves_open_gets_a_warning():
    [warning] = read_draft(" ___ ___\n| S     |\n|_____G_|").notes
    assert "each room was read as 2 lines tall" in warning


def test_dots_in_the_top_line_decide_the_room_width():
    assert read_draft(" _._._\n| ._. |\n|_._._|").maze.grid[2] == "#.###.#"


def test_underscore_mazes_keep_their_entrance_and_exit():
    maze = read_maze(" S _\n|_  |\n|_ _G")
    assert maze.grid == ("#S###", "#...#", "###.#", "#...G", "#####")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("+--+--+\n|S |  |\n|    G|\n+--+--+\n|     |\n+--+--+", "unknown tile '+'"),
        ("+--+--+\n|     |\n+--+  +\n|S |  |\n|G |  |\n+--+--+", "lines 4 to 5 draw one row"),
        ("+--+--+\n|S    |\n+--+  +\n|  |  |\n|   G |\n+--+--+", "the same | walls"),
        ("+--+--+\n|S    |\n+--+  +\n|  |G |", "line 4: thin walls must end"),
        ("+--+--+\n|S  G |\n+--+  +\n+--+--+", "line 4: two lines of '+' posts"),
        (" _ _ _\n|S _  |\n|  |G_|\n|_|_ _|", "line 3 does not line up"),
        (" _ _\n|S  | start\n|G _|", "line 2: in a maze of underscore walls"),
        (" __ __\n|S_   |\n|G_ ?_|", "line 3, column 5: unknown tile '?'"),
    ],
)
def test_a_faulty_drawing_is_rejected_with_its_cause(text, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read_maze(text)


def test_a_room_position_on_a_wall_is_rejected_with_the_cell_of_that_room():
    with pytest.raises(InputError, match="room 1,0 is cell 3,1"):
        read_maze(" _ _\n|_  |\n|_ _|", hints=Hints(start="1,1", goal="1,0"))


def test_a_framed_room_is_not_merged_into_one_cell():
    text = "+---+\n|S  |\n|  G|\n+---+"
    assert read_maze(text, hints=Hints(wall="+-|")).grid == ("#####", "#S..#", "#..G#", "#####")
    assert read_draft(text.replace("G", " ")).maze.rows == 4
