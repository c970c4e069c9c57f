"""The sentences and stars of `run` agree with its numbers."""

import re

import numpy as np
import pytest

import tui_qlearn as tq

TWO_GOALS = (
    "A.S...B\n---\n[rewards]\nstep = 0\n"
    "[tiles.A]\nreward = 1\ngoal = true\n[tiles.B]\nreward = 10\ngoal = true\n"
)


def get_report(cli, *arguments, agents=()):
    agent_flags = (*("--agent", agent) for agent in agents)
    result = cli("run", *arguments, *agent_flags, "--trial-seconds", 0)
    assert result.code == 0, result.err
    return " ".join(result.out.split())


def test_planner_does_not_change_comparison_of_learners(cli):
    agents = ["q-learning", "sarsa", "value-iteration"]
    reports = (get_report(cli, "cliff", "--seeds", 30, agents=agents[:count]) for count in (2, 3))
    without_planner, with_planner = (re.search(r"In mean return.*?\(\*\)", r)[0] for r in reports)
    assert with_planner == without_planner
    assert "SARSA leads Q-learning" in with_planner


@pytest.mark.parametrize("statistic", ["return", "final-return", "goals", "success", "falls"])
def test_planner_has_no_training_statistic(statistic):
    (result,) = tq.compare("cliff", ["value-iteration"], seeds=2, measures=()).results
    assert np.isnan(result.values(statistic)).all()


@pytest.mark.parametrize("first_seed", range(0, 40, 4))
def test_verdict_among_three_learners_agrees_with_quoted_interval(cli, first_seed):
    agents = ["expected-sarsa", "expected-sarsa,epsilon=0.12", "sarsa"]
    report = get_report(cli, "cliff", "--seeds", 4, "--seed", first_seed, agents=agents)
    lead, margin, verdict = re.search(r" by ([\d.]+) ± ([\d.]+): ([a-z ]+)", report).groups()
    assert (float(lead) > float(margin)) == (verdict.strip() == "a clear win")


def test_equal_agents_tie(cli):
    report = get_report(cli, "cliff", "--seeds", 3, agents=["sarsa", "sarsa"])
    assert "ties with SARSA: no clear winner" in report


def test_shorter_route_to_smaller_reward_does_not_win(cli, tmp_path):
    (maze := tmp_path / "maze.txt").write_text(TWO_GOALS)
    agents = ["value-iteration,gamma=0.1", "value-iteration,gamma=0.99"]
    comparison = tq.compare(maze, agents, seeds=3, measures=())
    assert [result.routes for result in comparison.results] == [[(2, 3)], [(4, 3)]]
    assert comparison.winner("route") is None
    assert comparison.winner("greedy-return") is comparison.results[1]
    assert "shortest" not in get_report(cli, maze, agents=agents)


def test_policy_that_succeeds_by_slipping_is_not_said_to_never_arrive(cli):
    report = get_report(cli, "frozen-lake", "--plot", agents=["value-iteration"])
    assert "never arrives" not in report and "success rate 0.824" in report  # 14 / 17


def test_plotted_policy_marks_tied_actions(cli):
    report = get_report(cli, "cliff", "--steps", 1, "--plot", agents=["q-learning"])
    assert "S┼" in report


def test_tiny_negative_values_are_not_written_as_negative_zero(cli, tmp_path):
    (maze := tmp_path / "maze.txt").write_text("S.G\n---\n[rewards]\nstep = -10\ngoal = -0.001\n")
    assert cli("solve", maze).out.split()[-3:] == ["-10.00", "0.00", "G"]


@pytest.mark.parametrize(
    ("maze", "agent", "expected_cause"),
    [
        ("frozen-lake", "dyna-q", "the transitions here are stochastic"),
        ("frozen-lake", "prioritized-sweeping", "its model is deterministic"),
        ("maximization-bias", "dyna-q", "the rewards here are stochastic"),
        ("jumps", "monte-carlo", "no terminal state can be reached"),
    ],
)
def test_unsuitable_algorithm_is_named_in_diagnosis(cli, maze, agent, expected_cause):
    arguments = "run", maze, "--agent", agent, "--steps", 1, "--seeds", 5, "--trial-seconds", 0
    runs = cli(*arguments, "--json").json["agents"][0]["runs"]
    assert all(expected_cause in run["diagnosis"] for run in runs if run["diagnosis"])
    assert expected_cause in " ".join(cli(*arguments).out.split())


@pytest.mark.parametrize(("maze", "agent"), [("dyna", "dyna-q"), ("frozen-lake", "monte-carlo")])
def test_suitable_algorithm_is_not_called_unsuitable(cli, maze, agent):
    assert "does not suit" not in get_report(cli, maze, "--steps", 1, agents=[agent])


def test_monte_carlo_with_only_truncated_episodes_is_called_unsuitable(cli):
    arguments = "labyrinth", "--set", "max_steps=150", "--episodes", 100, "--epsilon", 1
    report = get_report(cli, *arguments, agents=["monte-carlo"])
    assert "the last 100 were all truncated at 150 steps" in report


def test_sweep_says_why_lengths_are_not_ranked(cli, tmp_path):
    (maze := tmp_path / "maze.txt").write_text(TWO_GOALS)
    arguments = "--vary", "alpha=0.01,0.9", "--measure", "steps", "--episodes", 20
    report = cli("sweep", maze, *arguments).out
    assert "Rewards differ between routes" in report and "no value is clearly" not in report
