"""The keys that play, and what the panels show."""

import re

import pytest

from tests.support.app import running
from tui_qlearn.learning.learners import make_learner
from tui_qlearn.settings.views import USUAL_VIEWS
from tui_qlearn.ui.watch import pace


def step_of(app):
    return int(re.search(r"step ([\d,]+)", app.lines[0])[1].replace(",", ""))


def grid_of(app, panel, rows=4):
    """The middle character of each of the cliff's cells at 80 by 24."""
    return [line[40 * panel + 4 : 40 * panel + 40 : 3] for line in app.lines[3 : 3 + rows]]


def learner_like(app, panel):
    launch = app.session.launch
    return make_learner(launch.loaded.maze, launch.agents[panel], launch.seed)


async def test_it_opens_on_two_cliffs_with_no_arrows_yet():
    async with running() as app:
        assert "step 0  paused" in app.lines[0]
        assert re.search("Q-learning  α 0.5  γ 1  ε 0.1.*SARSA", app.lines[1])
        assert grid_of(app, 0) == grid_of(app, 1) == ["·" * 12] * 3 + ["@" + "░" * 10 + "G"]
        assert app.lines[-1].split()[:2] == ["space", "play"]


async def test_space_plays_to_the_budget_and_then_plays_on():
    async with running(speed=pace.MAX) as app:
        await app.press("space")
        await app.shows("The budget of 500 episodes is used")
        await app.settle()
        stopped = step_of(app)
        assert "paused" in app.lines[0]
        assert "13 steps (shortest)" in app.text
        assert "17 steps (shortest 13)" in app.text
        for panel in (0, 1):
            learner = learner_like(app, panel)
            learner.advance(episodes=500)
            assert f"return −{-learner.history.mean_return:.2f}" in app.text
            for row, line in enumerate(grid_of(app, panel, 3)):
                for col, char in enumerate(line):
                    assert char in ("@", "↑↓←→"[learner.q[row, col].argmax()])
        assert learner.steps == stopped

        await app.press("space")
        await app.until(lambda: step_of(app) > stopped and "running" in app.lines[0])
        await app.press("space")
        assert "paused" in app.lines[0]


async def test_steps_and_episodes_go_both_ways_and_everything_rewinds():
    async with running() as app:
        await app.press("n", "n", "n")
        third = app.lines[:-3]
        await app.press("e")
        first = learner_like(app, 0)
        first.advance(episodes=1)
        assert step_of(app) == first.steps
        await app.press("tab", "g", "e", "e", "E")
        second = learner_like(app, 1)
        second.advance(episodes=1)
        assert step_of(app) == second.steps
        await app.press("tab", "home", "n", "n", "n", "n", "b")
        assert app.lines[:-3] == third


async def test_the_timeline_is_moved_along_by_keys_and_by_the_mouse():
    async with running() as app:
        await app.command("goto 4,000")
        for key, step in (("[", 3900), ("[", 3800), ("]", 3900), ("g", 0), ("G", 4000)):
            await app.press(key)
            assert step_of(app) == step
        await app.pilot.click("#timeline", offset=(3, 0))
        await app.settle()
        assert step_of(app) == 0


async def test_speed_goes_from_one_step_a_second_to_max():
    async with running() as app:
        await app.press(*"----")
        assert " 1 step/s" in app.lines[0]
        await app.press("+", "=")
        assert " 5 steps/s" in app.lines[0]
        await app.press(*"+" * 20)
        assert "max" in app.lines[0]
        await app.command("speed 70")
        assert " 70 steps/s" in app.lines[0]


def test_left_alone_the_speed_rises_through_the_cliffs_budget_in_half_a_minute(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(pace.time, "monotonic", lambda: now[0])
    rising, taken = pace.Pace(), []
    for now[0] in (tick / 20 for tick in range(30 * 20)):
        taken.append(rising.steps_due())
    assert taken[0] == 1
    assert sum(taken[:60]) <= 16
    assert sum(taken[:500]) > 15_000
    rising.set(10)
    now[0] += 60
    assert (rising.steps_due(), rising.speed) == (3, 10)


async def test_restarting_repeats_a_seed_or_takes_a_new_one():
    async with running() as app:
        await app.press("n")
        grids = {}
        for key, seed in (("r", 0), ("R", 1), ("r", 1)):
            await app.press(key)
            assert step_of(app) == 0
            await app.command("goto 300")
            assert f"seed {seed}" in app.lines[0]
            assert grids.setdefault(seed, grid_of(app, 0)) == grid_of(app, 0)
        assert grids[0] != grids[1]
        await app.command("seed 77")
        assert "seed 77" in app.lines[0]


async def test_each_view_has_its_legend_and_its_numbers():
    async with running(size=(160, 50)) as app:
        await app.command("goto 12000")
        learner = learner_like(app, 0)
        learner.advance(12000)
        expected = {
            "values": "best action's value",
            "actions": "−113",  # a fall and then the whole way, once Q-learning has settled
            "visits": f"{learner.visits.sum(axis=-1).max():,}",
            "error": "rms error",
            "disagree": "≠",
            "arrows": "greedy route",
        }
        assert set(expected) == set(USUAL_VIEWS)
        for view, text in expected.items():
            await app.press("v")
            await app.shows(text)
            assert app.lines[-3].split()[0] == view
        await app.press("V", "V")
        await app.shows("rms error")
        # Along the cliff's edge only `right` is optimal.
        edge = next(line for line in app.lines if re.match("│ +2 ", line))
        assert "×" not in edge[:80]
        assert "×↑" not in edge[80:]


async def test_a_looping_route_says_so_and_is_explained():
    async with running() as app:
        launch = app.session.launch
        for seed in range(50):
            learner = make_learner(launch.loaded.maze, launch.agents[1], seed)
            learner.advance(episodes=500)
            cell, seen = (3, 0), []
            while cell not in seen and cell != (3, 11):
                seen.append(cell)
                down, right = ((-1, 0), (1, 0), (0, -1), (0, 1))[learner.q[cell].argmax()]
                cell = min(max(cell[0] + down, 0), 3), min(max(cell[1] + right, 0), 11)
            if cell in seen[:-1]:
                break
        await app.command(f"seed {seed}")
        await app.press("n")
        await app.command(f"goto {learner.steps}")
        await app.shows("loops at {},{}".format(*seen[-1]))
        await app.press("d")
        await app.shows("The arrows loop")
        assert "13 steps (shortest). No fault was found." in app.text


async def test_episodes_that_miss_the_goal_are_marked(tmp_path):
    (path := tmp_path / "short.txt").write_text("S.......G\n---\nmax_steps = 8\n")
    async with running(path, ["q-learning,epsilon=1"]) as app:
        await app.command("goto 80")
        assert "×" * 10 + " " in app.text


@pytest.mark.parametrize(
    ("maze", "count"), [("cliff", 2), ("labyrinth", 3), ("windy-king", 7), ("blocking", 1)]
)
async def test_no_size_or_view_breaks_the_frames(maze, count):
    specs = ["dyna-q", "q-learning,policy=ucb", "n-step-sarsa", "double-q"] * 2
    async with running(maze, specs[:count]) as app:
        await app.command("goto 700")
        for size in ((40, 12), (61, 17), (80, 24), (99, 31), (160, 50), (231, 70)):
            await app.pilot.resize_terminal(*size)
            for key in ("v", "i", "right", "v", "escape", "tab"):
                await app.press(key)
                assert app.text.count("╭") == app.text.count("╯") >= 1, app.text
                assert "q quit" in app.lines[-1]
                assert "step 700" in app.lines[0]


async def test_three_agents_wrap_and_one_can_be_enlarged():
    async with running(specs=["q-learning", "sarsa", "expected-sarsa"]) as app:
        assert [line.count("╭") for line in app.lines if "╭" in line] == [2, 1]
        await app.press("tab", "tab", "z")
        assert app.text.count("╭") == 1
        assert "Expected SARSA" in app.lines[1]


async def test_a_large_maze_fits_and_zoomed_in_the_panels_follow_the_focused_agent(tmp_path):
    (path := tmp_path / "room.txt").write_text("S" + ("." * 449 + "\n.") * 249 + "." * 448 + "G")
    async with running(path, size=(120, 40)) as app:
        seen = set()
        for step in (1, 20_000, 900_000):
            await app.command(f"goto {step}")
            assert app.text.count("@") == 3  # with the legend's
            assert " 400 " in app.lines[2] and "cols" not in app.text
            await app.press("Z")
            left, right = re.findall(r"rows \S+ cols \S+", app.text)
            assert left == right
            assert any("@" in line[:60] for line in app.lines[2:-4])
            seen.add(left)
            await app.press("Z")
        assert len(seen) == 3


async def test_help_lists_every_key_and_command():
    async with running(size=(160, 70)) as app:
        await app.press("?")
        await app.shows(":goto STEP")
        for group in app.app.watching.actions.values():
            assert all(action.help in app.text for action in group)
        await app.press("escape")
        assert ":goto" not in app.text


async def test_theme_and_glyphs_are_remembered():
    async with running() as app:
        assert (app.app.theme, app.app.ascii_only) == ("qlearn-dark", False)
        await app.press("T", "A")
    async with running() as app:
        assert (app.app.theme, app.app.ascii_only) == ("qlearn-light", True)


async def test_a_mazes_name_and_a_lessons_notes_stay_text(tmp_path):
    (path := tmp_path / "m.txt").write_text('SG\n---\nname = "[red]x[/] \\u001b[2J"\n')
    async with running(path, notes="Watch [b]this\x07") as app:
        assert "[red]x[/]" in app.lines[0]
        assert "Watch [b]this" in app.lines[1]
        assert app.text.replace("\n", "").isprintable()
        await app.press("escape")
        assert "Watch" not in app.text
