"""On mazes with tiles, the default settings reach the optimal return."""

from statistics import fmean

import pytest

import tui_qlearn as tq
from tui_qlearn.experiments.remedies import Attempt, single_remedies
from tui_qlearn.learning.agent import make_agent, make_budget

COIN_TABLE = "[tiles.'$']\nreward = 5\nonce = true\n"
SLIPPERY_COINS = f"$.C...\n......\n...#..\nGS.#.$\n---\nslip = 0.2\n{COIN_TABLE}"
COIN_BETWEEN_HOLES = f"HHHHH.\n$.....\nHHHHHS\n.....G\n---\n{COIN_TABLE.replace('5', '20')}"
ICE_AND_HOLES = "~~~~~~~\n.......\nS.....G\nHHHHHHH\n---\n[tiles.'~']\nslip = 0.5\n"


@pytest.fixture
def run_defaults(cli, tmp_path):
    def run_maze(text, seed_count):
        (path := tmp_path / "maze.txt").write_text(text)
        return cli("run", path, "--seeds", seed_count, "--jobs", 1, "--json").json["agents"]

    return run_maze


def test_both_learners_are_near_optimal_with_coins_slip_and_a_near_goal(run_defaults):
    for agent in run_defaults(SLIPPERY_COINS, 10):
        mean_return = fmean(run["greedy_return"] for run in agent["runs"])
        assert mean_return == pytest.approx(agent["best_return"], abs=0.5)


@pytest.mark.parametrize(
    ("text", "optimal_return"),
    [
        (COIN_BETWEEN_HOLES, 20 - 5 - 7),  # the coin replaces the reward of the sixth step
        (ICE_AND_HOLES, -6),
    ],
    ids=["coin", "ice"],
)
def test_both_learners_take_the_optimal_path_beside_holes(run_defaults, text, optimal_return):
    for agent in run_defaults(text, 10):
        assert {run["greedy_return"] for run in agent["runs"]} == {optimal_return}


def test_an_alpha_that_was_set_is_the_step_size():
    maze = tq.load_maze(SLIPPERY_COINS)
    default_agent = make_agent("sarsa", maze)
    assert default_agent["alpha_power"] > 0
    assert make_agent("sarsa,alpha=0.2", maze)["alpha_power"] == 0
    assert default_agent.changed({"alpha": 0.2}, maze)["alpha_power"] == 0
    user_agent = make_agent("sarsa,alpha_power=0.8", maze)
    assert user_agent.changed({"alpha": 0.2}, maze)["alpha_power"] == 0.8


@pytest.mark.parametrize(("spec", "is_tried"), [("sarsa", True), ("sarsa,alpha_power=0.8", False)])
def test_other_alphas_are_tried_as_fixes_unless_the_user_set_alpha_power(spec, is_tried):
    maze = tq.load_maze(SLIPPERY_COINS)
    attempt = Attempt(maze, make_agent(spec, maze), make_budget(maze))
    assert ({"alpha": 0.05} in single_remedies(attempt, None)) == is_tried


@pytest.mark.parametrize("spec", ["sarsa,q0=-50", "sarsa,epsilon_decay=0.99", "dyna-q"])
def test_epsilon_is_positive_where_optimism_cannot_replace_it(spec):
    maze = tq.load_maze(COIN_BETWEEN_HOLES)
    assert make_agent("sarsa", maze)["epsilon"] == 0
    assert make_agent(spec, maze)["epsilon"] == 0.1


def test_a_maze_with_timed_changes_keeps_exploring():
    maze = tq.load_maze(f"{COIN_BETWEEN_HOLES}[[changes]]\nstep = 900\nclose = [[3, 0]]\n")
    assert make_agent("sarsa", maze)["epsilon"] == 0.1


@pytest.mark.parametrize("name", ["coins", "exits", "jumps", "key-door"])
def test_bundled_mazes_with_tiles_keep_the_general_rules(name):
    agent = make_agent("sarsa", tq.load_maze(name))
    assert (agent["epsilon"], agent["alpha_power"]) == (0.1, 0)
