import csv
import subprocess
import sys
from itertools import accumulate, batched

import numpy as np
import pytest

import tui_qlearn as tq


def test_importing_is_light_and_using_it_needs_no_textual():
    script = """
import sys
import tui_qlearn as tq
assert not {"numpy", "numba", "rich"} & sys.modules.keys()
tq.load_maze("cliff")
assert "numba" not in sys.modules
from tui_qlearn import *
train("cliff")
assert not {"textual", "gymnasium", "matplotlib"} & sys.modules.keys()
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_maze_comes_from_a_name_a_path_or_text(tmp_path):
    (tmp_path / "m.txt").write_text("S.G")
    assert tq.load_maze(tmp_path / "m.txt").grid == tq.load_maze("S.G\n").grid == ("S.G",)
    changed = tq.load_maze("cliff", {"slip": np.float64(0.2), "wind": [1] + [0] * 11})
    assert (changed.slip, changed.wind[0]) == (0.2, 1)
    gamble = tq.load_maze("S?G\n", {"tiles.?": {"reward": [1, 2], "ends": False}})
    assert gamble.tiles["?"].rewards == (1, 2)


def test_it_gives_the_command_lines_table(cli, tmp_path):
    cli(
        "run",
        "windy",
        "--agent",
        "sarsa-lambda,lambda=0.5",
        "--seed",
        3,
        "--save-q",
        tmp_path / "q",
    )
    assert (
        tq.train("windy", "sarsa-lambda", seed=3, lambda_=0.5).q == np.load(tmp_path / "q")
    ).all()


def test_steps_can_be_checked_on_paper():
    learner = tq.train("S.G\n", steps=0, alpha=0.25, q0=4, gamma=0.5)
    (row,) = tq.step(learner)
    assert (row["step"], row["row"], row["col"], row["next_action"]) == (1, 0, 0, -1)
    assert (row["q_before"], row["target"], row["q_after"]) == (4, 1, 3.25)
    assert learner.q[0, 0, row["action"]] == 3.25
    assert tq.step(learner, 20_000)["step"].tolist() == list(range(2, 20_002))


def test_solve_takes_the_mazes_gamma_unless_told():
    assert tq.solve("gridworld").start_value == pytest.approx(0.9019801)
    assert tq.solve("gridworld", 1).start_value == pytest.approx(0.95)


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: tq.train("cliff", alpah=1), "Did you mean 'alpha'"),
        (lambda: tq.train("cliff", planning=5), "not of q-learning"),
        (lambda: tq.train("cliff", seed=-1), "seed must be"),
        (lambda: tq.step(tq.train("cliff", steps=0), -1), "count must be"),
        (lambda: tq.compare("cliff", []), "at least one agent"),
        (lambda: tq.compare("cliff", seeds=1, measures=[]).curves("error"), "not among"),
    ],
)
def test_bad_input_is_refused(call, complaint):
    with pytest.raises(tq.InputError, match=complaint):
        call()


def test_a_maze_may_be_rows_and_its_markers_cells():
    assert tq.load_maze(["SF", "HG"]).grid == ("S.", "HG")
    assert tq.load_maze(["..."], start=(0, 2), goal=(0, 0)).grid == ("G.S",)


def test_a_sweep_takes_a_lone_value():
    assert tq.sweep("cliff", {"alpha": 0.1}, "sarsa", seeds=2, episodes=5).means.shape == (1, 1)


@pytest.mark.parametrize(
    ("agent", "episodes", "expected"),
    [("value-iteration", 3, False), ("value-iteration", 100, True), ("q-learning", 3, None)],
)
def test_converged_matches_the_command_lines_json(cli, agent, episodes, expected):
    learner = tq.train("cliff", agent, episodes=episodes)
    assert learner.converged is expected
    assert (learner.q[3, 0].max() == -13) == bool(expected)
    flags = "--agent", agent, "--episodes", episodes, "--trial-seconds", 0, "--json"
    assert cli("run", "cliff", *flags).json["agents"][0]["converged"] is expected


@pytest.mark.parametrize(("episode_count", "bin_width"), [(1000, 1), (1001, 2), (3000, 3)])
def test_each_sample_is_the_mean_of_the_episodes_up_to_its_x(cli, episode_count, bin_width):
    flags = "run", "cliff", "--agent", "sarsa", "--episodes", episode_count, "--trial-seconds", 0
    rows = csv.DictReader(cli(*flags, "--csv", "-").out.splitlines())
    bins = list(batched((float(row["return"]) for row in rows), bin_width, strict=False))
    expected_x = list(accumulate(map(len, bins)))
    expected_means = pytest.approx(list(map(np.mean, bins)))

    comparison = tq.compare("cliff", "sarsa", seeds=1, episodes=episode_count, measures="return")
    samples, (curve,) = comparison.results[0].samples, comparison.curves("return")
    json_curve = cli(*flags, "--measure", "return", "--json").json["agents"][0]["curves"]["return"]
    assert comparison.get_x("return").tolist() == curve.x.tolist() == expected_x
    assert json_curve["episode"] == samples["episodes"][0].cumsum().tolist() == expected_x
    assert samples["return"][0] == expected_means
    assert curve.mean == expected_means and json_curve["mean"] == expected_means


def test_a_measure_of_the_table_has_its_own_x():
    options = {"seeds": 1, "episodes": 300, "epsilon": 1, "epsilon_decay": 0.99}
    comparison = tq.compare("S.G\n", "sarsa", measures="epsilon", **options)
    x = comparison.get_x("epsilon")
    assert x.tolist() == list(range(3, 301, 3))
    assert comparison.results[0].samples["epsilon"][0] == pytest.approx(0.99**x)
