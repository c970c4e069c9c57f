import math

import numpy as np
import pytest
from pytest import approx

from tests.learning.making import RIGHT, UP, learner_on, recorded, steered
from tui_qlearn.learning.records import explored
from tui_qlearn.maze.model import Maze

DRAWS = 40_000
NOISE = 4.5 * math.sqrt(0.25 / DRAWS)


def choices(values, spec, steps=DRAWS):
    """Steps in a single cell, acting on values that never change."""
    maze = Maze(("S",), moves="king" if len(values) == 8 else "rook")
    return recorded(learner_on(maze, spec, teacher=[[values]]), steps).steps


def shares(column, count=4):
    return np.bincount(column, minlength=count) / len(column)


@pytest.mark.parametrize("name", ["q-learning", "sarsa"])
def test_ties_do_not_trap_a_greedy_agent(name):
    learner = learner_on(Maze(("S....G",), rewards={"step": 0, "goal": 1}), name, epsilon=0)
    learner.advance(episodes=1)
    assert learner.goals == 1


@pytest.mark.parametrize("tied", [(2,), (0, 3), (0, 1, 3), (0, 1, 2, 3), (1, 4, 5, 6, 7), range(7)])
@pytest.mark.parametrize("epsilon", [0, 0.3])
def test_epsilon_greedy_shares_ties_and_exploration_equally(tied, epsilon):
    values = np.isin(range(8 if max(tied) > 3 else 4), tied) * 1.0
    steps = choices(values, f"sarsa,epsilon={epsilon}")
    expected = epsilon / len(values) + (1 - epsilon) * values / len(tied)
    assert shares(steps["action"], len(values)) == approx(expected, abs=NOISE)
    assert explored(steps).mean() == approx(epsilon, abs=NOISE)
    assert set(steps["greedy"]) == {sum(1 << action for action in tied)}


def test_the_random_policy_ignores_the_values():
    steps = recorded(learner_on("S", "q-learning,policy=random,q0=random"), DRAWS).steps
    assert shares(steps["action"]) == approx([0.25] * 4, abs=NOISE)


def test_boltzmann_does_not_overflow():
    steps = choices([1000, 999, 0, 0], "q-learning,policy=boltzmann")
    assert steps["scores"][0, :4] == approx([0.7311, 0.2689, 0, 0], abs=1e-4)
    assert shares(steps["action"]) == approx([0.7311, 0.2689, 0, 0], abs=NOISE)


@pytest.mark.parametrize("name", ["q-learning", "sarsa", "expected-sarsa"])
def test_ucb_tries_everything_then_adds_its_bonus(name):
    steps = choices([100, 0, 0, 0], f"{name},policy=ucb,c=3", steps=6)
    assert sorted(steps["action"][:4]) == [0, 1, 2, 3]
    bonus = 3 * math.sqrt(math.log(6))
    assert steps["scores"][5, :4] == approx([100 + bonus / math.sqrt(2), bonus, bonus, bonus])


def test_epsilon_reaches_its_floor_in_the_920th_episode():
    learner = learner_on("SG", "sarsa,epsilon=1,epsilon_decay=0.995,epsilon_min=0.01")
    steps = recorded(learner, 10**6, episodes=1000).steps
    assert steps["epsilon"][0] == 1
    assert steps["episode"][steps["epsilon"] == 0.01][0] == 920
    assert learner.epsilon == 0.01


def test_a_teacher_is_followed_and_never_written_to():
    teacher = np.zeros((1, 4, 4))
    teacher[..., RIGHT] = 1
    learner = learner_on("S..G", "q-learning,epsilon=0,alpha=1", teacher=teacher)
    learner.advance(30)
    assert learner.goals == 10
    assert learner.q[0, :3, RIGHT].tolist() == [-1, -1, -1]
    assert (learner.agent["teacher"].values == teacher).all()


def test_a_steered_step_does_not_count_as_exploring():
    assert not explored(steered(learner_on("S.G", "sarsa"), UP, UP).steps).any()


def test_a_blocked_move_still_slips():
    maze = Maze(("S.G",), slip=0.2, max_steps=1)
    teacher = np.resize([1, 0, 0, 0], maze.table_shape)
    steps = recorded(learner_on(maze, "q-learning,epsilon=0", teacher=teacher), DRAWS).steps
    assert shares(steps["move"]) == approx([0.8, 0, 0.1, 0.1], abs=NOISE)
    assert shares(steps["next_state"], 2) == approx([0.9, 0.1], abs=NOISE)


def test_the_start_the_action_and_the_slip_are_drawn_independently():
    maze = Maze(("SSS",), slip=0.5, max_steps=1)
    steps = recorded(learner_on(maze, "sarsa,epsilon=1"), DRAWS).steps
    together = steps["state"] * 8 + steps["action"] * 2 + (steps["move"] != steps["action"])
    assert shares(together, 24) == approx([1 / 24] * 24, abs=NOISE / 2)
