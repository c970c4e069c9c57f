"""Trying remedies for a failing panel in the background, and opening the one that works."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from tui_qlearn.errors import Cancelled, InputError
from tui_qlearn.experiments.parallel import Monitor
from tui_qlearn.learning.agent import Agent
from tui_qlearn.maze.model import Maze
from tui_qlearn.timeline.events import MAX_PANELS
from tui_qlearn.timeline.snapshot import Snapshot
from tui_qlearn.ui.launch import Launch
lazy from tui_qlearn.experiments.advice import Advice, advise_afresh
lazy from tui_qlearn.experiments.remedies import Attempt


class PanelAdvice:
    """For one run. A panel's trial begins with its first finding, and again after a :set."""

    def __init__(self, on_advice: Callable[[], None]) -> None:
        self._on_advice, self._monitor = on_advice, Monitor()
        self._trials: dict[int, tuple[Maze, Agent, asyncio.Task[Advice | None]]] = {}
        self._one_at_a_time = asyncio.Lock()

    def follow(self, snapshot: Snapshot) -> None:
        for panel, shot in enumerate(snapshot.panels):
            if shot.diagnosis and not self._trial(snapshot, panel):
                # `_try` looks itself up in `_trials`, so it must not start before it is stored.
                task = asyncio.create_task(self._try(snapshot, panel), eager_start=False)
                task.add_done_callback(lambda _: self._on_advice())
                self._trials[panel] = snapshot.maze, shot.agent, task

    def stop(self) -> None:
        self._monitor.cancel.set()

    def added_to(self, snapshot: Snapshot) -> Snapshot:
        """With what is known so far after each finding."""
        panels = (
            replace(shot, diagnosis=replace(shot.diagnosis, advice=self._text(snapshot, panel)))
            if shot.diagnosis
            else shot
            for panel, shot in enumerate(snapshot.panels)
        )
        return replace(snapshot, panels=tuple(panels))

    def has_remedy(self, snapshot: Snapshot) -> bool:
        return any(self._remedy(snapshot, panel) for panel in range(len(snapshot.panels)))

    def remedied(self, launch: Launch, snapshot: Snapshot, focus: int) -> tuple[Launch, str]:
        """The run with a remedy beside its panel, the focused one if it has one, and the news."""
        panel = max(
            range(len(snapshot.panels)),
            key=lambda one: (bool(self._remedy(snapshot, one)), one == focus),
        )
        if not (remedy := self._remedy(snapshot, panel)):
            raise InputError("No panel has a remedy to show.")
        agents, said = list(launch.agents), []
        if not _alike(remedy.agent, agents[panel]):
            if len(agents) == MAX_PANELS:
                raise InputError(f"There are {MAX_PANELS} panels already: s removes one.")
            agents.insert(panel + 1, remedy.agent)
            said.append(f"Panel {panel + 2} is the remedy, {remedy.agent.spec}.")
        shared = list(remedy.overrides)
        if remedy.budget != launch.budget:
            shared.append(str(remedy.budget))
        if shared:
            said.append(f"All panels now have {' and '.join(shared)}.")
        changed = replace(
            launch,
            loaded=replace(launch.loaded, maze=remedy.maze),
            agents=tuple(agents),
            budget=remedy.budget,
            overrides=launch.overrides + remedy.overrides,
            paused=False,
        )
        return changed, " ".join(said)

    def _remedy(self, snapshot: Snapshot, panel: int) -> Attempt | None:
        """Unless it is on show already."""
        remedy = self._found(snapshot, panel)
        return remedy if remedy and _panel_of(remedy, snapshot) is None else None

    def _found(self, snapshot: Snapshot, panel: int) -> Attempt | None:
        trial = self._trial(snapshot, panel)
        advice = trial.result() if trial and trial.done() and not trial.cancelled() else None
        failing = snapshot.panels[panel].diagnosis
        return advice.after.attempt if failing and advice and advice.after else None

    def _text(self, snapshot: Snapshot, panel: int) -> str:
        trial = self._trial(snapshot, panel)
        if not trial:
            return ""
        if not trial.done() or trial.cancelled():
            return "Trying remedies…"
        said = str(trial.result() or "")
        if not (remedy := self._found(snapshot, panel)):
            return said
        shown = _panel_of(remedy, snapshot)
        return (
            f"{said} Press a to see it." if shown is None else f"{said} That is panel {shown + 1}."
        )

    def _trial(self, snapshot: Snapshot, panel: int) -> asyncio.Task[Advice | None] | None:
        maze, agent, task = self._trials.get(panel, (None, None, None))
        return task if maze is snapshot.maze and agent is snapshot.panels[panel].agent else None

    async def _try(self, snapshot: Snapshot, panel: int) -> Advice | None:
        def work() -> Advice | None:
            agent, setup = snapshot.panels[panel].agent, snapshot.setup
            # One thread, so that the learners on the screen keep a core.
            return advise_afresh(snapshot.maze, agent, setup.budget, setup.seed, 1, self._monitor)

        async with self._one_at_a_time:
            try:
                return await asyncio.to_thread(work) if self._trial(snapshot, panel) else None
            except Cancelled:
                return None


def _alike(one: Agent, other: Agent) -> bool:
    return (one.learner, one.values) == (other.learner, other.values)


def _panel_of(remedy: Attempt, snapshot: Snapshot) -> int | None:
    if remedy.overrides or remedy.budget != snapshot.setup.budget:
        return None
    alike = (
        panel for panel, shot in enumerate(snapshot.panels) if _alike(shot.agent, remedy.agent)
    )
    return next(alike, None)
