"""Gymnasium's own environments in a maze's place."""

import json
import re
from collections import Counter

import gymnasium
import numpy as np
import pytest

import tui_qlearn as tq
from tests.maze.simulator import value_iteration
from tui_qlearn.maze.defaults import Facts
from tui_qlearn.world.model import ENDS, take_step


class Table(gymnasium.Env):
    """A random decision process, with no map."""

    def __init__(self, seed=0, states=9, actions=11):
        draw = np.random.default_rng(seed)
        self.observation_space = gymnasium.spaces.Discrete(states)
        self.action_space = gymnasium.spaces.Discrete(actions)

        def outcomes():
            chances = draw.dirichlet(np.ones(draw.integers(1, 5)))
            return [
                (chance, draw.integers(states), draw.integers(-5, 2), draw.random() < 0.2)
                for chance in chances
            ]

        self.P = {s: {a: outcomes() for a in range(actions)} for s in range(states)}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return int(self.np_random.integers(2)), {}


@pytest.mark.parametrize(
    ("name", "gamma", "value"),
    [
        ("Taxi-v4", 1, 7.93),
        ("Taxi-v4", 0.9, -1.263323),
        ("FrozenLake-v1", 0.99, 0.542026),
        ("FrozenLake8x8-v1", 0.99, 0.414640),
        ("CliffWalking-v1", 1, -13),
    ],
)
def test_exact_values(name, gamma, value):
    assert tq.solve(f"gym:{name}", gamma).start_value == pytest.approx(value, abs=5e-7)


@pytest.mark.parametrize(
    "make",
    [
        lambda: gymnasium.make("Taxi-v4", is_rainy=True),
        lambda: gymnasium.make("FrozenLake-v1", success_rate=0.2, desc=["SFH", "SFG"]),
        lambda: gymnasium.make("CliffWalkingSlippery-v1"),
        *(lambda seed=seed: Table(seed) for seed in range(3)),
    ],
)
def test_the_world_has_the_chances_of_the_table(make):
    env = make()
    world = tq.load_maze(env).world()
    odds = world.odds
    for state in np.flatnonzero(world.standable).tolist():
        for action, transitions in env.unwrapped.P[state].items():
            left = Counter()
            for chance, *result in transitions:
                left[tuple(result)] += chance
            for move, chance in enumerate(odds[world.kind[state], action].tolist()):
                _, outcome, reward, landing = take_step(
                    world._replace(coins=world.coins[..., :0]), state, move, world.starts[0], ()
                )
                left[landing, reward, bool(world.effects[outcome] & ENDS)] -= chance
            assert max(map(abs, left.values())) < 1e-12


def test_a_table_with_no_map_is_solved_and_learned():
    env = Table()
    table = {
        state: [[(p, r, to, end) for p, to, r, end in moves] for moves in actions.values()]
        for state, actions in env.P.items()
    }
    values, solution = value_iteration(table, 0.5, 40), tq.solve(env, 0.5)
    assert solution.start_value == pytest.approx((values[0] + values[1]) / 2)
    learner = tq.train(env, gamma=0.5, policy="random", alpha_power=0.8, steps=400_000)
    assert learner.q.shape == (9, 11) and solution.rms_error(learner.q) < 0.15


def test_a_taxi_table_earns_its_keep_in_gymnasium():
    env = gymnasium.make("Taxi-v4")
    q, total = tq.train(env).q, 0
    starts = np.flatnonzero(env.unwrapped.initial_state_distrib)
    for state in starts:
        env.reset()
        env.unwrapped.s, done = state, False
        while not done:
            state, reward, terminated, truncated, _ = env.step(q[state].argmax())
            total, done = total + reward, terminated or truncated
    assert total / len(starts) > 7


def test_taxi_is_drawn_where_gymnasium_decodes_it():
    env = gymnasium.make("Taxi-v4").unwrapped
    maze, state = tq.load_maze(env), env.encode(3, 1, 2, 0)
    assert maze.cell(state) == (3, 1)
    assert maze.layer_name(maze.projection.layer(state)) == "passenger at Y, going to R"
    assert maze.fences == {(0, 1), (1, 1), (3, 0), (3, 2), (4, 0), (4, 2)}


def test_settings_are_keyword_arguments():
    maze = tq.load_maze("gym:FrozenLake-v1", {"is_slippery": False, "map_name": "8x8"})
    assert tq.solve(maze, 0.9).start_value == pytest.approx(0.9**13)
    assert tq.load_maze(maze, {"is_slippery": True, "max_steps": 7}).step_limit == 7


def broken(**changes):
    env = Table()
    env.P[3] |= {int(key[1:]): value for key, value in changes.items()}
    return env


@pytest.mark.parametrize(
    ("make", "settings", "message"),
    [
        (lambda: "gym:Blackjack-v1", {}, "it has no transition table"),
        (lambda: "gym:Taxy-v4", {}, "Did you mean: `Taxi`"),
        (lambda: "gym:Taxi-v4", {"fickle_passenger": True}, "the table P omits"),
        (lambda: "gym:FrozenLake-v1", {"is_slipery": False}, "Did you mean 'is_slippery'"),
        (lambda: "gym:FrozenLake-v1", {"is_slippery": "no"}, "must be true or false"),
        (lambda: gymnasium.wrappers.ClipReward(Table(), 0, 1), {}, "the wrapper ClipReward"),
        (lambda: broken(a2=[(1, 9, 0, False)]), {}, "P[3][2] leads to state 9"),
        (lambda: broken(a2=[(0.5, 1, 0, False)]), {}, "chances that add up to 0.5"),
        (lambda: broken(a2=[(1, 1, np.nan, False)]), {}, "pays nan"),
        (lambda: broken(a2=[(1, 1)]), {}, "P[3][2] is not a list of"),
    ],
)
def test_what_cannot_be_read_is_explained(make, settings, message):
    with pytest.raises(tq.InputError, match=re.escape(message)):
        tq.load_maze(make(), settings)


@pytest.mark.parametrize(
    ("name", "maze", "whose"),
    [
        ("CliffWalking-v1", "cliff", "CliffWalking's"),
        ("FrozenLake-v1", "frozen-lake", "FrozenLake's"),
    ],
)
def test_a_table_in_another_order_is_pointed_out(cli, tmp_path, name, maze, whose):
    file, q = tmp_path / "q.npy", tq.solve(f"gym:{name}", 0.99).finite_q()
    words = "run", maze, "--agent", f"q-learning,init={file}", "--steps", 0, "--json"
    np.save(file, q)
    said = cli(*words).err
    assert f"which is {whose}" in said
    with pytest.warns(UserWarning, match=whose):
        tq.grade(maze, q)
    with pytest.warns(UserWarning, match=whose):
        tq.train(maze, init=q, steps=0)
    np.save(file, q[..., json.loads(re.search(r"\[\d.*?\]", said)[0])])
    mended = cli(*words)
    assert not mended.err and mended.json["agents"][0]["runs"][0]["greedy_success"] > 0.8


def test_a_lesson_may_not_import_a_module(cli, tmp_path):
    lesson = tmp_path / "mine.toml"
    lesson.write_text('title = "T"\nmaze = "gym:this:Taxi-v4"\n[[agents]]\nspec = "sarsa"\n')
    assert "would import a module" in cli("lesson", lesson, "--report").err


def test_a_sweep_varies_keyword_arguments():
    swept = tq.sweep(
        "gym:FrozenLake-v1", {"is_slippery": [True, False]}, measure="greedy-success", seeds=2
    )
    assert (swept.means[0] < 0.75).all() and (swept.means[1] == 1).all()


def test_taxis_defaults_know_its_longest_way():
    # With no discount, each of the best route's steps costs 1 but the last, which pays 20.
    maze = tq.load_maze("gym:Taxi-v4")
    worst = tq.solve(maze, 1).values.ravel()[maze.world().starts].min()
    assert Facts(maze).path == 21 - worst
