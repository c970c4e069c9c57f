import csv
import json
import signal
from xml.etree import ElementTree

import numpy as np
import pytest

import tui_qlearn as tq
from tests.support.commands import start, wait_until
from tui_qlearn.experiments import logs

ENDLESS = ("--steps", 10**14)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows(path):
    with path.open(newline="") as stream:
        return list(csv.DictReader(stream))


def test_the_cliff_gives_the_textbooks_figures(cli):
    q_learning, sarsa = cli("run", "cliff", "--seeds", 200, "--json").json["agents"]
    assert (q_learning["name"], sarsa["settings"]["alpha"]) == ("q-learning", 0.5)
    for agent, expected in ((q_learning, -49.9), (sarsa, -26.8)):
        assert [run["seed"] for run in agent["runs"]] == list(range(200))
        mean = np.mean([run["mean_return_last_100"] for run in agent["runs"]])
        assert mean == pytest.approx(expected, abs=1.6)
    assert {run["greedy_steps"] for run in q_learning["runs"]} == {13}
    assert {17, None} <= {run["greedy_steps"] for run in sarsa["runs"]}


def test_a_run_depends_on_its_own_seed_and_settings_alone(cli):
    among = cli("run", "cliff", "--seeds", 4, "--seed", 5, "--alpha", 0.2, "--json").json
    alone = cli(
        "run", "cliff", "--agent", "sarsa,alpha=0.2", "--alpha", 1, "--seed", 7, "--json"
    ).json
    assert among["agents"][1]["runs"][2] == alone["agents"][0]["runs"][0]


def test_the_first_budget_reached_stops_it(cli):
    def first(*budget):
        return cli("run", "cliff", *budget, "--json").json["agents"][0]["runs"][0]

    assert first("--episodes", 3, "--steps", 10**6)["episodes"] == 3
    assert first("--episodes", 10**6, "--steps", 20_000)["steps"] == 20_000
    assert first("--steps", 1)["mean_return_last_100"] is None


def test_a_trace_has_every_digit_and_quotes_its_spec(cli, tmp_path):
    spec = "sarsa,alpha=0.3"
    assert (
        cli("run", "four-by-three", "--agent", spec, "--steps", 9000, "--trace", "t.csv").code == 0
    )
    traced, steps = (
        rows(tmp_path / "t.csv"),
        tq.step(tq.train("four-by-three", spec, steps=0), 9000),
    )
    words = ["up", "down", "left", "right", ""]
    assert list(traced[0]) == ["agent", "seed", *steps.dtype.names[:-1]]
    assert {(row["agent"], row["seed"]) for row in traced} == {(spec, "0")}
    for name in steps.dtype.names[:-1]:
        if name.endswith("action"):
            assert [row[name] for row in traced] == [words[action] for action in steps[name]]
        else:
            assert [float(row[name]) for row in traced] == steps[name].tolist()


def test_a_step_that_updates_nothing_has_empty_cells(cli):
    out = cli("run", "cliff", "--agent", "n-step-sarsa,n=3", "--steps", 3, "--trace", "-").out
    assert [line.endswith(",,,") for line in out.splitlines()] == [False, True, True, False]


def test_files_are_the_same_on_any_number_of_threads(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "_MOST_BYTES_WAITING", 1000)
    for jobs in (1, 5):
        files = ("--trace", f"t{jobs}", "--csv", f"e{jobs}")
        result = cli(
            "run", "cliff", "--seeds", 4, "--episodes", 30, "--jobs", jobs, *files, "--json"
        ).json
    for kind in "te":
        assert (tmp_path / f"{kind}1").read_bytes() == (tmp_path / f"{kind}5").read_bytes()
    episodes = rows(tmp_path / "e5")[-30:]
    last = result["agents"][1]["runs"][3]
    assert [int(row["episode"]) for row in episodes] == list(range(1, 31))
    assert sum(int(row["steps"]) for row in episodes) == last["steps"]
    assert sum(row["outcome"] == "goal" for row in episodes) == last["goals"]
    assert np.mean([float(row["return"]) for row in episodes]) == last["mean_return_last_100"]


def test_a_saved_table_can_be_carried_on_in_place(cli):
    cli("run", "cliff", "--agent", "sarsa", "--episodes", 5, "--save-q", "q.npy")
    first = np.load("q.npy")
    assert (first == tq.train("cliff", "sarsa", episodes=5).q).all()
    cli("run", "cliff", "--agent", "sarsa,init=q.npy", "--episodes", 5, "--save-q", "q.npy")
    assert (np.load("q.npy") == tq.train("cliff", "sarsa", episodes=5, init=first).q).all()


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--save-q new.npy", "this run has 2"),
        ("--agent sarsa --seeds 3 --save-q new.npy", "this run has 3"),
        ("--csv new.csv --trace nowhere/t.csv", "cannot write nowhere/t.csv"),
        ("--csv .", "cannot write ."),
        ("--csv new/", "needs the name of a file"),
        ("--csv new.csv --trace ./new.csv", "also --trace's output"),
        ("--csv maze.txt", "the maze file"),
        ("--trace link", "the maze file"),
        ("--agent sarsa,teacher=q.npy --save-q q.npy", "the teacher file"),
        ("--agent sarsa,teacher=q.npy,init=q.npy --save-q q.npy", "the teacher file"),
        ("--agent sarsa,init=q.npy --csv q.npy", "the init file"),
        ("--csv - --json", "also --json's output"),
        ("--plot --json", "would both print"),
        ("--plot new.gif", "not 'new.gif'"),
        ("new.png", "unexpected argument"),
        ("--measure retrun", "Did you mean 'return'"),
        ("--seeds 0", "seeds must be"),
        ("--jobs 0", "jobs must be"),
        ("--smooth 0", "smooth must be"),
    ],
)
def test_refusals_come_before_learning_and_change_nothing(cli, tmp_path, words, complaint):
    (tmp_path / "maze.txt").write_text("S.G")
    (tmp_path / "link").symlink_to("maze.txt")
    np.save("q.npy", np.zeros((1, 3, 4)))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = cli("run", "maze.txt", *ENDLESS, *words.split())
    assert (result.code, result.out) == (1, "")
    assert complaint in result.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_figure_has_curves_and_policies_and_keeps_names_as_text(cli, tmp_path):
    assert cli("run", "--plot", "x.svg", "cliff", "--seeds", 2, "--set", r"name=$\oops$").code == 0
    svg = (tmp_path / "x.svg").read_text()
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    for text in (r"$\oops$", "RMS error against Q*", "seed 0: 13 steps"):
        assert text in svg


def test_the_table_diagnoses_only_what_fails(cli):
    healthy = cli("run", "cliff", "--agent", "q-learning")
    assert "13 steps" in healthy.out and "cut off" not in healthy.out
    assert "Learning" not in healthy.err
    assert "Q-learning: Episodes are cut off" in cli("run", "cliff", "--set", "max_steps=5").out


def test_a_narrow_terminal_cuts_no_number_short(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    out = cli("run", "cliff", "--steps", 123_456).out
    assert out.count("123,456") == 3 and "…" not in out


def test_plot_prints_a_chart_in_ascii_on_request(cli):
    out = cli("run", "cliff", "--seeds", 5, "--plot", "--smooth", 20, "--ascii").out
    assert out.isascii()
    for text in ("smoothed over 20", "-o- Q-learning", "-#- SARSA"):
        assert text in out


def test_json_has_the_curves_that_are_asked_for(cli):
    out = cli(
        "run",
        "gridworld",
        "--agent",
        "sarsa,epsilon=1,epsilon_decay=0.5",
        "--episodes",
        3,
        "--measure",
        "epsilon",
        "--json",
    ).out
    curve = json.loads(out)["agents"][0]["curves"]["epsilon"]
    assert (curve["episode"], curve["mean"], curve["low"]) == (
        [1, 2, 3],
        [0.5, 0.25, 0.125],
        [None] * 3,
    )


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_leaves_the_old_file_and_no_other(tmp_path, stop):
    old = tmp_path / "t.csv"
    old.write_text("old")
    with start("run", "cliff", *ENDLESS, "--trace", old) as process:
        try:
            wait_until(lambda: any(path.stat().st_size > 10**6 for path in tmp_path.iterdir()))
            process.send_signal(stop)
            out, err = process.communicate(timeout=20)
        finally:
            process.kill()
    assert (process.returncode, out, err.splitlines()[-1]) == (130, "", "Stopped.")
    assert list(tmp_path.iterdir()) == [old] and old.read_text() == "old"


@pytest.mark.parametrize("words", [(*ENDLESS, "--trace", "-"), ("--json",)])
def test_a_closed_pipe_is_quiet(words):
    tq.compare("cliff", seeds=1, measures=())
    with start("run", "cliff", *words) as process:
        process.stdout.close()
        try:
            process.wait(60)
        finally:
            process.kill()
        assert [
            line for line in process.stderr if not line.startswith(("Compiling", "Learning:"))
        ] == []


def test_an_interval_in_ascii_is_not_a_sum(cli):
    assert "-26.6+/-1.9" in cli("run", "cliff", "--seeds", 30, "--ascii").out


def test_a_long_label_still_gets_a_table_at_80_columns(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    out = cli("run", "cliff", "--seeds", 5, "--agent", "sarsa,epsilon_decay=0.99").out
    assert "───" in out and max(map(len, out.splitlines())) <= 80
