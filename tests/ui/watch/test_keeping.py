"""Nothing that the user made is lost by quitting, restarting or reloading."""

import os
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import msgspec
import pytest

from tests.support.app import driving, running
from tests.support.timelines import timeline_of
from tui_qlearn.errors import InputError
from tui_qlearn.timeline.autosave import Autosaver, file_context, recent_runs
from tui_qlearn.timeline.run_reading import read_run
from tui_qlearn.timeline.run_writing import write_run
from tui_qlearn.timeline.timeline import Timeline
from tui_qlearn.ui.app import QLearnApp
from tui_qlearn.ui.launch import Launch


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def typed(*commands):
    return [key for command in commands for key in (":", *command, "enter")]


@pytest.mark.parametrize("key", ["q", "r"])
async def test_a_file_asked_for_is_written_before_quitting_or_restarting(tmp_path, key):
    async with running() as app:
        await app.press(*typed("goto 5e6", "save kept.qrun"), key)
    assert read_run(tmp_path / "kept.qrun").branch.step == 5_000_000


async def test_a_failed_save_calls_off_the_quit_that_waited_for_it():
    async with running() as app:
        await app.press(*typed("goto 5e6", "save no/such/folder"), "q")
        assert "cannot write" in app.text
        assert app.app.return_code is None


async def test_a_restart_keeps_the_breakpoints_and_a_rewound_run_but_not_an_unused_one():
    async with running() as app:
        await app.press("n", *typed("goto 5000", "break explored"), "g", "R")
        await app.shows("seed 1  ● 1 break")
        await app.press("R")
        await app.shows("seed 2")
    runs = [read_run(path) for path in recent_runs()]
    assert [(run.setup.seed, run.branch.furthest) for run in runs] == [(2, 0), (0, 5000)]


async def test_resuming_leaves_no_copies_and_still_watches_a_file_with_an_odd_name(tmp_path):
    (path := tmp_path / os.fsdecode(b"caf\xe9 %41.txt")).write_text("S..G\n")
    async with running(path) as app:
        await app.command("break explored")
        await app.press("n")
    for step in (2, 3):
        async with driving(QLearnApp(Launch.resuming(recent_runs()[0], own=True))) as app:
            await app.press("n")
            assert f"step {step} " in app.lines[0]
        assert len(recent_runs()) == 1
    async with driving(QLearnApp(Launch.resuming(recent_runs()[0], own=True))) as app:
        path.write_text("S...G\n")
        await app.shows("Reloaded")
        assert "1 break" in app.lines[0]


async def test_a_chosen_update_that_no_longer_exists_does_no_harm():
    async with running(specs=["dyna-q", "monte-carlo"]) as app:
        await app.press(
            *"nnn,b", *typed("set planning=2"), "n", "f", "g", "n", "tab", "up", ".", "w"
        )
        assert "no update has flipped" in app.text


async def test_a_table_can_be_set_whole_and_a_range_is_not_a_file_name(tmp_path):
    async with running() as app:
        await app.command("set rewards={step=-2, goal=3} alpha=1")
        await app.press("t", "up", "t")
        assert "reward −2" in app.text
        await app.command("export trace 1-5")
        assert "FILE.csv" in app.text
    assert not list(tmp_path.iterdir())


async def test_a_restart_and_a_comparison_use_and_name_the_settings_in_force():
    async with running(episodes=20, size=(100, 30)) as app:
        await app.press(*typed("goto 50", "set slip=0.2", "set 2 epsilon=0.3"), "r")
        await app.shows("Cliff walking, slip=0.2  step 0  paused")
        assert "ε 0.3" in app.lines[1]
        await app.press("m")
        await app.shows("SARSA epsilon=0.3")
        assert "slip=0.2" in app.lines[0]


@pytest.fixture
def launch_of(cli, monkeypatch):
    """What a command line would open the app with."""
    opened = []
    monkeypatch.setattr("tui_qlearn.cli.play.require_terminal", lambda: None)
    monkeypatch.setattr("tui_qlearn.ui.app.QLearnApp.run_to_exit", lambda app: 0)
    start = QLearnApp.__init__
    monkeypatch.setattr(
        QLearnApp, "__init__", lambda app, launch: opened.append(launch) or start(app, launch)
    )

    def launch(*words):
        finished = cli(*words)
        assert not finished.code, finished.err
        return opened.pop()

    return launch


def keep(launch):
    Autosaver(launch.run).save(launch.run)


def test_resume_goes_by_the_file_and_not_by_its_name(tmp_path, launch_of, cli):
    for seed, folder in enumerate("abc"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "cliff.txt").write_text("S..G\n")
        if folder != "c":
            keep(launch_of(f"{folder}/cliff.txt", "--seed", seed, "--set", "slip=0.1"))
    keep(launch_of("cliff", "--seed", 7))
    (tmp_path / "link").symlink_to("a/cliff.txt")
    for maze, seed in {"a/cliff.txt": 0, "link": 0, "b/cliff.txt": 1, "cliff": 7}.items():
        resumed = launch_of(maze, "--resume")
        assert (resumed.seed, resumed.loaded.notes) == (seed, ())
    assert "no run on c/cliff.txt" in cli("c/cliff.txt", "--resume").err


async def test_a_resumed_run_notices_a_changed_file_and_reloads_with_its_overrides(
    tmp_path, launch_of
):
    (path := tmp_path / "k.txt").write_text("S..G\n")
    keep(launch_of(path, "--set", "slip=0.25", "--paused"))
    path.write_text("S...G\n")
    async with driving(QLearnApp(launch_of(path, "--resume"))) as app:
        await app.shows("k.txt has changed since")
        path.write_text("S....G\n")
        await app.shows("Reloaded")
        maze = app.session.launch.loaded.maze
        assert (maze.cols, maze.slip) == (6, 0.25)
        await app.press("x", "right", "#", "ctrl+s")
        await app.until(lambda: "#" in path.read_text())
    assert "slip" not in path.read_text()


def test_a_change_in_the_reader_is_not_reported_as_a_change_in_the_file(
    tmp_path, launch_of, monkeypatch
):
    (path := tmp_path / "k.txt").write_text("SFFG\n")
    keep(launch_of(path))
    monkeypatch.setattr(
        "tui_qlearn.maze.formats.frozen_lake.with_rules", lambda maze, _: replace(maze, slip=0.5)
    )
    assert launch_of(path, "--resume").loaded.notes == ()
    path.write_text("SFFFG\n")
    for _ in range(2):  # the warning outlasts another autosave
        resumed = launch_of(path, "--resume")
        assert "k.txt has changed since" in resumed.loaded.notes[0]
        keep(resumed)


def test_a_new_comment_is_not_reported_as_a_change(tmp_path, launch_of):
    (path := tmp_path / "k.txt").write_text("S..G\n")
    keep(launch_of(path))
    path.write_text("S..G\n---\n# A comment\n")
    assert launch_of(path, "--resume").loaded.notes == ()


def write_format_1_autosave(maze_path, maze_text):
    """Write the header that release 0.1.0 stored for an unstarted run, which has no digest."""
    agent = {"spec": "sarsa", "learner": "sarsa", "label": "", "settings": {}, "tables": {}}
    header = {
        "format": "tui-qlearn run",
        "version": 1,
        "mazes": [maze_text],
        "agents": [agent],
        "seed": 0,
        "episodes": 500,
        "steps": None,
        "branches": [{"events": [], "step": 0, "furthest": 0}],
        "context": file_context(maze_path),
    } | {key: [] for key in ("tables", "events", "breakpoints", "checkpoints")}
    with ZipFile("old.qrun", "w") as archive:
        archive.writestr("run.json", msgspec.json.encode(header))
    return Path("old.qrun")


LAKE_AS_SAVED = 'S.H\n..G\n---\nname = "k"\n'
COST = "[rewards]\nstep = -0.04\n"


@pytest.mark.parametrize(
    ("file_bytes", "saved_text", "file_is_newer", "expected"),
    [
        # The rules of a FrozenLake map, and the default reward of a hole, are different now.
        (b"SFH\nFFG\n", LAKE_AS_SAVED, True, ""),
        (b"SFH\nFFG\n---\nslip = 0.1\n", LAKE_AS_SAVED + "slip = 0.1\n", True, ""),
        (f"S.H\n..G\n---\n{COST}".encode(), LAKE_AS_SAVED + COST, True, ""),
        (b"SFF\nFFG\n", LAKE_AS_SAVED, False, "has changed since"),
        (b"SFH\nFFG\n---\nmax_steps = 100\n", LAKE_AS_SAVED, False, "has changed since"),
        (b"S.H\n..G\n---\nrewards.hole = -3\n", LAKE_AS_SAVED, False, "has changed since"),
        # Release 0.1.0 kept this margin, and took this Windows-1252 name for Japanese.
        (b" S\n G\n", '.S\n.G\n---\nname = "k"\n', False, ""),
        (b'SG\n---\nname = "\xe9lan"\n', 'SG\n---\nname = "駘an"\n', False, ""),
        (b"S . .\n. . G\n", LAKE_AS_SAVED, True, "is newer than this run"),
        (b"S.H\n", LAKE_AS_SAVED, True, "is newer than this run"),
    ],
)
def test_a_run_without_a_digest_reports_only_what_is_certain(
    tmp_path, file_bytes, saved_text, file_is_newer, expected
):
    (path := tmp_path / "k.txt").write_bytes(file_bytes)
    run_path = write_format_1_autosave(path, saved_text)
    os.utime(run_path if file_is_newer else path, (0, 0))
    launch = Launch.resuming(run_path, own=True)
    assert [expected in note for note in launch.loaded.notes] == ([True] if expected else [])
    if not expected:
        keep(launch)
        assert Launch.resuming(recent_runs()[0], own=True).loaded.notes == ()


@pytest.mark.parametrize("command", ["save! k.txt", "export! table ./k.txt", "export curves k.txt"])
async def test_not_even_force_writes_over_the_maze(tmp_path, command):
    (path := tmp_path / "k.txt").write_text("S..G\n")
    async with running(path) as app:
        await app.command(command)
        assert "it is the maze file" in app.text
    assert path.read_text() == "S..G\n"


async def test_a_run_too_large_to_write_in_time_is_kept_as_what_replays_it(monkeypatch):
    def cut_short(run, path):
        if run.tracks:
            raise InputError("out of time")
        write_run(run, path)

    monkeypatch.setattr(Timeline, "seconds_to_write", 60)
    monkeypatch.setattr(Timeline, "seconds_to_replay", 600)
    monkeypatch.setattr("tui_qlearn.timeline.autosave.write_run", cut_short)
    async with running() as app:
        await app.press(*typed("set alpha=0.3", "goto 700", "set slip=0.2", "goto 3000"))
        tables = [track.learner.q for track in app.session.player.timeline.tracks]
    async with driving(QLearnApp(Launch.resuming(recent_runs()[0], own=True))) as app:
        await app.shows("step 3,000")
        for track, table in zip(app.session.player.timeline.tracks, tables, strict=True):
            assert (track.learner.q == table).all()


@pytest.mark.parametrize("last_bit", [0, 1])
async def test_stepping_back_says_if_the_replay_misses_the_stored_table(tmp_path, last_bit):
    timeline = timeline_of(specs=["sarsa"])
    timeline.goto(500)
    timeline.tracks[0].learner.table.view("u8")[36, 0] ^= last_bit
    write_run(timeline.to_save(), tmp_path / "run.qrun")
    async with driving(QLearnApp(Launch.resuming(tmp_path / "run.qrun", own=False))) as app:
        await app.press("b")
        assert "step 499" in app.lines[0]
        assert ("replay differs" in app.text) == last_bit
