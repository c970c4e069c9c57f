import numpy as np
import pytest

from tests.learning.making import learner_on
from tui_qlearn.errors import InputError
from tui_qlearn.learning.agent import Budget, make_agent, make_budget
from tui_qlearn.maze.model import Maze

MAZE = Maze(("S.G",))


def test_the_spec_beats_flags_which_beat_the_maze_which_beats_defaults():
    maze = Maze(MAZE.grid, learning={"alpha": 0.1, "gamma": 0.1, "epsilon": 0.3, "steps": 5})
    agent = make_agent(" SARSA, alpha = 0.3,", maze, {"alpha": 0.2, "gamma": 0.2})
    assert agent.learner == "sarsa"
    assert [agent[key] for key in ("alpha", "gamma", "epsilon", "q0")] == [0.3, 0.2, 0.3, 0]


def test_a_learner_ignores_the_mazes_keys_for_other_learners():
    maze = Maze(MAZE.grid, learning={"planning": 50, "c": 1.0})
    assert not {"planning", "c"} & set(make_agent("sarsa", maze).settings)
    assert make_agent("dyna-q", maze).settings["planning"] == 50


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("", "unknown agent"),
        ("qlearning", "Did you mean 'q-learning'"),
        ("sarsa,alpah=0.1", "Did you mean 'alpha'"),
        ("sarsa,alpha", "expected KEY=VALUE"),
        ("sarsa,alpha=", "not empty"),
        ("sarsa,alpha=0", "alpha must be a number above 0"),
        ("sarsa,gamma=1.01", "gamma must be"),
        ("sarsa,epsilon=nan", "epsilon must be"),
        ("sarsa,q0=inf", "q0 must be"),
        ("sarsa,alpha=0.1,alpha=0.2", "set twice"),
        ("sarsa,policy=softmax", "unknown policy"),
        ("sarsa,policy=boltzmann,temperature=0", "temperature must be"),
        ("sarsa,c=1", "policy=ucb"),
        ("sarsa,lambda=0.5", "sarsa-lambda and q-lambda"),
        ("dyna-q,kappa=0.5", "dyna-q-plus"),
        ("n-step-sarsa,n=0", "whole number"),
        ("n-step-sarsa,n=1.5", "whole number"),
        ("dyna-q,planning=10001", "10,000"),
        ("sarsa,episodes=5", "unknown setting"),
        ("sarsa\x1b[2J", r"sarsa\\x1b"),
    ],
)
def test_a_bad_spec_is_refused_by_name(spec, message):
    with pytest.raises(InputError, match=message):
        make_agent(spec, MAZE)


def test_a_random_policy_cannot_follow_a_teacher():
    with pytest.raises(InputError, match="cannot follow a teacher"):
        make_agent("sarsa,policy=random", MAZE, {"teacher": np.zeros((1, 3, 4))})


@pytest.mark.parametrize("kind", ["<f8", ">f8", "f4", "i2", "u1"])
def test_a_table_is_read_whatever_its_type_and_order(tmp_path, kind):
    values = np.arange(24).reshape(2, 3, 4)
    np.save(tmp_path / "q.npy", np.asfortranarray(values, kind))
    learner = learner_on(Maze(("S..", "..G")), f"sarsa,init={tmp_path / 'q.npy'}")
    assert learner.q.tolist() == values.tolist()
    learner.advance(50)
    assert learner.agent["init"].values.tolist() == values.tolist()


def holding(value):
    table = np.zeros((1, 3, 4))
    table[0, 2, 1] = value
    return table


@pytest.mark.parametrize("key", ["teacher", "init"])
@pytest.mark.parametrize(
    ("table", "message"),
    [
        (np.zeros((4, 3)), r"shape \(4, 3\), but this maze needs \(1, 3, 4\)"),
        (holding(np.nan), "NaN at 0,2 down"),
        (holding(-np.inf), "infinity at 0,2 down"),
        (holding(-1e308), "a value beyond .* at 0,2 down"),
        (np.zeros((1, 3, 4), complex), "not real numbers"),
        (np.full((1, 3, 4), None), "not a whole .npy table"),
    ],
)
def test_a_bad_table_is_refused_by_name(tmp_path, key, table, message):
    np.save(tmp_path / "q.npy", table)
    with pytest.raises(InputError, match=f"{key} .*q.npy .*{message}"):
        make_agent("sarsa", MAZE, {key: tmp_path / "q.npy"})


def test_what_is_not_a_table_is_refused(tmp_path):
    path = tmp_path / "q.npy"
    np.save(path, holding(1))
    for data in (b"", b"S.G", path.read_bytes()[:-8]):
        path.write_bytes(data)
        with pytest.raises(InputError, match="not a whole"):
            make_agent(f"sarsa,init={path}", MAZE)
    for missing in (tmp_path, tmp_path / "other.npy"):
        with pytest.raises(InputError, match="cannot read init"):
            make_agent(f"sarsa,init={missing}", MAZE)
    with pytest.raises(InputError, match="different lengths"):
        make_agent("sarsa", MAZE, {"init": [[1, 2], [3]]})


def test_either_number_replaces_the_mazes_whole_budget():
    maze = Maze(MAZE.grid, learning={"steps": 70})
    assert make_budget(maze) == Budget(steps=70)
    assert make_budget(maze, episodes=3) == Budget(episodes=3)
    assert make_budget(MAZE).limits == {"episodes": 500}
    assert make_budget(Maze(("S" + "." * 99 + "G#",))).limits == {"episodes": 600}
    with pytest.raises(InputError, match="episodes must be"):
        make_budget(maze, episodes=0)


def test_a_budget_is_met_by_whichever_comes_first():
    budget = Budget(episodes=3, steps=10)
    assert [budget.met(2, 9), budget.met(3, 9), budget.met(2, 10)] == [False, True, True]
