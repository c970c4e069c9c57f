"""The run on the main screen: its player, its newest snapshot, and the message for the user."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace

from tui_qlearn.errors import InputError
from tui_qlearn.timeline.autosave import Autosaver
from tui_qlearn.timeline.breakpoints import Breakpoint, usable
from tui_qlearn.timeline.events import maze_overrides
from tui_qlearn.timeline.snapshot import Snapshot, Wanted
from tui_qlearn.timeline.subject import Subject
from tui_qlearn.ui.launch import Launch
from tui_qlearn.ui.numbers import told_apart
from tui_qlearn.ui.themed import ThemedApp
from tui_qlearn.ui.watch.budget import describe_budget_end
from tui_qlearn.ui.watch.pace import Pace
from tui_qlearn.ui.watch.player import Player
from tui_qlearn.ui.watch.remedies import PanelAdvice
from tui_qlearn.ui.watch.scene import Scene
from tui_qlearn.world.projection import Cell
lazy from tui_qlearn.timeline.timeline import Stop, Timeline


class RunSession:
    """`open` replaces `launch`, `player` and `scene`, so do not hold on to them."""

    def __init__(self, app: ThemedApp, launch: Launch) -> None:
        self.app = app
        self.message: tuple[str, str] | None = None
        self.dirty = asyncio.Event()
        """Set when the screen is out of date."""
        self._retired: list[Player] = []
        self.against_optimal = False
        """Whether exact values are Q*, and not each learner's own aim."""
        self._player_started = False
        self._finished_at: int | None = None
        self._set_up(launch, Pace(launch.speed), ())
        self.scene.view = launch.view

    def start_player(self) -> None:
        if not self._player_started:
            self._player_started = True
            self.app.run_worker(self.player.work(), group="learning")

    def open(self, launch: Launch, keep_breakpoints: bool = True) -> None:
        """Put this run away among the recent ones, and start another."""
        old, seen = self.player, self.scene
        if old.writing:
            self.when_current(lambda: self.open(launch, keep_breakpoints))
            return
        self.advice.stop()
        pace = Pace() if old.pace.rising else old.pace
        self._set_up(launch, pace, seen.snapshot.breakpoints if keep_breakpoints else ())
        self.scene.view, self.scene.inspector = seen.view, seen.inspector
        self.app.workers.cancel_group(self.app, "learning")
        self._retired.append(old)
        self.app.run_worker(self._retire(old))
        self.redraw()

    def reopen(self, launch: Launch) -> None:
        """Paused stays paused, unless it was only the end of the budget that paused it."""
        finished = self.scene.snapshot.step == self._finished_at
        self.open(replace(launch, paused=not (self.player.running or finished)))

    def restart(self, seed: int | None = None) -> None:
        self.scene.snapshot.setup.require_live()
        seed = self.launch.seed if seed is None else seed
        self.when_current(lambda: self.reopen(replace(self.current_launch(), seed=seed)))

    def open_remedy(self) -> None:
        launch, news = self.advice.remedied(
            self.current_launch(), self.scene.snapshot, self.scene.focus
        )
        self.open(launch)
        self.say(news, "good")

    def current_launch(self) -> Launch:
        """One that begins with what :set has changed so far, and says so in its specs."""

        snapshot, launch = self.scene.snapshot, self.launch
        agents = tuple(
            first if shot.agent == first else shot.agent.restated(snapshot.maze)
            for first, shot in zip(launch.agents, snapshot.panels, strict=True)
        )
        overrides = (*launch.overrides, *maze_overrides(snapshot.events, snapshot.step))
        loaded = replace(launch.loaded, maze=snapshot.maze)
        return replace(launch, loaded=loaded, agents=agents, overrides=overrides)

    def quit(self) -> None:
        if self.player.writing:
            self.say("Quitting once the file is written. Ctrl+c quits now, without it.", "warn")
            self.when_current(self.app.exit)
        else:
            self.app.exit()

    def save_work(self) -> None:
        self.advice.stop()
        for player in tuple(self._retired):
            player.close(save_unused=False)
        self.player.close(save_unused=True)

    @property
    def recorded(self) -> bool:
        """Whether it replays a user's script, and so cannot be changed or run again."""
        return bool(self.scene.snapshot.setup.replays)

    @property
    def settled(self) -> bool:
        """Whether the screen shows the outcome of every key so far."""
        return self.player.settled and not self.dirty.is_set()

    def when_current(self, show: Callable[[], object]) -> None:
        """At once if the snapshot is up to date, so that the next key goes to what is shown."""
        if self.player.waiting:
            self.player.submit(lambda _: None, lambda _: show())
        else:
            show()

    def toggle_play(self) -> None:
        self.steering = False
        self.player.toggle()

    def set_speed(self, speed: float) -> None:
        self.player.pace.set(speed)
        self.player.refresh()

    def travel[Result](
        self,
        move: Callable[[Timeline], Result],
        then: Callable[[Result], object] | None = None,
        doing: str = "Replaying",
    ) -> None:
        """Pause, and move along the timeline."""
        self.player.pause()
        self.player.submit(move, then, doing)

    def goto(self, step: int) -> None:
        self.scene.cell_first = False
        self.travel(lambda timeline: timeline.goto(step))

    def cursor(self) -> Cell:
        if self.scene.cursor is None:
            raise InputError("Choose a cell first, with the arrow keys or the mouse.")
        return self.scene.cursor

    def point_at(self, cell: Cell | None) -> None:
        self.scene.cursor, self.scene.cell_first = cell, cell is not None
        self.player.refresh()

    def hold_layer(self, layer: int | None = None) -> int:
        """Make all panels show one layer: by default, that of the focused panel."""
        snapshot = self.scene.snapshot
        if layer is None:
            held = self.scene.layer
            layer = snapshot.panels[self.scene.focus].layer if held is None else held
        if snapshot.maze.projection.layers > 1:
            self.scene.layer = layer
            self.player.refresh()
        return layer

    def redraw(self) -> None:
        self.dirty.set()

    def say(self, text: str, role: str = "text") -> None:
        """Shown in place of the legend until the next key."""
        self.message = text, role
        self.redraw()

    def clear_message(self) -> None:
        self.message = None
        self.redraw()

    def wanted(self) -> Wanted:
        scene, layer = self.scene, self.scene.layer
        if layer is None and scene.racing and self.player.running:
            layer = scene.snapshot.maze.start_layer  # the agent's would change in every frame
        return Wanted(scene.cursor, scene.view == "error", scene.focus, self.against_optimal, layer)

    def moved(self, snapshot: Snapshot) -> None:
        tour = self.launch.tour
        # A lesson's learner often fails on purpose, and a remedy would give the point away.
        if not (tour and tour.stage and self.launch.is_the_lessons_run):
            self.advice.follow(snapshot)
        self.scene.snapshot = snapshot
        self._show_advice()

    def _show_advice(self) -> None:
        self.scene.snapshot = self.advice.added_to(self.scene.snapshot)
        self.redraw()

    def stopped(self, stop: Stop | None) -> None:
        if stop is None:
            return
        panels = self.scene.snapshot.panels
        if stop.panel is None and self.recorded:
            self.say("The recording ends here.", "good")
        elif stop.panel is None and all(one.plan and one.plan.converged for one in panels):
            self.say("Converged: further sweeps would change nothing. b goes back.", "good")
        elif stop.panel is None:
            self._finished_at = self.scene.snapshot.step
            self.say(describe_budget_end(self.scene.snapshot), "good")
        else:
            self.scene.focus = stop.panel
            self.show_step()
            title = panels[stop.panel].agent.title
            change = "" if stop.place is None else self._show_update(stop, stop.panel, stop.place)
            self.say(f"Stopped in {title}: {stop.breakpoint}{change}", "warn")

    def show_step(self) -> None:
        """The user is looking at single steps, so the inspector is worth its room."""
        self.scene.cell_first = False
        if self.scene.inspector is None:
            self.scene.inspector = True

    def _show_update(self, stop: Stop, panel: int, place: int) -> str:
        """Turn the inspector to the update that a breakpoint caught, and say what it did."""
        snapshot, maze = self.scene.snapshot, self.scene.snapshot.maze
        self.scene.subject = Subject(panel, snapshot.step, place)
        update = snapshot.panels[panel].recent.updates[place]
        state, action, before, after = update[["state", "action", "before", "after"]].item()
        cell = "" if stop.breakpoint and stop.breakpoint.watched else f"{maze.cell_name(state)} "
        entry, write = cell + maze.glyphs[action], told_apart(before, after)
        return f", where {entry} went from {write(before)} to {write(after)}"

    def _set_up(self, launch: Launch, pace: Pace, breakpoints: tuple[Breakpoint, ...]) -> None:
        run = launch.run
        if not launch.saved:
            run = replace(run, breakpoints=usable(breakpoints, run.setup))
        self.launch = replace(launch, saved=None, autosave=None)
        self.player = Player(run, Autosaver(run, launch.autosave), pace, not launch.paused, self)
        if launch.saved:
            self.player.submit(lambda timeline: timeline.show_final_states())
        self.advice = PanelAdvice(self._show_advice)
        self.scene = Scene(Snapshot.before_start(run))
        if self.recorded:
            self.show_step()
        self._finished_at = None
        self.notes_shown, self.steering = bool(launch.notes), False
        self.opened_at, self._player_started = time.monotonic(), False
        remarks = launch.loaded.remarks
        self.message = (remarks, "warn") if remarks else None

    async def _retire(self, player: Player) -> None:
        try:
            await asyncio.to_thread(player.close, save_unused=False)
        except InputError as error:
            self.say(f"The last run could not be kept: {error}", "bad")
        self._retired.remove(player)
