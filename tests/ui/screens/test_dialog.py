import pytest

from tests.support.app import running


@pytest.mark.parametrize(("name", "value"), [("TERM", "xterm"), ("NO_COLOR", "1")])
async def test_a_menus_current_line_stands_out_with_few_colours(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    monkeypatch.delenv("COLORTERM", raising=False)
    async with running(size=(40, 12)) as app:
        await app.press("B", "j")
        await app.shows("esc closes")
        strips = app.app.screen._compositor.render_strips()
        marked = "".join(part.text for strip in strips for part in strip if part.style.reverse)
        assert "Reached the goal" in marked and "Fell off" not in marked
