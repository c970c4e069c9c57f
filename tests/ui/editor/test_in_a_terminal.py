import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.terminal import Terminal
from tui_qlearn.maze.editing.document import Document

EDIT = [sys.executable, "-m", "tui_qlearn", "edit"]


@pytest.mark.parametrize("ending", ["quit", "hang-up", "kill"])
def test_a_draft_survives(file, ending):
    with Terminal([*EDIT, file]) as terminal:
        terminal.wait_for("brush")
        terminal.send("l##")
        terminal.wait_for("at 0,3")
        if ending == "quit":
            terminal.send("q")
            terminal.wait_for("Your unsaved draft is kept")
        elif ending == "hang-up":
            terminal.drop()
        else:
            state = Path(os.environ["XDG_STATE_HOME"])
            terminal.wait_until(lambda: any("S##" in f.read_text() for f in state.rglob("*.json")))
            terminal.process.send_signal(signal.SIGKILL)
        terminal.wait_for_exit()
    with closing(Document.open(file)) as document:
        assert document.state.grid[0] == "S##.."
    assert file.read_text().startswith("S....")


def test_the_mouse_and_a_paste_in_plain_ascii(file):
    with Terminal([*EDIT, file, "--ascii"], env={"NO_COLOR": "1"}) as terminal:
        terminal.wait_for("brush")
        terminal.send("\x1b[200~A....\r.....\r.....\r....B\r\x1b[201~")
        terminal.wait_for("read as A and B")
        hole = terminal.lines[1].index("hole")

        def drag(*cells, button=0):
            # Twenty cells of 9 x 3 characters, in the middle of the frame.
            points = [f"{22 + 9 * col};{7 + 3 * row}" for row, col in cells]
            moves = "".join(f"\x1b[<{32 + button};{point}M" for point in points[1:])
            terminal.send(f"\x1b[<{button};{points[0]}M{moves}\x1b[<{button};{points[-1]}m")

        drag((0, 1), (0, 4), (1, 4))
        drag((0, 2), button=2)
        drag((3, 4), (3, 2), (2, 0))
        terminal.send(f"\x1b[<0;{hole};2M\x1b[<0;{hole};2m")
        terminal.wait_for("[H hole]")
        terminal.send("b")
        drag((3, 3), (2, 2))
        terminal.wait_for("at 2,2")
        terminal.send("w")
        terminal.wait_for("Saved")
        assert terminal.received.isascii()
    assert file.read_text().split() == ["S#.##", "....#", "G.HH.", "..HH."]


def test_the_main_screen_starts_without_the_editor():
    script = (
        "import sys; from tests.support.app import QLearnApp, launch_of; QLearnApp(launch_of());"
        "print([name for name in sys.modules if name.startswith('tui_qlearn') and 'edit' in name])"
    )
    root = Path(__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root) == b"[]\n"


def test_what_cannot_be_edited_is_refused_with_its_cause(cli, file):
    file.write_bytes(b"\0\1\2")
    for source, cause in ("-", "paste"), (file, "binary"), (file.parent, "cannot read"):
        finished = cli("edit", source)
        assert finished.code == 1 and cause in finished.err
