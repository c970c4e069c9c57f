"""The present moment and view, as a figure for slides."""

from pathlib import Path

from tui_qlearn.display.figure_files import check_figure
from tui_qlearn.display.pictures import MazeMap, Picture
from tui_qlearn.display.settings import settings_lines
from tui_qlearn.errors import InputError, printable
from tui_qlearn.files import atomic_write
from tui_qlearn.timeline.snapshot import Snapshot
from tui_qlearn.ui.watch.returns_chart import panel_labels, returns_chart
from tui_qlearn.ui.watch.session import RunSession
from tui_qlearn.ui.watch.views import DECLARED, PanelPart, View
from tui_qlearn.world.actions import get_preferred_actions
lazy from tui_qlearn.display.figures import write_figure


def export_picture(session: RunSession, path: Path) -> None:
    check_figure(":export picture", path.name)

    def write(picture: Picture) -> list[str]:
        with atomic_write(path) as stream:
            return write_figure(stream, path.name, picture)

    def written(warnings: list[str]) -> None:
        session.say(
            ", but ".join([f"Wrote {path}", *warnings]) + ".", "warn" if warnings else "good"
        )

    def begin() -> None:
        snapshot, view = session.scene.snapshot, session.scene.view
        title = session.launch.title or snapshot.maze.name
        session.player.submit(
            lambda _: write(_picture(snapshot, view, title)), written, "Drawing", writes=True
        )

    session.player.pause()
    session.when_current(begin)


def _picture(snapshot: Snapshot, view_name: str, title: str) -> Picture:
    view, labels = DECLARED[view_name], panel_labels(snapshot)
    if obstacle := view.obstacle(snapshot):
        raise InputError(f"this view cannot be drawn: {obstacle}")
    notes = settings_lines(zip(labels, (shot.agent for shot in snapshot.panels), strict=True))
    if view.flag:
        notes.append(f"Red frames: {view.flag.meaning}")
    begun = any(shot.history.episodes for shot in snapshot.panels)
    return Picture(
        f"{printable(title)}: step {snapshot.step:,}, seed {snapshot.setup.seed}",
        charts=[returns_chart(snapshot)] if begun else [],
        maps=[_map(snapshot, panel, view, label) for panel, label in enumerate(labels)],
        notes=notes,
        shading=view.meaning,
    )


def _map(snapshot: Snapshot, panel: int, view: View, label: str) -> MazeMap:
    shot, maze = snapshot.panels[panel], snapshot.maze
    part = PanelPart.of(snapshot, panel, shot.window)
    numbers = (view if maze.has_map else DECLARED["actions"]).read(part)
    route = shot.route.states.tolist() if shot.route and shot.route.end != "undecided" else ()
    if shot.step != snapshot.step:
        label += f", at step {shot.step:,}"
    return MazeMap(
        f"{label}\n{maze.layer_name(shot.layer)}".strip(),
        maze,
        part.tiles,
        get_preferred_actions(shot.greedy, len(maze.actions)) * part.standable,
        route,
        colour=panel,
        numbers=numbers,
        flagged=view.flagged(part),
        agent=shot.cell if shot.layer == shot.own_layer else None,
        layer=shot.layer,
        corner=(shot.window.top, shot.window.left),
    )
