import re
import threading

from tests.support.app import running
from tui_qlearn.experiments.parallel import in_parallel


async def test_its_figures_are_those_of_run_and_each_key_does_its_job(cli):
    runs = cli("run", "cliff", "--seeds", 30, "--seed", 5, "--episodes", 100, "--json").json
    mean = sum(run["mean_return_last_100"] for run in runs["agents"][1]["runs"]) / 30
    async with running(episodes=100, seed=5) as app:
        await app.press("m")
        await app.shows("mean of 30 seeds, smoothed over 2)")
        assert "seeds 5 to 34" in app.lines[0]
        assert re.search(rf"SARSA +\* {mean:.1f} ±", app.text)
        for keys, shown in [
            (["]"], "smoothed over 5)"),
            (["[", "["], "30 seeds)"),
            (["right"], "steps to goal, failures"),
            (["left", "left"], "share of runs whose greedy route"),
            (["-"], "mean of 10 seeds"),
            (["0", "enter"], "seeds must be a whole number"),
            (["backspace", "2", "enter"], "mean of 2 seeds"),
            (["+"], "mean of 3 seeds"),
            (["d"], "(shortest 13)"),
            (["escape", "?"], "Smooth more"),
            (["escape", "escape"], "paused"),
        ]:
            await app.press(*keys)
            await app.shows(shown)


async def test_all_four_measures_show_where_there_is_room():
    async with running(episodes=20, size=(160, 50)) as app:
        await app.press("m")
        for title in ("return per episode", "steps to goal, fail", "steps of the gr", "RMS error"):
            await app.shows(title)
        await app.pilot.resize_terminal(40, 12)
        await app.until(lambda: "─●─ Q-learning" in app.text and "RMS error" not in app.text)
        assert "return per episode" in app.text


async def test_a_maze_with_no_exact_values_says_why(tmp_path):
    maze = tmp_path / "paid.txt"
    maze.write_text("S.G\n---\n[rewards]\nstep = 1\n[learning]\ngamma = 1\n")
    async with running(maze, episodes=2) as app:
        await app.press("m")
        await app.shows("mean of 30 seeds")
        await app.press("left")
        await app.shows("No exact values to measure the error against: ")


async def test_on_ice_it_grades_and_it_says_that_a_change_is_not_repeated():
    async with running("frozen-lake", ["q-learning"], episodes=50) as app:
        await app.command("goto 120")
        await app.command("set alpha=0.3")
        await app.press("m", "right", "right")
        await app.shows("the greedy policy's chance of arriving")
        await app.shows("optimal 0.8235")
        assert "Not repeated at step 120: these runs have alpha=0.3 from the start." in app.text


async def test_leaving_stops_the_work():
    def working():
        targets = (getattr(thread, "_target", None) for thread in threading.enumerate())
        return any(getattr(one, "__module__", "") == in_parallel.__module__ for one in targets)

    async with running(episodes=10**9) as app:
        await app.press("m")
        await app.shows("Running each panel with 30 seeds")
        await app.until(working)
        await app.press("q")
        assert app.app.screen is app.app.watching
        await app.until(lambda: not working())
