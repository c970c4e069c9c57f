"""Output files hold what their names promise, and text suits the terminal that it goes to."""

import csv
import os
import re
import subprocess
import sys

import pytest

from tests.support.app import running
from tests.support.terminal import Terminal
from tui_qlearn.cli import progress_display

COMMAND = [sys.executable, "-m", "tui_qlearn"]


@pytest.fixture(autouse=True)
def temporary_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "command",
    [
        "run cliff --trace out.json",
        "run cliff --csv out.XLSX",
        "run cliff --agent sarsa --save-q out.txt",
        "solve cliff --save-q out.pkl",
        "sweep cliff --vary alpha=0.1,0.2 --csv out.npy",
        "generate -o out.png",
    ],
)
def test_command_rejects_extension_of_another_format(cli, tmp_path, command):
    result = cli(*command.split())
    assert result.code == 1 and f"files, not '{command.split()[-1]}'" in result.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["trace", "trace.log", "alpha-0.1"])
def test_name_that_promises_no_format_is_accepted(cli, tmp_path, name):
    assert cli("run", "cliff", "--steps", 2, "--trace", name).code == 0
    assert (tmp_path / name).read_text().startswith("agent,seed,step")


async def test_app_rejects_extension_of_another_format(tmp_path):
    async with running() as app:
        for command in ("export worksheet a.pdf", "export table a.xlsx", "save a.png"):
            await app.command(command)
            await app.shows(f"files, not '{command.split()[-1]}'")
    assert not list(tmp_path.iterdir())


def test_table_with_csv_extension_is_csv(cli, tmp_path):
    (tmp_path / "maze.txt").write_text("S.G\n")
    assert cli("solve", "maze.txt", "--save-q", "q.csv").code == 0
    assert list(csv.reader((tmp_path / "q.csv").read_text().splitlines())) == [
        ["row", "col", "up", "down", "left", "right"],
        ["0", "0", "-3.0", "-3.0", "-3.0", "-2.0"],
        ["0", "1", "-2.0", "-2.0", "-3.0", "-1.0"],
    ]


@pytest.mark.parametrize("agent", ["q-learning", "sarsa", "double-q", "expected-sarsa"])
async def test_worksheet_prints_no_answer_before_key(tmp_path, agent):
    (tmp_path / "maze.txt").write_text("S.G\n")
    # Random initial values make every answer a number that occurs nowhere else.
    async with running("maze.txt", [f"{agent},q0=random,gamma=0.9"]) as app:
        await app.command("export worksheet sheet.txt")
    questions, key = (tmp_path / "sheet.txt").read_text().split("\f")
    answers = re.findall(r"^ +[QAB]\(.* = (\S+)$", key, re.MULTILINE)
    assert len(answers) == 10
    assert not set(answers) & {word.rstrip(".,") for word in questions.split()}
    references = re.findall(r"\[(\d+)\]", questions.partition("\n1. ")[2])
    assert references and max(map(int, references)) < 10


def test_output_is_in_encoding_of_locale():
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LC_")}
    environment["LANG"] = "ja_JP.eucJP"
    rejected = subprocess.run([*COMMAND, "check", "迷路"], env=environment, capture_output=True)
    assert "迷路" in rejected.stderr.decode("euc_jp")
    solved = subprocess.run([*COMMAND, "solve", "cliff"], env=environment, capture_output=True)
    assert b"S^" in solved.stdout and solved.stdout.isascii()


def test_figure_ignores_users_matplotlib_configuration(cli, tmp_path):
    arguments = ["run", "cliff", "--episodes", "20", "--measure", "return", "--plot"]
    assert cli(*arguments, "expected.png").code == 0
    (tmp_path / "matplotlibrc").write_text(
        "text.usetex: True\naxes.formatter.use_mathtext: True\nfont.family: No Such Font\n"
        "savefig.bbox: tight\nfigure.facecolor: black\nno.such.key: 1\n"
    )
    environment = os.environ | {"MPLBACKEND": "no_such_backend"}
    result = subprocess.run(
        [*COMMAND, *arguments, "actual.png"], env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0
    assert all(re.match(r"[A-Z][a-z ]+: \d", line) for line in result.stderr.splitlines())
    assert (tmp_path / "actual.png").read_bytes() == (tmp_path / "expected.png").read_bytes()


def test_animation_reports_progress(cli, monkeypatch):
    monkeypatch.setattr(progress_display, "FIRST_LINE_DELAY_SECONDS", 0)
    assert "Animating: " in cli("run", "cliff", "--episodes", 2, "--animate", "a.gif").err


def test_marking_shows_fraction_done_in_terminal(tmp_path):
    (tmp_path / "quick.py").write_text("")
    (tmp_path / "endless.py").write_text("import os\nwhile not os.path.exists('stop'):\n    pass\n")
    with Terminal([*COMMAND, "debug", "quick.py", "endless.py", "--timeout", "60"]) as terminal:
        terminal.wait_until(lambda: re.search(r"Marking .* 50%", terminal.text))
        (tmp_path / "stop").touch()
        assert terminal.wait_for_exit() == 0
        assert "2 scripts" in terminal.text and "Marking" not in terminal.text


def test_long_run_shows_time_remaining_in_terminal():
    with Terminal([*COMMAND, "run", "cliff", "--steps", "1e13"]) as terminal:
        terminal.wait_until(lambda: re.search(r"0%, about \d+ (h|days) left", terminal.text), 90)
