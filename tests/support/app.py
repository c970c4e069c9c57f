"""The real app under Textual's Pilot.

async with running("cliff") as app:
    await app.press("n")
    assert "step 1" in app.lines[0]
"""

import asyncio
from contextlib import asynccontextmanager

from textual import events, keys

from tui_qlearn.learning.agent import make_agent, make_budget
from tui_qlearn.maze.loading import load_maze
from tui_qlearn.settings.learning import DEFAULT_AGENTS
from tui_qlearn.ui.app import QLearnApp
from tui_qlearn.ui.launch import Launch

PATIENCE = 30  # enough for a first compile on a busy machine


def launch_of(source="cliff", specs=DEFAULT_AGENTS, *, episodes=None, steps=None, **more):
    loaded = load_maze(source)
    agents = tuple(make_agent(spec, loaded.maze) for spec in specs)
    budget = make_budget(loaded.maze, episodes, steps)
    return Launch(loaded, agents, budget, **{"paused": True} | more)


class Driven:
    """What a user can do and see."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def session(self):
        return self.app.watching.session

    @property
    def ended(self):
        return self.app.return_code is not None

    async def press(self, *names):
        for key in names:
            await self.app.on_event(key_event(key))
            if len(names) == 1 or self.app.screen is not self.app.watching:
                await self.settle()
            elif self.app.focused:
                await self.pilot.pause(0)
        await self.settle()

    async def command(self, typed):
        """Enter the text at once, as a paste does, which saves a frame for each character."""
        await self.press(":")
        self.app.focused.fill(typed)
        await self.press("enter")

    async def follow(self, transcript):
        """Type each line that begins with "> ", and wait for the screen to show each other one."""
        for line in transcript.splitlines():
            if line.startswith("> :"):
                await self.command(line[3:])
            elif line.startswith("> "):
                await self.press(line[2:])
            else:
                await self.shows(line)

    async def settle(self):
        """Until a paused run has done and drawn all that was asked of it."""
        for _ in range(2):
            watching = self.app.watching
            if self.ended:
                return
            if watching and watching.is_current:
                await self.until(
                    lambda w=watching: w.session.settled or not w.is_current or self.ended,
                    "the drawing",
                )
            if not self.ended:
                await self.pilot.pause(0)

    async def shows(self, text):
        await self.until(lambda: text in self.text, repr(text))

    async def until(self, holds, what="a condition"):
        try:
            async with asyncio.timeout(PATIENCE):
                while not holds():
                    assert not self.ended, "the app has ended"
                    await asyncio.sleep(0.005)
        except TimeoutError:
            raise AssertionError(f"waited in vain for {what}:\n{self.text}") from None


def key_event(name):
    if len(name) == 1:
        return events.Key(keys._character_to_key(name) if name != " " else "space", name)
    return events.Key(name, keys.key_to_character(name))


@asynccontextmanager
async def driving(app, size=(80, 24)):
    async with app.run_test(size=size) as pilot:
        driven = Driven(pilot)
        await driven.settle()
        yield driven


def running(source="cliff", specs=DEFAULT_AGENTS, *, size=(80, 24), **more):
    """Paused, unless `paused=False`."""
    return driving(QLearnApp(launch_of(source, specs, **more)), size)
