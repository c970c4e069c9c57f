from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import tui_qlearn as tq
from tui_qlearn.maze.loading import bundled_names

UP, DOWN, LEFT, RIGHT = range(4)
MAZE_ID = "tui_qlearn.environment:tui_qlearn/Maze-v0"


def begun(maze):
    env = tq.MazeEnv(maze)
    env.reset(seed=0)
    return env


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("maze", [*bundled_names(), "SG\n", "S.G\n---\nmax_steps = 2"])
def test_gymnasium_accepts_it(maze):
    check_env(gymnasium.make(MAZE_ID, maze=maze).unwrapped)


def test_the_cliff_is_gymnasiums():
    ours, theirs = begun("cliff"), gymnasium.make("CliffWalking-v1")
    theirs.reset(seed=0)
    for action in np.random.default_rng(0).integers(4, size=900):
        step = ours.step(action)
        assert step[:3] == theirs.step([0, 2, 3, 1][action])[:3]
        if step[2]:
            assert ours.reset()[0] == theirs.reset()[0]


@pytest.mark.parametrize(
    "maze",
    [
        "blocking",
        "windy-king",
        "S..\n..G\n---\nmax_steps = 7\n[[changes]]\nstep = 1\nclose = [[0, 1], [1, 0]]\n"
        "[[changes]]\nstep = 20\nopen = [[0, 1]]",
    ],
)
def test_it_makes_the_kernels_moves_through_timed_changes(maze):
    env, state = begun(maze), None
    for row in tq.step(tq.train(maze, policy="random", steps=0), 3000):
        assert state in (None, env.maze.state((row["row"], row["col"])))
        state, *outcome, _ = env.step(row["action"])
        assert outcome == [row["reward"], row["terminated"], row["truncated"]]
        if any(outcome[1:]):
            state, _ = env.reset()


def test_a_closing_wall_sends_it_back_and_a_seed_restarts_the_clock():
    env = tq.MazeEnv("S.G\n...\n---\n[[changes]]\nstep = 1\nclose = [[0, 1]]", "ansi")
    env.reset(seed=1)
    assert env.step(RIGHT)[0] == 0
    env.reset()
    assert env.render() == "@#G\n...\n"
    env.reset(seed=1)
    assert env.render() == "@.G\n...\n"


def test_slips_and_rewards_have_their_odds():
    env = begun("...\nS?G\n...\n---\nslip = 0.2\n[tiles.'?']\nreward = [1, 3]")
    counts = Counter(env.reset() and env.step(RIGHT)[:2] for _ in range(5000))
    odds = {(4, 1): 0.4, (4, 3): 0.4, (0, -1): 0.1, (6, -1): 0.1}
    assert {key: count / 5000 for key, count in counts.items()} == pytest.approx(odds, abs=0.025)


def count_steps_to_truncation(env):
    env.reset(seed=0)
    return next(step for step in range(1, 6000) if env.step(UP)[3])


@pytest.mark.parametrize(("max_episode_steps", "expected"), [(5000, 5000), (7, 7), (None, 1000)])
def test_max_episode_steps_replaces_the_mazes_limit(max_episode_steps, expected):
    env = gymnasium.make(MAZE_ID, max_episode_steps=max_episode_steps)
    assert count_steps_to_truncation(env) == expected
    assert count_steps_to_truncation(gymnasium.make(env.spec)) == expected
    assert tq.load_maze(env).step_limit == expected


def test_a_vector_environment_takes_max_episode_steps():
    envs = gymnasium.make_vec(MAZE_ID, 2, maze="S.G\n---\nmax_steps = 2", max_episode_steps=4)
    envs.reset(seed=0)
    assert [envs.step([UP, UP])[3].all() for _ in range(4)] == [False, False, False, True]


@pytest.mark.parametrize(("time_limit", "expected"), [(7, 7), (5000, 1000)])
def test_training_truncates_where_an_explicit_time_limit_wrapper_does(time_limit, expected):
    env = gymnasium.wrappers.TimeLimit(tq.MazeEnv("cliff"), time_limit)
    assert count_steps_to_truncation(env) == expected
    always_up = np.broadcast_to([1, 0, 0, 0], (4, 12, 4))
    steps = tq.step(tq.train(env, teacher=always_up, epsilon=0, steps=0), expected)
    assert steps["step"][steps["truncated"]].tolist() == [expected]


def test_misuse_is_refused():
    env = begun("SG\n")
    with pytest.raises(tq.InputError, match="0 to 3"):
        env.step(-1)
    with pytest.raises(tq.InputError, match="shape"):
        env.table(np.zeros((4, 2)))
    assert env.step(RIGHT)[4]["is_success"]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(LEFT)
