"""Each kind of panel, on each kind of environment, against each key, view, export and API call."""

import csv
import re

import gymnasium
import numpy as np
import pytest
from pytest import approx

import tui_qlearn as tq
from tests.support.app import driving, launch_of
from tests.test_gymnasium_worlds import Table
from tui_qlearn.audit.judge import judge
from tui_qlearn.audit.script import record
from tui_qlearn.audit.showing import as_run
from tui_qlearn.settings.views import USUAL_VIEWS
from tui_qlearn.ui.app import QLearnApp
from tui_qlearn.ui.launch import Launch

MAZE_TEXTS = {
    "plain": "S..\n.H.\n..G\n",
    "slip": "S..\n.H.\n..G\n---\nslip = 0.2\n",
    "keys": 'K.S\n##D\nG..\n---\n[tiles.K]\nopens = "D"\n',
    "several goals": "A.S..B\n---\n[tiles.A]\nreward = 1\ngoal = true\n"
    "[tiles.B]\nreward = 10\ngoal = true\n",
    "timed changes": "S..\n##.\nG..\n---\n[[changes]]\nstep = 30\nopen = [[1, 0]]\n",
}
ENVIRONMENTS = [*MAZE_TEXTS, "gymnasium", "no map"]
AGENTS = {"learner": ["q-learning", "sarsa"], "planner": ["value-iteration"]}

SCRIPT = """
import random
{make_environment}
random.seed(0)
Q = [[0.0] * action_count for _ in range(state_count)]
for episode in range(12):
    state, _ = env.reset(seed=episode)
    for _ in range(25):
        action = random.randrange(action_count)
        next_state, reward, terminated, truncated, _ = env.step(action)
        target = reward + (0 if terminated else 0.9 * max(Q[next_state]))
        Q[state][action] += 0.5 * (target - Q[state][action])
        state = next_state
        if terminated:
            break
"""
SPACE_SIZES = "state_count, action_count = env.observation_space.n, env.action_space.n"
CHAIN = """
class Chain:
    def reset(self, seed):
        self.state = 0
        return 0, {}

    def step(self, action):
        self.state = max(self.state + 2 * action - 1, 0)
        return self.state, -1, self.state == 3, False, {}

env, state_count, action_count = Chain(), 4, 2
"""

# They replace the run or end the app, so they are pressed last or not at all.
FINAL_KEYS = ["r", "R", "q"]
MALFORMED_TEXT = re.compile(r"\b(nan|None|Traceback)\b|[−-]0(\.0+)?(?![\d.,e])")


@pytest.fixture
def source(environment, tmp_path, monkeypatch):
    """Return the maze argument that opens `environment`."""
    monkeypatch.chdir(tmp_path)
    if environment == "gymnasium":
        return "gym:FrozenLake-v1"
    if environment == "no map":
        spec = gymnasium.envs.registration.EnvSpec("Table-v0", Table, kwargs={"actions": 3})
        monkeypatch.setitem(gymnasium.registry, spec.id, spec)
        return "gym:Table-v0"
    (tmp_path / "maze.txt").write_text(MAZE_TEXTS[environment])
    return "maze.txt"


def create_launch(panel, environment, source, directory):
    if panel in AGENTS:
        return launch_of(source, AGENTS[panel], episodes=20)
    make_environment = {
        "gymnasium": f"import gymnasium\nenv = gymnasium.make('CliffWalking-v1')\n{SPACE_SIZES}",
        "no map": CHAIN,
    }.get(environment, f"import tui_qlearn\nenv = tui_qlearn.MazeEnv('maze.txt')\n{SPACE_SIZES}")
    script = directory / "learner.py"
    script.write_text(SCRIPT.format(make_environment=make_environment))
    judgement = judge(record(str(script), timeout=60))
    assert judgement.verdict.verdict == "correct", judgement.verdict
    return Launch.of_saved(as_run(judgement))


def check_screen(app, context):
    assert not app.ended, context
    assert not MALFORMED_TEXT.search(app.text), f"{context}\n{app.text}"


async def press_and_return(app, key):
    """Press `key`, check whatever it opens, and return to the paused main screen."""
    await app.press(key)
    if key == "m" and not app.session.recorded:
        await app.shows("(mean of 30 seeds")
        for compare_key in ["right"] * 5 + ["d", "escape"]:
            await app.press(compare_key)
            check_screen(app, f"m {compare_key}")
    check_screen(app, key)
    if key == "Q" and "Your answer" in app.text:
        await app.press("1", "enter")
        check_screen(app, "a quiz answer")
    if key in ("space", "t") or (key == "Q" and "quiz" in app.lines[0]):
        await app.press(key)
    elif app.app.screen is app.app.editor:
        await app.press("x")
    elif key == ":" or not app.app.watching.is_active:
        await app.press("escape")
    await app.until(lambda: app.app.watching.is_active, f"the main screen after {key}")


async def export_file(app, command, path):
    """Run a command that writes `path`. Return whether it did, and did not explain why not."""
    await app.command(f"{command} {path.name}")
    assert (app.session.message[1] == "good") == path.exists(), app.session.message
    return path.exists()


def read_rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize("environment", ENVIRONMENTS)
@pytest.mark.parametrize("panel", ["learner", "planner", "recorded script"])
async def test_every_key_view_export_and_api_call_agree(panel, environment, source, tmp_path):
    has_exact_model = (panel, environment) != ("recorded script", "no map")
    async with driving(QLearnApp(create_launch(panel, environment, source, tmp_path))) as app:
        await app.command("goto 40")
        actions = (*group for group in app.app.watching.actions.values())
        keys = dict.fromkeys(action.keys.split()[0] for action in actions if action.help)
        assert {"n", "w", "m", "p", "x", "Q"} < keys.keys()
        for key in keys:
            if key not in FINAL_KEYS:
                await press_and_return(app, key)

        await app.command("goto 40")
        visited_views = set()
        while (view := app.session.scene.view) not in visited_views:
            visited_views.add(view)
            check_screen(app, view)
            await app.press("v")
        assert visited_views >= set(USUAL_VIEWS)
        while app.session.scene.view != "arrows":  # the error view may have no picture
            await app.press("v")
        if app.session.scene.focus:
            await app.press("tab")

        assert await export_file(app, "save", tmp_path / "run.qrun")
        learner = tq.open_run("run.qrun")[0]
        assert learner.steps == 40
        assert await export_file(app, "export table", tmp_path / "q.npy")
        assert np.array_equal(np.load("q.npy"), learner.q)
        assert await export_file(app, "export table", tmp_path / "q.csv")
        columns = learner.maze.actions
        exported = [[float(row[name]) for name in columns] for row in read_rows(tmp_path / "q.csv")]
        assert np.array_equal(exported, learner.table[learner.world.standable])
        assert await export_file(app, "export curves", tmp_path / "curves.csv")
        assert await export_file(app, "export trace 1-5", tmp_path / "trace.csv")
        assert [row["step"] for row in read_rows(tmp_path / "trace.csv")][:5] == list("12345")
        has_worksheet = await export_file(app, "export worksheet 1-3", tmp_path / "sheet.txt")
        assert has_worksheet == (panel != "planner")
        assert await export_file(app, "export picture", tmp_path / "picture.svg")

        if has_exact_model:
            await app.until(lambda: app.session.scene.snapshot.panels[0].grade)
            assert app.session.scene.snapshot.panels[0].grade == approx(tq.grade(learner))
            assert tq.solve(learner.maze, 0.9).q.shape == learner.q.shape
        else:
            for call in (lambda: tq.grade(learner), lambda: tq.solve(learner.maze)):
                with pytest.raises(tq.InputError, match="only the recorded transitions"):
                    call()
            for name in ("route", "error", "optimal"):
                await app.command(f"print {name}")
                await app.shows("only the recorded transitions")

        for key in FINAL_KEYS[:-1]:
            await press_and_return(app, key)
        await app.press("q")
        assert app.app.return_code == 0

    assert len(tq.step(learner, 3)) == (0 if learner.finished else 3)
    if panel in AGENTS:
        agent, options = AGENTS[panel][0], {"seeds": 2, "episodes": 20}
        (result,) = tq.compare(source, [agent], **options).results
        trained = tq.train(source, agent, episodes=20)
        assert result.values("greedy-return")[0] == approx(tq.grade(trained).mean_return)
        sweep = tq.sweep(
            source, {"gamma": [trained.agent["gamma"]]}, [agent], measure="greedy-return", **options
        )
        assert sweep.means.item() == approx(result.values("greedy-return").mean())
