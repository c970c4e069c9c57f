import csv
import io

import numpy as np
import pytest

from tui_qlearn.cli.progress_display import ProgressDisplay

LEARNERS = ("--agent", "sarsa", "--agent", "q-learning", "--agent", "expected-sarsa")


def test_step_sizes_on_the_cliff(cli):
    words = ("sweep", "cliff", "--vary", "alpha=0.1,0.5,0.9", "--episodes", 100, "--seeds", 100)
    results = cli(*words, *LEARNERS, "--json", "--jobs", 3).json["results"]
    expected = [-140, -150, -134, -71, -81, -56, -69, -73, -46]
    assert [result["mean"] for result in results] == pytest.approx(expected, abs=3)
    assert cli(*words, *LEARNERS, "--json", "--jobs", 1).json["results"] == results
    first = results[0]
    margin = 1.984 * np.std(first["by_seed"], ddof=1) / 10
    assert first["high"] - first["mean"] == pytest.approx(margin, rel=1e-3)


def test_each_cell_of_two_settings_is_the_run_with_them(cli):
    common = ("cliff", "--agent", "sarsa,alpha=0.2", "--episodes", 50, "--seeds", 3, "--seed", 9)
    varied = ("--vary", "epsilon=0,0.3", "--vary", "rewards.cliff=-5,-50")
    out = cli("sweep", *common, *varied, "--measure", "final-return", "--csv", "-").out
    rows = list(csv.DictReader(io.StringIO(out)))
    assert len(rows) == 4
    for row in rows:
        chosen = ("--epsilon", row["epsilon"], "--set", f"rewards.cliff={row['rewards.cliff']}")
        runs = cli("run", *common, *chosen, "--json").json["agents"][0]["runs"]
        assert float(row["mean"]) == pytest.approx(
            np.mean([run["mean_return_last_100"] for run in runs])
        )


def test_people_get_a_table_and_a_chart_or_a_heat_map(cli, tmp_path):
    words = ("sweep", "cliff", "--seeds", 3, "--vary", "alpha=0.1,0.5")
    assert "─●─ Q-learning" in cli(*words).out
    out = cli(*words, "--vary", "slip=0,0.1", "--plot", tmp_path / "x.png").out
    assert out.count("slip=0.1") == 2 and out.count("±") == 8
    assert (tmp_path / "x.png").read_bytes().startswith(b"\x89PNG")


def test_runs_with_no_value_are_counted(cli):
    out = cli(
        "sweep", "cliff", "--agent", "sarsa", "--vary", "episodes=1,500", "--measure", "route"
    ).out
    assert "none" in out and " of 30)" in out


def test_ctrl_c_keeps_what_is_finished(cli, tmp_path, monkeypatch):
    def interrupt(_, share):
        if share >= 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr(ProgressDisplay, "report_fraction", interrupt)
    words = ("--agent", "sarsa", "--vary", f"steps=100,{10**14}", "--seeds", 2, "--jobs", 1)
    result = cli("sweep", "cliff", *words, "--measure", "goals", "--csv", tmp_path / "s.csv")
    assert result.code == 130
    assert "unfinished" in result.out and "Kept the 1 of 2" in result.err
    assert (tmp_path / "s.csv").read_text().splitlines()[1:] == ["sarsa,100,goals,0.0,0.0,0.0,2,2"]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("", "one or two"),
        ("--vary alpha=1 --vary gamma=1 --vary slip=0", "one or two"),
        ("--vary alpha=1 --vary alpha=0.5", "one or two"),
        ("--vary alpah=1", "Did you mean 'alpha'"),
        ("--vary alpha=0.5,2", "alpha must be"),
        ("--vary slip=0,nan", "slip must be"),
        ("--vary alpha=", "list each value"),
        ("--vary lambda=0,1", "would change nothing"),
        ("--vary alpha=0.1,1 --agent sarsa,alpha_power=1", "would change nothing"),
        ("--vary alpha=0.1,1 --agent sarsa,alpha=0.3", "both set and varied"),
        ("--vary alpha=0.1,1 --alpha 0.3", "both set and varied"),
        ("--vary alpha=1 --measure speed", "unknown measure"),
        ("--vary q0=1,2,3,4,5,6 --seeds 1000000", "past the limit"),
        ("--vary alpha=1 --csv /", "needs the name of a file"),
    ],
)
def test_refusals_come_before_learning(cli, words, complaint):
    result = cli("sweep", "cliff", "--steps", 10**14, *words.split())
    assert result.code == 1 and complaint in result.err


@pytest.mark.parametrize(
    ("varied", "values"),
    [
        ("alpha=0.1:1:0.1", [tenths / 10 for tenths in range(1, 11)]),
        ("epsilon=0.9,0:0.3:0.1", [0.9, 0, 0.1, 0.2, 0.3]),
        ("rewards.step=-1:-2:-0.4", [-1, -1.4, -1.8]),
        ("max_steps=1e1:12", [10, 11, 12]),
    ],
)
def test_a_range_is_worked_out_in_decimal(cli, varied, values):
    found = cli("sweep", "cliff", "--vary", varied, "--steps", 5, "--seeds", 1, "--json").json
    assert found["vary"] == {varied.partition("=")[0]: values}


@pytest.mark.parametrize(
    ("values", "says"),
    [
        ("0.1:0.9", "needs a step"),
        ("0.1:1:0", "do not lead"),
        ("1:0.1:0.1", "do not lead"),
        ("0.1:0.1:1", "FIRST:LAST:STEP"),
        ("0.1:1:10", "do not lead"),
        ("0:1:1e-99", "past the limit"),
        ("0.5,0.1:1:0.1", "once"),
    ],
)
def test_a_range_that_cannot_be_meant_is_refused(cli, values, says):
    result = cli("sweep", "cliff", "--vary", f"alpha={values}")
    assert result.code and says in " ".join(result.err.split())


def test_several_mazes_give_what_each_gives_alone(cli, tmp_path):
    (own := tmp_path / "own.txt").write_text("S..\n.#G\n")
    common = ("--vary", "epsilon=0.01,0.9", "--agent", "sarsa", "--episodes", 40, "--seeds", 8)
    both = cli("sweep", "--vary", f"maze=cliff,{own}", *common, "--json").json["results"]
    alone = [cli("sweep", maze, *common, "--json").json["results"] for maze in ("cliff", own)]
    assert [one.pop("maze") for one in both] == ["cliff", "cliff", str(own), str(own)]
    assert both == [*alone[0], *alone[1]]
    report = cli("sweep", "cliff", "--vary", "maze=windy", *common).out
    assert "2 mazes" in report and "on that maze" in " ".join(report.split())
