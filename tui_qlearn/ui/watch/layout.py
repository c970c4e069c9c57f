"""The main screen's rows from top to bottom, the loop that draws them, and the mouse."""

import asyncio
import time
from contextlib import suppress
from textwrap import shorten

from textual import events
from textual.app import ComposeResult
from textual.widget import Widget

from tui_qlearn.errors import printable
from tui_qlearn.timeline.events import maze_overrides
from tui_qlearn.ui.actions import KeyBar, KeyedScreen
from tui_qlearn.ui.lines import Lines, paragraph
from tui_qlearn.ui.watch import bars
from tui_qlearn.ui.watch.arrangement import Arrangement, arrange
from tui_qlearn.ui.watch.board import Board
from tui_qlearn.ui.watch.command_line import CommandLine
from tui_qlearn.ui.watch.guide import Guide
from tui_qlearn.ui.watch.keys import footer_keys
from tui_qlearn.ui.watch.session import RunSession

_LONG_WAIT = 0.25
_CACHED_START = 1.5
_FOLLOWED_SPEED = 200
_LEAST_MORE_KEYS = 5
"""Fewer would look stray in a row of their own. The help has them all."""


class _TimelineBar(Lines):
    """Seeks to the step that is clicked."""

    def __init__(self, session: RunSession) -> None:
        super().__init__("timeline")
        self._session = session

    def on_mouse_down(self, event: events.MouseDown) -> None:
        snapshot = self._session.scene.snapshot
        self._session.clear_message()
        self._session.goto(bars.step_on_timeline(snapshot, self.size.width, event.screen_x))


class RunLayout(Widget):
    def __init__(self, session: RunSession, command_line: CommandLine, guide: Guide) -> None:
        super().__init__()
        self._session, self._command_line, self._guide = session, command_line, guide
        self.board = Board(classes="fill")
        self._status, self._notes, self._legend = Lines(), Lines(), Lines()
        self._timeline, self._more_keys, self._footer = _TimelineBar(session), KeyBar(), KeyBar()

    def compose(self) -> ComposeResult:
        yield from (self._status, self._notes, self.board, self._guide.page)
        yield from (self._legend, self._timeline, self._more_keys, self._footer)
        yield from (self._command_line, self._guide.answer_line)

    def on_mount(self) -> None:
        self.run_worker(self._draw_when_needed())

    def on_resize(self) -> None:
        self._session.redraw()

    def on_board_picked(self, picked: Board.Picked) -> None:
        session = self._session
        session.scene.focus = picked.panel
        if picked.step is not None:
            session.goto(picked.step)
        elif picked.cell:
            session.point_at(picked.cell)
        session.clear_message()

    async def _draw_when_needed(self) -> None:
        """Only the newest state is ever drawn, and no faster than the link takes it."""
        session = self._session
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONG_WAIT if session.player.waiting else None):
                    await session.dirty.wait()
            session.dirty.clear()
            if session.player.pausing or not (self.screen.is_current and self.screen.size):
                continue
            self._draw(*self.screen.size)
            await session.app.frame_shown()
            session.start_player()  # only now, or loading numba would delay the first frame

    def _draw(self, width: int, height: int) -> None:
        session, lesson = self._session, self._guide.draw(width, height)
        scene, launch, snapshot = session.scene, session.launch, session.scene.snapshot
        scene.shaded, scene.ascii_only = session.app.palette.shaded, session.app.ascii_only
        racing = session.player.running and session.player.pace.speed > _FOLLOWED_SPEED
        if scene.racing and not racing and scene.snapshot.maze.collected:
            session.player.refresh()  # to show the agent's layer again
        scene.racing = racing
        changed = (*launch.overrides, *maze_overrides(snapshot.events, snapshot.step))
        title = printable(launch.title or ", ".join([snapshot.maze.name, *changed[-3:]]))
        self._status.show(
            [bars.status_bar(self._guide.title(title), snapshot, session.player, width)]
        )
        self._timeline.show([bars.timeline_bar(snapshot, width)])

        said = paragraph(*self._remark(width), width, 3)
        self._notes.styles.height, self._legend.styles.height = len(lesson), max(len(said), 1)
        self._notes.show(lesson)
        room = height - 3 - len(lesson) - max(len(said), 1)
        arrangement = arrange(scene, width, room)
        self._draw_footer(width, arrangement)
        if self._more_keys.display:
            arrangement = arrange(scene, width, room - 1)
        legend = self.board.draw(scene, width, arrangement)
        self.board.display = self._timeline.display = not self._guide.page.display
        legends = [bars.legend_bar(scene.view, legend, width)] if self.board.display else []
        self._legend.show(said or legends)

    def _remark(self, width: int) -> tuple[str, str]:
        """What is shown in place of the legend, and its role."""
        session, player, now = self._session, self._session.player, time.monotonic()
        if player.rebuilding:
            return "Replaying this run, whose tables were too large to keep…", "warn"
        if player.timeline is None and now - session.opened_at > _CACHED_START:
            return "Compiling the learners. This takes a few seconds, the first time only…", "warn"
        if player.timeline and player.doing and now - player.doing_since > _LONG_WAIT:
            step = min(track.step for track in player.timeline.tracks)
            return f"{player.doing}… at step {step:,}. Esc cancels.", "warn"
        if session.message:
            return session.message
        if self._command_line.display:
            return shorten(
                " ".join(self._command_line.choices()), width - 2, placeholder=" …"
            ), "muted"
        loading = "Loading the learners (compiling them, if this is the first start)…"
        return "" if player.timeline else loading, "muted"

    def _draw_footer(self, width: int, shape: Arrangement) -> None:
        """Where there is a row to spare, it takes the keys that the footer has no room for."""
        assert isinstance(self.screen, KeyedScreen)
        hidden = len(shape.panels) < len(self._session.scene.snapshot.panels)
        keys = self._guide.footer_keys() or footer_keys(self._session, hidden)
        actions = self.screen.actions.labelled(keys)
        self._footer.draw(actions, width)
        self._footer.display = not (self._command_line.display or self._guide.answer_line.display)
        left_out = [action for action in actions if action not in self._footer.listed]
        self._more_keys.draw(left_out, width, always=0)
        self._more_keys.display = shape.has_row_to_spare and len(left_out) >= _LEAST_MORE_KEYS
