import pytest

from tui_qlearn.maze.problems import problems
from tui_qlearn.maze.reading import read_draft, read_maze


@pytest.mark.parametrize(
    ("text", "warning", "cell"),
    [
        ("SG#S", "from the start at 0,3", (0, 3)),
        ("SG#G", "goal at 0,3 cannot be reached", (0, 3)),
        ("S..G\n---\nmax_steps = 2", "takes 3 steps", (0, 0)),
        ("S.G\n---\nrewards.step = 0.1", "step reward pays 0.1", None),
        ("S.G\n---\nrewards.bump = 1", "bump reward pays 1", None),
        ("CSG\n---\nrewards.cliff = 1", "cliff reward pays 1", None),
        ("S$G\n---\ntiles.'$'.reward = [-1, 3]", "tile '$' pays 1", (0, 1)),
        ("HS..G\n---\nrewards.hole = -2", "returns -2, which beats -3", (0, 0)),
        ("HS..G\n---\nrewards.hole = -1.5\nlearning.gamma = 0.5", "beats -1.75", (0, 0)),
        ("S.G\n---\n[[changes]]\nstep = 5\nclose = [[0, 1]]", "change at step 5", (0, 1)),
    ],
)
def test_a_doubtful_maze_gets_one_warning_at_its_cell(text, warning, cell):
    [problem] = problems(read_maze(text))
    assert warning in problem.message
    assert (problem.cell, problem.is_error) == (cell, False)


@pytest.mark.parametrize(
    "text",
    [
        "S..G\n---\nmax_steps = 3",
        "HS..G\n---\nrewards.hole = -3.5",
        "SG#H\n---\nrewards.hole = 5",
        "$SG\n---\ntiles.'$' = { reward = 1, ends = true }",
        "S.G\n---\nchanges = [{ step = 5, close = [[0, 1]] }, { step = 5, open = [[0, 1]] }]",
    ],
)
def test_a_sound_maze_gets_none(text):
    assert problems(read_maze(text)) == []


def test_an_unreachable_goal_is_an_error_at_the_start():
    [problem] = problems(read_draft(".S#G").maze)
    assert (problem.cell, problem.is_error) == ((0, 1), True)
