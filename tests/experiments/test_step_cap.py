"""The default budget has a step cap, and a budget that the user or the maze sets has none."""

import json
import math
from dataclasses import replace
from zipfile import ZipFile

import pytest

import tui_qlearn as tq
from tests.support.app import running
from tests.support.timelines import setup_of
from tui_qlearn.experiments.remedies import Attempt, larger_budgets
from tui_qlearn.learning import agent as agent_module
from tui_qlearn.learning.agent import Budget, make_agent, make_budget
from tui_qlearn.maze.generating import generate_maze
from tui_qlearn.maze.model import Maze
from tui_qlearn.timeline.run_reading import read_run
from tui_qlearn.timeline.run_writing import HEADER, write_run
from tui_qlearn.timeline.saved import SavedRun

CORRIDOR_TEXT = "S" + "." * 9 + "G\n"
CORRIDOR = Maze((CORRIDOR_TEXT.strip(),))
"""Its default of 500 episodes takes at least 5,000 steps."""


@pytest.fixture
def low_caps(monkeypatch):
    """Q-learning gets 3,000 steps, and Dyna-Q, at 3 + 10 updates a step, 6,500 / 13 = 500."""
    monkeypatch.setattr(agent_module, "DEFAULT_STEP_CAP", 3_000)
    monkeypatch.setattr(agent_module, "DEFAULT_UPDATE_CAP", 6_500)


@pytest.fixture
def corridor_path(tmp_path):
    (path := tmp_path / "corridor.txt").write_text(CORRIDOR_TEXT)
    return path


@pytest.mark.usefixtures("low_caps")
def test_each_agent_stops_at_its_own_cap_and_curves_stay_per_episode(cli, corridor_path):
    agent_flags = "--agent", "q-learning", "--agent", "dyna-q"
    report = cli("run", corridor_path, *agent_flags, "--measure", "return", "--json").json
    assert report["budget"] == {"episodes": 500, "steps": None}
    assert all(agent["runs"][0]["capped"] for agent in report["agents"])
    assert [agent["runs"][0]["steps"] for agent in report["agents"]] == [3_000, 500]
    assert report["agents"][0]["curves"]["return"]["episode"] == list(range(1, 501))
    with pytest.warns(UserWarning, match="cap of 500 steps .* episodes=500 lifts"):
        assert tq.train(CORRIDOR, "dyna-q").steps == 500
    with pytest.warns(UserWarning, match="cap of 500 steps"):
        tq.compare(CORRIDOR, "dyna-q", seeds=1, measures=())
    with pytest.warns(UserWarning, match="step cap"):
        tq.sweep(CORRIDOR, {"alpha": 0.5}, "dyna-q", seeds=1)
    sweep_report = cli("sweep", corridor_path, "--vary", "alpha=0.5", "--seeds", 2).out
    assert "The default step cap ended 4 runs early" in sweep_report


@pytest.mark.usefixtures("low_caps")
def test_report_says_when_cap_ended_run(cli, corridor_path):
    arguments = "run", corridor_path, "--agent", "dyna-q", "--trial-seconds", 0
    assert "Dyna-Q: The default cap of 500 steps ended the run" in cli(*arguments).out
    assert "cap" not in cli(*arguments, "--episodes", 500).out


@pytest.mark.usefixtures("low_caps")
async def test_app_stops_each_panel_at_its_own_cap_and_says_so(corridor_path):
    async with running(corridor_path, ["q-learning", "dyna-q"], speed=math.inf) as app:
        await app.press("space")
        await app.shows("Dyna-Q: The default cap of 500 steps ended the run")
        assert "step 3,000 " in app.lines[0] and "as it was at step 500 " in app.text


async def test_app_shows_time_remaining_while_playing():
    async with running(steps=36_000, speed=5) as app:
        await app.press("space")
        await app.shows("5 steps/s  ~2 h left")


@pytest.mark.usefixtures("low_caps")
@pytest.mark.filterwarnings("ignore:the default cap")
def test_the_cap_stops_a_planner():
    # Evaluating a random policy takes more than 300 sweeps of the 10 states.
    assert tq.train(CORRIDOR, "policy-evaluation").steps == 3_000


@pytest.mark.usefixtures("low_caps")
def test_explicit_limits_are_not_capped():
    assert tq.train(CORRIDOR, "dyna-q", episodes=500).episodes == 500
    assert tq.train(CORRIDOR, "dyna-q", steps=9_000).steps == 9_000
    assert tq.train(replace(CORRIDOR, learning={"episodes": 500}), "dyna-q").episodes == 500


@pytest.mark.usefixtures("low_caps")
@pytest.mark.filterwarnings("ignore:the default cap")
def test_a_capped_run_is_detected_and_its_message_names_the_flag():
    learner = tq.train(CORRIDOR, "dyna-q")
    budget = make_budget(CORRIDOR).resolve_for_agent(learner.agent, CORRIDOR)
    assert budget.is_ended_by_step_cap(learner.episodes, learner.steps)
    assert not budget.is_ended_by_step_cap(500, learner.steps)
    assert not budget.is_ended_by_step_cap(learner.episodes, 499)
    assert not Budget(500, 500).is_ended_by_step_cap(learner.episodes, learner.steps)
    assert str(budget) == "500 episodes"
    assert budget.describe_step_cap() == (
        "The default cap of 500 steps ended the run before episode 500; "
        "--episodes 500 lifts the cap."
    )


@pytest.mark.parametrize(
    ("spec", "expected_cap"),
    [
        ("sarsa", 1_000_000_000),
        ("value-iteration", 1_000_000_000),
        ("monte-carlo", 670_000_000),  # 2e9 / 3
        ("sarsa-lambda", 43_000_000),  # 2e9 / (3 + 131 // 3), since 0.9 ** 131 is 1e-6
        ("dyna-q,planning=997", 2_000_000),  # 2e9 / (3 + 997)
        ("prioritized-sweeping", 19_000_000),  # 2e9 / (3 + 10 * 10)
    ],
)
def test_expensive_steps_lower_the_cap(spec, expected_cap):
    maze = generate_maze("loops", 15, 15, seed=0)
    budget = make_budget(maze).resolve_for_agent(make_agent(spec, maze), maze)
    assert budget.steps == expected_cap


@pytest.mark.parametrize(("name", "final_epsilon"), [("q-learning", 1e-4), ("monte-carlo", 0.03)])
@pytest.mark.filterwarnings("ignore:the default cap")
def test_epsilon_finishes_its_decay_within_the_cap(monkeypatch, name, final_epsilon):
    monkeypatch.setattr(agent_module, "DEFAULT_STEP_CAP", 50_000)
    maze = Maze(("S" + "." * 9, *["." * 10] * 8, "." * 9 + "G"), slip=0.1)
    learner = tq.train(maze, name)
    assert learner.steps == 50_000
    assert learner.epsilon < 1.5 * final_epsilon


def test_a_suggested_fix_keeps_the_default_budget_or_names_an_uncapped_one():
    attempt = Attempt(CORRIDOR, make_agent("sarsa", CORRIDOR), make_budget(CORRIDOR))
    slippery = attempt.changed({"slip": 0.1})
    assert slippery.budget == make_budget(slippery.maze)
    assert slippery.flags() == ["--set", "slip=0.1"]
    longer = attempt.changed(larger_budgets(attempt)[0])
    assert longer.budget == Budget(episodes=2_000)
    assert longer.flags() == ["--episodes", "2000"]


@pytest.mark.parametrize("budget", [make_budget(CORRIDOR), Budget(500), Budget(500, 10**9)])
def test_a_saved_run_keeps_its_kind_of_budget(tmp_path, budget):
    write_run(SavedRun(replace(setup_of(CORRIDOR_TEXT), budget=budget)), tmp_path / "run.qrun")
    assert read_run(tmp_path / "run.qrun").setup.budget == budget


@pytest.mark.parametrize(("episodes", "expected"), [(500, make_budget(CORRIDOR)), (70, Budget(70))])
def test_a_run_saved_without_a_cap_has_the_default_budget_if_equal(tmp_path, episodes, expected):
    new_path, old_path = tmp_path / "new.qrun", tmp_path / "old.qrun"
    write_run(SavedRun(replace(setup_of(CORRIDOR_TEXT), budget=Budget(episodes))), new_path)
    with ZipFile(new_path) as new_archive, ZipFile(old_path, "w") as old_archive:
        header = json.loads(new_archive.read(HEADER))
        del header["is_default_budget"]
        old_archive.writestr(HEADER, json.dumps(header))
    assert read_run(old_path).setup.budget == expected
