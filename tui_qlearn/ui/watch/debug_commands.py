"""The main screen's commands that move through time and look into it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from tui_qlearn.errors import InputError
from tui_qlearn.timeline.breakpoints import Breakpoint
from tui_qlearn.timeline.causes import last_flip, source_of_target
from tui_qlearn.timeline.printing import require_exact_values
from tui_qlearn.timeline.review import review
from tui_qlearn.timeline.subject import Departure, Subject
from tui_qlearn.ui.watch.marks import Marks
from tui_qlearn.ui.watch.session import RunSession
lazy from tui_qlearn.timeline.timeline import Stop, Timeline
lazy from tui_qlearn.ui.screens.breakpoints import BreakpointMenu

_SLIDES = 40
"""Presses of [ or ] from one end of the timeline to the other."""


class DebugCommands:
    def __init__(self, session: RunSession) -> None:
        self._session = session
        self.marks = Marks(session)

    def step(self) -> None:
        self._session.show_step()
        self._session.travel(lambda timeline: timeline.play(1), self._session.stopped)

    def back(self) -> None:
        self._session.show_step()
        self._session.travel(lambda timeline: timeline.goto(timeline.step - 1))

    def next_episode(self) -> None:
        panel = self._session.scene.focus
        self._session.travel(lambda timeline: timeline.next_episode(panel), self._session.stopped)

    def previous_episode(self) -> None:
        panel = self._session.scene.focus
        self._session.travel(lambda timeline: timeline.previous_episode(panel))

    def slide(self, by: int) -> None:
        def slide(timeline: Timeline) -> None:
            wanted = timeline.step + by * -(-timeline.furthest // _SLIDES)
            timeline.goto(min(wanted, timeline.furthest))

        self._session.travel(slide)

    def search(self, forward: bool) -> None:
        def find(timeline: Timeline) -> Stop:
            if not any(point.enabled for point in timeline.breakpoints):
                raise InputError(
                    "No breakpoint is on. B has ready ones, and :break takes your own."
                )
            reach = f"up to step {timeline.search_limit():,}" if forward else "before this step"
            if stop := timeline.continue_forward() if forward else timeline.continue_backward():
                return stop
            raise InputError(f"Nothing found: no breakpoint is hit {reach}.")

        self._session.travel(find, self._session.stopped, "Searching")

    def add_breakpoint(self, point: Breakpoint) -> None:
        setup = self._session.scene.snapshot.setup
        readings = point.matcher(setup).readings
        warning = "" if point.watched else review(point.condition, setup)

        def add(timeline: Timeline) -> int:
            require_exact_values(timeline, readings)
            switched_off = replace(point, enabled=False)
            points = [point if one == switched_off else one for one in timeline.breakpoints]
            timeline.breakpoints = [*points, point]
            return timeline.breakpoints.index(point) + 1

        def tell(number: int) -> None:
            advice = "c continues to it, and C goes back to it."
            if warning:
                self._session.say(f"Breakpoint {number} is set. {warning}", "warn")
            else:
                self._session.say(f"Breakpoint {number}: {point}. {advice}")

        self._session.player.submit(add, tell)

    def _set_breakpoints(self, points: Sequence[Breakpoint]) -> None:
        self._session.player.submit(lambda timeline: setattr(timeline, "breakpoints", points))

    def list_breakpoints(self) -> None:
        def show() -> None:
            now = self._session.scene.snapshot
            self._session.app.push_screen(BreakpointMenu(now, self._set_breakpoints))

        self._session.when_current(show)

    def watch_cursor(self) -> None:
        self.add_breakpoint(Breakpoint(watched=self._session.cursor()))

    def why(self) -> None:
        scene, cell = self._session.scene, self._session.cursor()
        maze, panel, layer = scene.snapshot.maze, scene.focus, self._session.hold_layer()

        def find(timeline: Timeline) -> tuple[Subject, str]:
            flip = last_flip(timeline, panel, cell, scene.subject, layer)
            ties = "; later flips only broke near-ties" if flip.passed_ties else ""
            found = f"This flipped the arrow at {maze.cell_name(maze.state(cell))}{ties}."
            return flip.subject, f"{found} w: an earlier flip. f: follow it. F: back."

        self._trace(find)

    def follow(self) -> None:
        scene, panel = self._session.scene, self._session.scene.focus
        advice = "This wrote the value that the target used. f: follow it further. F: back."
        self._trace(lambda timeline: (source_of_target(timeline, panel, scene.subject), advice))

    def _trace(self, find: Callable[[Timeline], tuple[Subject, str]]) -> None:
        """Go to an update and say what it is, leaving a way back."""
        scene = self._session.scene

        def go(timeline: Timeline) -> tuple[Subject, str]:
            left = Departure(timeline.step, scene.focus, scene.subject, scene.cursor, scene.layer)
            timeline.goto(timeline.get_visible_step(scene.focus))
            try:
                found = find(timeline)
            except InputError:
                if timeline.step != left.step:
                    timeline.goto(left.step)
                    timeline.show_final_states()
                raise
            timeline.way_back.append(left)
            return found

        self._session.travel(go, lambda found: self._look_at(*found), "Searching")

    def next_update(self, by: int) -> None:
        scene = self._session.scene
        step = scene.snapshot.panels[scene.focus].step
        count = len(scene.snapshot.panels[scene.focus].recent.updates_of(step))
        place = (scene.update_shown(scene.focus) + by) % max(count, 1)
        scene.subject = Subject(scene.focus, step, place)
        self._session.show_step()

    def toggle_steering(self) -> None:
        self._session.steering = not self._session.steering
        if self._session.steering:
            self._session.scene.layer = None
            self._session.point_at(None)
            self._session.show_step()
            self._session.player.pause()
            self._session.say(
                "You have the wheel: every learner makes the move you choose, and learns from it."
            )

    def steer(self, action: str) -> None:
        actions = self._session.scene.snapshot.maze.actions
        if action in actions:
            self._session.travel(
                lambda timeline: timeline.steer(actions.index(action)), self.tell_set_aside
            )

    def steer_by_glyph(self, glyph: str) -> None:
        maze = self._session.scene.snapshot.maze
        self.steer(maze.actions[maze.glyphs.index(glyph)])

    def tell_set_aside(self, steps: int, done: str = "") -> None:
        if steps:
            self._session.say(
                f"{done}The {steps:,} steps that came after are set aside: u brings them back.",
                "warn",
            )
        elif done:
            self._session.say(f"{done}u undoes it.")

    def undo(self) -> None:
        self._session.travel(
            lambda timeline: timeline.undo(), lambda _: self._session.say("Undone.")
        )

    def _look_at(self, subject: Subject, advice: str) -> None:
        snapshot = self._session.scene.snapshot
        update = snapshot.panels[subject.panel].recent.updates_of(subject.step)[subject.place]
        self._session.hold_layer(snapshot.maze.projection.layer(update["state"]))
        self._session.point_at(snapshot.maze.cell(update["state"]))
        self._session.scene.subject, self._session.scene.inspector = subject, True
        self._session.show_step()
        self._session.say(advice)
