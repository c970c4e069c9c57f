import re
from pathlib import Path

from tests.support.app import driving
from tui_qlearn.audit.judge import judge
from tui_qlearn.audit.script import record
from tui_qlearn.audit.showing import as_run
from tui_qlearn.ui.app import QLearnApp
from tui_qlearn.ui.launch import Launch

PAGE = (Path(__file__).parents[2] / "docs" / "your-own-learner.md").read_text("utf-8")
SCRIPTS = Path(__file__).with_name("scripts")


def blocks(language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S))


def debugging(script):
    return driving(QLearnApp(Launch.of_saved(as_run(judge(record(str(script)))))))


async def test_the_walk_through_and_its_saved_recording(tmp_path):
    script, saved = tmp_path / "my_sarsa.py", tmp_path / "kept.qrun"
    script.write_text(blocks("python"))
    async with debugging(script) as app:
        await app.shows("≠┼*")
        assert "step 30 " in app.lines[0]
        await app.follow(blocks("text"))
        await app.command("goto 30")
        await app.command(f"save {saved}")
        await app.shows("Saved.")
    script.unlink()
    async with driving(QLearnApp(Launch.resuming(saved, own=False))) as app:
        await app.shows("Step 30, line 17")
        await app.shows("next: Q(0,6 ↑) = −0.100")
        await app.press("b")
        assert "step 29 " in app.lines[0] and "≠" not in "".join(app.lines[3:-3])


async def test_an_unknown_world_is_drawn_but_not_graded_and_cannot_be_changed():
    async with debugging(SCRIPTS / "pairs.py") as app:
        await app.shows("not graded")
        end = app.lines[0]
        await app.press("n", "e", "r", "t", "x", "space")
        await app.shows("The recording ends here")
        await app.shows(end)
        await app.command("set alpha=0.5")
        await app.shows("this is a recording")
        await app.command("goto 1")
        await app.command("break q(0,0) < -1 and update.row == 0")
        await app.press("c")
        await app.shows("Stopped in Yours")
        await app.command("cell 0,0")
        await app.press("w")
        await app.shows("flip")
        await app.press("p")
        await app.shows("Action values at 0,0")
        assert "Q*" not in app.text
