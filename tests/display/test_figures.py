import re

import pytest
from PIL import Image

from tui_qlearn.display import animation, figure_style


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def texts(path):
    """matplotlib writes each piece of text into an SVG as a comment."""
    return re.findall(r"<!-- (.*?) -->", path.read_text())


def test_solve_draws_the_exact_values_and_names_the_cliff(cli, tmp_path):
    assert cli("solve", "cliff", "--plot", "exact.svg").code == 0
    shown = texts(tmp_path / "exact.svg")
    # The top left cell is 14 moves from the goal, and only the one above the goal is 1.
    assert (shown.count("−1"), shown.count("cliff")) == (1, 1)
    assert "−14" in shown and "−15" not in shown


def test_a_figure_names_its_band_and_settings_and_keeps_to_its_limits(cli, tmp_path):
    words = "run cliff --seeds 3 --episodes 60 --measure return --ylim=-700:-500 --plot x.svg"
    assert cli(*words.split()).code == 0
    shown = texts(tmp_path / "x.svg")
    assert "95% confidence interval" in shown
    assert any("alpha 0.5" in text for text in shown)
    ticks = [int(text[1:]) for text in shown if re.fullmatch(r"−\d+", text)]
    assert (min(ticks), max(ticks)) == (500, 700)


@pytest.mark.parametrize("limits", ["5", "3:1", "a:b", "0:inf", "1:1", "1:2:3"])
def test_bad_limits_are_refused(cli, limits):
    assert "--xlim takes LOW:HIGH" in cli("run", "cliff", "--plot", "--xlim", limits).err


def test_an_animation_has_a_frame_for_each_stage(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(animation, "_FRAMES", 2)
    (tmp_path / "m.txt").write_text("S.G")
    assert cli("run", "m.txt", "--episodes", 20, "--animate", "x.gif").code == 0
    with Image.open(tmp_path / "x.gif") as gif:
        assert gif.n_frames == 2


def test_a_name_that_no_font_can_draw_gets_a_warning(cli, monkeypatch):
    monkeypatch.setattr(figure_style, "_CJK_FONTS", ())
    done = cli("solve", "gridworld", "--set", "name=迷路", "--plot", "x.png")
    assert done.code == 0 and "Noto Sans CJK" in done.err
