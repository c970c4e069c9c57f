import re

import numpy as np
import pytest

import tui_qlearn as tq
from tui_qlearn.experiments.lessons.facts import read_fact
from tui_qlearn.experiments.lessons.prepare import prepare_lesson
from tui_qlearn.experiments.lessons.reading import bundled_lessons, read_lesson
from tui_qlearn.experiments.lessons.running import run_lesson
from tui_qlearn.experiments.setups import set_up
from tui_qlearn.timeline.events import Setup
from tui_qlearn.timeline.timeline import Timeline

CORRIDOR = """
title = "[red]Corridor"
maze = "corridor.txt"
seeds = 5
agents = [{ label = "a", spec = "sarsa" }, { label = "b", spec = "sarsa,policy=random" }]
"""
STAGE = CORRIDOR + '[[stages]]\ntext = "Look."\n'
QUESTION = '[[findings]]\nquestion = "So?"\nagent = "a"\nmeasure = "steps"\n'


def outcome_of(name):
    lesson, _, setup = prepare_lesson(*read_lesson(name))
    return run_lesson(lesson, setup)


@pytest.fixture
def own(cli, tmp_path):
    def report(text):
        (tmp_path / "corridor.txt").write_text("S...G")
        (tmp_path / "own.toml").write_text(text)
        return cli("lesson", tmp_path / "own.toml", "--report")

    return report


def test_the_list_is_a_course(cli):
    names = [line.split()[0] for line in cli("lesson").out.splitlines()[:-2]]
    assert names[:3] == ["bellman", "policy-iteration", "value-iteration"]
    assert {"cliff", "off-policy-similar", "maximization-bias"} <= set(names)


@pytest.mark.parametrize("name", bundled_lessons())
def test_each_question_is_answered_as_its_lesson_explains_it(cli, name):
    result = cli("lesson", name, "--report")
    assert result.code == 0 and "└" in result.out
    expected = ["No" if one.otherwise else "Yes" for one in read_lesson(name)[0].findings]
    said = re.findall(r"^  (Yes|No|Sometimes|Seldom|Unclear)", result.out, re.MULTILINE)
    assert [word if word in ("Yes", "Unclear") else "No" for word in said] == expected


def test_a_budget_in_steps_is_charted_by_episode(cli):
    outcome = outcome_of("off-policy-reversed")
    alone, taught = outcome.charted.curves("steps")
    assert taught.x.tolist() == list(range(1, 101))
    assert set(taught.mean) == {1000} and set(alone.runs) == {30}
    assert alone.mean[-20:].mean() == pytest.approx(21.5, abs=1)
    assert [one.mean[-1] > 0 for one in outcome.charted.curves("arrival")] == [True, False]
    assert cli("lesson", "off-policy-reversed", "--report").out.count("episode (mean of 30") == 2


def test_files_in_the_working_folder_do_not_change_a_lesson(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cliff").write_text("S.G")
    assert "(shortest 13)" in cli("lesson", "cliff", "--report", "--seeds", 2).out


def test_on_maze3_the_two_measures_disagree():
    alone, taught, from_zeros = outcome_of("off-policy-similar").comparison.results
    assert alone.estimate("goals").mean == pytest.approx(4852, abs=80)
    assert taught.estimate("goals").mean == pytest.approx(5253, abs=40)
    assert [one.estimate("arrival").mean for one in (alone, taught, from_zeros)] == [1, 0, 1]
    assert np.median(alone.values("settled")) == pytest.approx(9000, abs=2000)


@pytest.mark.parametrize(
    ("relation", "verdict", "reason"),
    [
        ('below = "b"', "Yes", "Since."),
        ('above = "b"', "No", "Alas."),
        ('above = "exact"', "Yes", "Since."),
        ('equals = "exact"', "No", "Alas."),
        ("equals = 4\nwithin = 1", "Yes", "Since."),
    ],
)
def test_a_teachers_question_is_tested_not_repeated(own, relation, verdict, reason):
    out = own(f'{CORRIDOR}{QUESTION}because = "Since."\notherwise = "Alas."\n{relation}').out
    assert out.startswith("[red]Corridor")
    assert f"So?\n  {verdict}. {reason}" in out


def test_how_often_is_said_by_the_share_of_runs(cli):
    said = cli("lesson", "traces", "--report").out
    assert re.search(r"Seldom\.[^?]*in 2 of 30 runs", said)


def test_sarsa_learns_no_route_from_the_random_moves_that_teach_q_learning():
    q_learning, sarsa, _ = outcome_of("off-policy-random").comparison.results
    assert (q_learning.values("goals") == sarsa.values("goals")).all()
    assert (q_learning.values("arrival").sum(), sarsa.values("arrival").sum()) == (30, 0)


def test_a_difference_within_the_noise_is_unclear(own):
    mean = tq.compare("S...G\n", "sarsa", seeds=5).results[0].estimate("steps").mean
    assert "Unclear" in own(f"{CORRIDOR}{QUESTION}above = {mean - 1e-6}").out


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "title is missing"),
        ("title = ", "line 1"),
        (CORRIDOR + "sumary = ''", "Did you mean 'summary'"),
        (CORRIDOR + "seed = 'x'", "in seed: expected `int`"),
        (CORRIDOR + "view = 'arows'", "Did you mean 'arrows'"),
        (CORRIDOR + "charts = [{ mesure = 'x' }]", "in charts number 1: unknown key 'mesure'"),
        (CORRIDOR + "charts = [{ measure = 'speed' }]", "unknown measure 'speed'"),
        (CORRIDOR + "learning = { alpha = 7 }", "alpha must be"),
        (CORRIDOR + "tables.t = { maze = 'cliff', agnt = '' }", "Did you mean 'agent'"),
        (CORRIDOR + "sweep = { vary = ['x=1'] }", "in sweep: unknown setting"),
        (CORRIDOR + QUESTION, "exactly one of above"),
        (CORRIDOR + QUESTION + "above = 'c'", "in findings number 1: unknown agent 'c'"),
        (CORRIDOR + QUESTION + "view = 'values'", "out of place"),
        (STAGE + "untl = 'x'", "in stages number 1: unknown key 'untl'"),
        (STAGE + "until = 'rewrd < 0'", "reward"),
        (STAGE + "cell = [3, 3]", "off the grid"),
        (STAGE + "panel = 'c'", "unknown agent 'c'"),
        (STAGE + "set = ['alpha=7']", "alpha must be"),
        (STAGE + "ask = 'Why?'", "ask and answer go together"),
        (STAGE + "ask = 'Why?'\nanswer = 1", "a stage after it"),
        (STAGE + "checks = ['{route}']", "a check compares two things"),
        (STAGE.replace("Look.", "{rout}"), "in stages number 1: in {rout}"),
        (STAGE.replace("Look.", "{3:route}"), "no panel 3"),
        (CORRIDOR.replace('"b"', '"a"'), "a label of its own"),
        (CORRIDOR.replace('label = "b"', 'teacher = "t"'), "no [tables.t]"),
        (CORRIDOR.replace("corridor.txt", "gone.txt"), "gone.txt"),
    ],
)
def test_a_faulty_lesson_is_refused_by_name(own, text, complaint):
    result = own(text)
    assert result.code == 1
    assert "own.toml" in result.err and complaint in result.err


def test_a_misspelt_lesson_gets_the_nearest(cli):
    assert "Did you mean 'cliff'" in cli("lesson", "clif").err


def test_with_no_terminal_it_points_to_the_report(cli):
    assert "lesson cliff --report" in cli("lesson", "cliff").err


def test_the_app_is_opened_with_a_trained_teacher(cli, monkeypatch):
    launches = []
    monkeypatch.setattr("tui_qlearn.cli.lesson.open_app", lambda one: launches.append(one) or 3)
    monkeypatch.setattr("tui_qlearn.cli.lesson.require_terminal", lambda: None)
    assert cli("lesson", "off-policy-reversed", "--seed", 4).code == 3
    (launch,) = launches
    assert (launch.seed, launch.budget.steps, launch.agents[0]["teacher"]) == (4, 100_000, None)
    assert (launch.agents[1]["teacher"].values == tq.train("maze1").q).all()


def test_the_shortest_path_is_that_of_the_starts_own_layer():
    maze = tq.load_maze("gym:Taxi-v4")
    timeline = Timeline(Setup(maze, *set_up(maze, ["q-learning"], {})))
    # The taxi starts at R with its passenger: a pickup, eight moves round the wall to G, a dropoff.
    assert read_fact("shortest", timeline, 0) == 10
