"""From the learners to the editor and back, and the questions before a save."""

from contextlib import closing
from dataclasses import replace

import pytest

from tests.support.app import driving, launch_of, running
from tui_qlearn.errors import InputError
from tui_qlearn.maze.editing.document import Document
from tui_qlearn.maze.loading import load_maze
from tui_qlearn.timeline.autosave import recent_runs
from tui_qlearn.ui.app import QLearnApp
from tui_qlearn.ui.watch import reloading


def running_maze(app):
    return app.session.launch.loaded.maze


async def test_x_goes_to_the_learners_and_back_with_nothing_lost(editing, file):
    async with editing(file) as app:
        await app.press("l", "#", "x")
        await app.shows("SARSA")
        assert running_maze(app).grid[0] == "S#..."
        player = app.session.player
        await app.press("x")
        await app.until(lambda: not player.running)
        assert "at 0,2" in app.lines[0]
        await app.press("x")
        assert app.session.player is player and player.running
        await app.press("x", "u", "x")
        assert running_maze(app).grid[0] == "S...."


async def test_another_maze_gets_its_own_draft(file):
    async with running(file) as app:
        await app.press("x", "l", "#", "X")
        app.session.open(launch_of("cliff"))
        await app.press("x")
        assert "cliff.txt" in app.lines[0]
        await app.press("X")
        app.session.open(launch_of(file))
        await app.press("x", "w")
    assert file.read_text().startswith("S#...")


async def test_an_earlier_save_does_not_reload_over_the_running_draft(file, monkeypatch):
    monkeypatch.setattr(reloading, "_LOOK_SECONDS", 1e9)  # so the test makes every check itself
    async with running(file) as app:
        check = app.app.watching.reloader.check
        await app.press("x", "l", "#", "w", "#", "x")
        await check()
        await check()
        assert running_maze(app).grid[0] == "S##.."
        await app.press("x", "w", "x")
        await check()
        file.write_text("S.G\n")
        await check()
        assert running_maze(app).grid == ("S.G",)
        await app.press("x")
        assert "1 × 3" in app.lines[0]


async def test_set_holds_for_the_run_but_stays_out_of_the_file(file):
    overrides = ("slip=0.25",)
    launch = replace(launch_of(file), loaded=load_maze(file, overrides), overrides=overrides)
    async with driving(QLearnApp(launch)) as app:
        await app.press("x", "l", "#", "w", "x")
        assert running_maze(app).slip == 0.25
    assert "slip" not in file.read_text()


async def test_a_bundled_maze_is_saved_as_a_copy(editing, file):
    async with editing("cliff") as app:
        await app.press("#", "w")
        assert "never overwritten" in app.text
        await app.press("enter")
        assert "Saved cliff.txt" in app.text
    assert load_maze("cliff.txt").maze.grid[0] == "#" + load_maze("cliff").maze.grid[0][1:]


async def test_someone_elses_change_is_overwritten_only_on_request(editing, file):
    async with editing(file) as app:
        file.write_text("SG\n")
        await app.press("l", "#", "w")
        assert "someone else" in app.text
        await app.press("enter", "enter")
        assert file.read_text() == "SG\n"
        assert file.with_name("mine-2.txt").read_text().startswith("S#")
        await app.press("W", *"mine.txt", "enter")
        assert "already exists" in app.text
        await app.press("o")
    assert file.read_text().startswith("S#")


async def test_a_save_that_fails_says_why_and_can_be_tried_again(editing, file):
    async with editing(None) as app:
        await app.press("w", *"no/a", "enter")
        assert "cannot write no/a" in app.text
        await app.press("a", "enter")
    assert load_maze("a").maze.rows == 8


@pytest.mark.parametrize("failing", ["runs", "drafts"])
async def test_the_run_and_the_draft_are_each_saved_if_the_other_fails(
    file, tmp_path, monkeypatch, failing
):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    (tmp_path / "tui-qlearn").mkdir()
    (tmp_path / "tui-qlearn" / failing).touch()  # a file where the folder should be
    async with running(file) as app:
        await app.press("x", "l", "#")
        with pytest.raises(InputError, match=failing):
            app.app.save_work()
    with closing(Document.open(file)) as document:
        assert document.restored if failing == "runs" else recent_runs()


async def test_edits_can_be_saved_elsewhere_after_the_working_folder_is_deleted(
    editing, tmp_path, monkeypatch
):
    (folder := tmp_path / "gone").mkdir()
    monkeypatch.chdir(folder)
    (folder / "k.txt").write_text("S..G\n")
    async with editing("k.txt") as app:
        (folder / "k.txt").unlink()
        folder.rmdir()
        await app.press("l", "#", "w")
        await app.shows("working folder has been deleted")
        app.app.editor.view.tool.document.save(tmp_path / "k.txt")
    assert "S#.G" in (tmp_path / "k.txt").read_text()
