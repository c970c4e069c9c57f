"""What a panel says and draws agrees with the learner's table, and with `run`."""

import sys

import numpy as np
import pytest

import tui_qlearn as tq
from tests.support.app import driving, running
from tests.support.terminal import Terminal
from tui_qlearn.ui.app import QLearnApp
from tui_qlearn.ui.launch import Launch
from tui_qlearn.ui.numbers import squeezed
from tui_qlearn.ui.watch.pace import MAX

TWO_GOALS = """A.S...B
---
[rewards]
step = 0
[tiles.A]
reward = 1
goal = true
[tiles.B]
reward = 10
goal = true
[learning]
gamma = 0.99
"""


def get_highlighted_texts(app):
    """Return the texts on the panels that are drawn as good."""
    rows = app.app.watching.query_one("Board").rows
    return [text for row in rows for text, role in row if role == "good"]


def save_constant_policy(path, action):
    q = np.zeros((1, 7, 4))
    q[..., ["up", "down", "left", "right"].index(action)] = 1
    np.save(path, q)
    return f"q-learning,init={path}"


@pytest.mark.parametrize(
    ("slip", "width", "expected_texts"),
    [(0, 80, ["10.00"]), (0, 160, ["10.00"]), (0.1, 80, ["100%"]), (0.1, 160, ["100%", "10.00"])],
)
async def test_only_policy_with_best_return_is_shown_as_optimal(
    tmp_path, slip, width, expected_texts
):
    maze = tmp_path / "maze.txt"
    maze.write_text(TWO_GOALS.replace("---", f"---\nslip = {slip}"))
    agents = [save_constant_policy(tmp_path / f"{way}.npy", way) for way in ("left", "right")]
    async with running(maze, agents, size=(width, 24)) as app:
        await app.shows("returns 1.00 (optimal 10.00)")
        assert "shortest" not in app.text
        assert get_highlighted_texts(app) == expected_texts


async def test_return_above_discounted_optimum_names_gamma(tmp_path):
    maze = tmp_path / "maze.txt"
    maze.write_text(TWO_GOALS.replace("0.99", "0.1"))
    async with running(
        maze, [save_constant_policy(tmp_path / "q.npy", "right")], size=(120, 24)
    ) as app:
        await app.shows("returns 10.00 (optimal at γ 0.1: 1.00)")


async def test_stop_at_budget_shows_and_exports_each_learner_as_run_does(cli, tmp_path):
    runs = [agent["runs"][0] for agent in cli("run", "cliff", "--json").json["agents"]]
    assert runs[0]["steps"] < runs[1]["steps"]
    async with running(speed=MAX) as app:
        await app.press("space")
        await app.shows("The budget of 500 episodes is used")
        await app.settle()
        await app.press("v")
        assert app.text.count("episode 500 ") == 2
        assert all(f" −{-run['mean_return_last_100']:.2f}" in app.text for run in runs), app.text
        assert f"as it was at step {runs[0]['steps']:,}" in app.text
        await app.command(f"export table {tmp_path / 'q.npy'}")
        assert np.array_equal(np.load(tmp_path / "q.npy"), tq.train("cliff").q)

        await app.command("print episode")
        await app.shows("episode = 500")
        await app.command(f"export curves {tmp_path / 'curves.csv'}")
        assert len((tmp_path / "curves.csv").read_text().splitlines()) == 1 + 2 * 500
        await app.command(f"export worksheet {tmp_path / 'sheet.txt'}")
        assert f"Step {runs[0]['steps'] + 1:,}, Q-learning" in (tmp_path / "sheet.txt").read_text()
        await app.command("cell 0,0")
        for keys in (["G"], ["p", "escape"], ["w", "F"]):
            for key in keys:
                await app.press(key)
            assert app.text.count("episode 500 ") == 2, keys
        await app.command(f"save {tmp_path / 'run.qrun'}")

    async with driving(QLearnApp(Launch.resuming(tmp_path / "run.qrun", own=False))) as app:
        assert app.text.count("episode 500 ") == 2
        await app.press("n")
        learner = tq.train("cliff", steps=runs[1]["steps"] + 1)
        assert f"episode {learner.episodes + 1} " in app.text and "as it was" not in app.text


async def test_why_after_stop_at_budget_searches_from_step_on_show():
    final_step = tq.train("cliff").steps
    async with running(speed=MAX) as app:
        await app.press("space")
        await app.shows("is used")
        await app.command("cell 0,0")
        await app.press("w")
        await app.shows("This flipped the arrow at 0,0")
        assert app.session.scene.snapshot.step <= final_step


@pytest.mark.parametrize(
    ("agent", "expected_label"),
    [
        ("q-learning", "exact, Q*"),
        ("sarsa", "exact, best 0.1-greedy values"),
        ("sarsa,policy=random,gamma=0.9", "exact, random policy's values"),
    ],
)
async def test_cell_plot_names_values_that_it_plots(agent, expected_label):
    async with running(specs=[agent, agent]) as app:
        await app.command("goto 200")
        await app.command("cell 2,0")
        await app.until(lambda: not isinstance(app.session.scene.snapshot.panels[0].exact, str))
        await app.press("p")
        await app.shows(expected_label)


@pytest.mark.parametrize(("size", "expected_cell"), [((80, 24), "S┼*"), ((160, 50), "S←↓→*")])
async def test_tied_actions_are_drawn_as_tie(size, expected_cell):
    async with running(size=size) as app:
        await app.press("n")
        # The first step goes up and lowers that value, so the other three tie at 0.
        await app.shows("at 3,0 chose ↑")
        assert expected_cell in app.text
        assert "meets a tie at 3,0" in app.text and "flips from · to ↓←→" in app.text


async def test_update_that_resolves_tie_is_named():
    async with running(specs=["q-learning"]) as app:
        await app.command("goto 6")
        await app.shows("tie at 0,0 goes from ↓→ to ↓")


async def test_diagnosis_dialog_repeats_failure_that_panel_shows():
    async with running(specs=["q-learning"]) as app:
        await app.command("goto 60")
        await app.shows("greedy route hits a wall at 3,0")
        await app.press("d")
        await app.shows("Greedy route hits a wall at 3,0. It is still learning")


async def test_return_marks_are_removed_with_steps_that_change_replaces():
    async with running() as app:
        await app.command("goto 3000")
        await app.press("M")
        await app.command("goto 2000")
        await app.command("cell 2,0")
        await app.press("w")
        await app.command("goto 100")
        assert "○" in app.lines[-2] and "▼" in app.lines[-2]
        await app.command("set alpha=0.1")
        await app.command("goto 200")
        await app.command("goto 150")
        assert "○" not in app.lines[-2] and "▼" not in app.lines[-2]
        await app.press("F")
        await app.shows("There is nowhere to return to")


@pytest.mark.parametrize("width", range(2, 8))
def test_tiny_negative_value_is_not_written_as_negative_zero(width):
    assert float(squeezed(-1e-9, width)) == 0 and "−" not in squeezed(-1e-9, width)


def test_click_on_timeline_in_real_terminal_seeks():
    with Terminal([sys.executable, "-m", "tui_qlearn", "--paused"]) as terminal:
        terminal.wait_for("space")
        terminal.send(":goto 670\r")
        terminal.wait_for("step 670", timeout=90)
        # The bar's 68 cells begin in the fourth column, so each is 10 steps from the next.
        terminal.send("\x1b[<0;14;23M\x1b[<0;14;23m")
        terminal.wait_for("step 100 ")
        terminal.send("\x1b[<0;24;23M\x1b[<0;24;23mn")
        terminal.wait_for("step 201 ")
