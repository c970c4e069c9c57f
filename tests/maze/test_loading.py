from pathlib import Path

import pytest

from tui_qlearn.errors import InputError
from tui_qlearn.maze.loading import bundled_names, load_maze
from tui_qlearn.maze.problems import problems
from tui_qlearn.maze.reading import read_maze
from tui_qlearn.maze.routes import shortest_path

SHORTEST = {
    "cliff": [13],
    "gridworld": [6],
    "maze1": [20],
    "maze2": [20],
    "maze3": [18],
    "four-by-three": [5],
    "frozen-lake": [6],
    "windy": [15],
    "windy-king": [7],
    "dyna": [14],
    "blocking": [10, 16],
    "shortcut": [16, 10],
    "four-rooms": [20],
}


@pytest.mark.parametrize(("name", "lengths"), SHORTEST.items())
def test_bundled_mazes_have_their_known_shortest_paths(name, lengths):
    maze = load_maze(name).maze
    layouts = range(len(maze.changes) + 1)
    assert [len(shortest_path(maze, layout)) - 1 for layout in layouts] == lengths


@pytest.mark.parametrize("name", bundled_names())
def test_bundled_mazes_are_described_and_have_no_warnings(name):
    loaded = load_maze(name)
    assert loaded.bundled and load_maze(loaded.path).bundled
    assert loaded.settings_text.startswith("# ")
    assert problems(loaded.maze) == []


def test_a_file_comes_before_a_bundled_name_and_a_folder_after(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cliff").write_text("SG")
    Path("windy").mkdir()
    assert (load_maze("cliff").maze.grid, load_maze("cliff").bundled) == (("SG",), False)
    assert load_maze("windy").bundled


def test_tables_lie_beside_the_file_unless_an_override_names_them(tmp_path):
    path = tmp_path / "mine.txt"
    path.write_text("SG\n---\n[learning]\nteacher = 't.npy'\ninit = 'i.npy'")
    maze = load_maze(path, ["learning.init=here.npy"]).maze
    assert maze.learning == {"teacher": str(tmp_path / "t.npy"), "init": "here.npy"}
    assert maze.name == "mine"


def test_an_override_can_declare_a_tile(tmp_path):
    path = tmp_path / "m.txt"
    path.write_text("S,G")
    maze = load_maze(path, ["tiles.,.reward=-3"]).maze
    assert (maze.grid, maze.tiles[","].rewards) == (("S,G",), (-3,))


def test_a_missing_file_suggests_a_bundled_name():
    with pytest.raises(InputError, match="Did you mean 'cliff'"):
        load_maze("clif")


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot read"):
        load_maze(tmp_path)


def test_the_manuals_example_mazes_are_sound():
    manual = (Path(__file__).parents[2] / "docs" / "mazes.md").read_text(encoding="utf-8")
    examples = [block for block in manual.split("```")[1::2] if block.startswith("\nS")]
    assert [problems(read_maze(example)) for example in examples] == [[], []]
