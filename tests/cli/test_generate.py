import pytest

from tui_qlearn.maze.generating import generate_maze
from tui_qlearn.maze.reading import read_maze


def test_the_maze_goes_to_standard_output(cli):
    out = cli("generate", "rooms", "--rows", 9, "--cols", 20, "--seed", 3).out
    assert read_maze(out) == generate_maze("rooms", 9, 20, 3)


def test_a_file_is_replaced_only_when_forced(cli, tmp_path):
    path = tmp_path / "m.txt"
    path.write_text("mine")
    assert "--force" in cli("generate", "-o", path).err
    assert path.read_text() == "mine"
    assert cli("generate", "-o", path, "--force").code == 0
    assert path.read_text() == cli("generate").out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["room"], "Did you mean 'rooms'"),
        (["--rows", 2], "rows must be"),
        (["--seed", -1], "seed must be"),
        (["--rows", 3000, "--cols", 3000], "4 million"),
        (["-o", "no/such/folder/m.txt"], "cannot write"),
    ],
)
def test_bad_requests_are_refused(cli, words, cause):
    finished = cli("generate", *words)
    assert (finished.code, finished.out) == (1, "")
    assert cause in finished.err
