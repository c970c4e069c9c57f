"""The lower sections of a panel: this step's sums, the cursor's cell and the log."""

from tui_qlearn.display.spans import Line, width_of
from tui_qlearn.maze.model import Maze
from tui_qlearn.timeline.snapshot import Exact, PanelShot
from tui_qlearn.ui.numbers import fixed
from tui_qlearn.ui.watch.backup import explain_backup
from tui_qlearn.ui.watch.inspector import error_line, explain, log_line
from tui_qlearn.ui.watch.recorded_step import explain_recorded
from tui_qlearn.ui.watch.scene import Scene
from tui_qlearn.world.actions import get_preferred_actions
from tui_qlearn.world.projection import Cell

_STEP_ROWS = 7


def detail_sections(
    scene: Scene, panel: int, width: int, height: int
) -> list[tuple[Line, list[Line], list[int]]]:
    """The step, the cursor's cell and the log, as far as they fit: titles, rows and steps."""
    shot, maze = scene.snapshot.panels[panel], scene.snapshot.maze
    step = shot.step
    sections: list[tuple[Line, list[Line], list[int]]] = []
    cell_rows = len(maze.actions) + 2 if scene.cursor else 0
    both = height >= _STEP_ROWS + cell_rows
    if height and (both or not (scene.cursor and scene.cell_first)):
        rows = min(height - 1 - cell_rows * both, _STEP_ROWS)
        updates, shown = shot.recent.updates_of(step), scene.update_shown(panel)
        title: Line = [
            (
                f"update {shown + 1:,} of {len(updates):,}" if len(updates) > 1 else "this step",
                "muted",
            )
        ]
        said: list[Line] = [[("no step yet: ", "muted"), ("n", "key"), (" takes one", "muted")]]
        if shot.plan and step:
            world = maze.world(maze.layout_at(step - 1))
            title, said = explain_backup(maze, world, shot, shown, width, rows)
        elif len(shot.recent.steps) and scene.snapshot.setup.replays:
            said = explain_recorded(scene, panel, width, rows)
        elif len(shot.recent.steps):
            said = explain(maze, shot, shown, width, rows)
            for update in updates[shown : shown + 1]:
                room = width - width_of(title) - 3
                title += [(", ", "muted"), *error_line(shot.agent, update, room, worked=False)]
        sections.append((title, said + [[]] * (rows - len(said)), []))
        height -= rows + 1
    if scene.cursor and height and (both or scene.cell_first):
        values = _cell(maze, step, shot, scene.cursor)[: height - 1]
        name = maze.cell_name(maze.state(scene.cursor))
        sections.append(([(f"{'cell' if maze.has_map else 'state'} {name}", "title")], values, []))
        height -= len(values) + 1
    if height >= 4:
        steps = shot.recent.steps[::-1][: height - 1]
        log = [log_line(maze, record, width) for record in steps]
        sections.append(([("recent steps", "muted")], log, steps["step"].tolist()))
    return sections


def _cell(maze: Maze, step: int, shot: PanelShot, cell: Cell) -> list[Line]:
    if not maze.world(maze.layout_at(step)).standable[maze.state(cell, shot.layer)]:
        return [[("no action is chosen here", "muted")]] + [[]] * len(maze.actions)
    if not shot.window.holds(cell):  # the next snapshot will
        return [[]]
    at = cell[0] - shot.window.top, cell[1] - shot.window.left
    heading = "aim" if isinstance(shot.exact, Exact) and shot.exact.name != "Q*" else "Q*"
    rows: list[Line] = [[(f"{'':2}{'value':>10}{heading:>10}{'visits':>12}", "muted")]]
    preferred = get_preferred_actions(shot.greedy[at], len(maze.actions))
    for action in range(len(maze.actions)):
        exact, optimal = "…" if shot.exact == PanelShot.exact else "–", False
        if isinstance(shot.exact, Exact):
            exact, optimal = fixed(shot.exact.q[at][action]), shot.exact.optimal[at] >> action & 1
        role = "title" if preferred >> action & 1 else "text"
        rows.append(
            [
                (f"{maze.glyphs[action]} {fixed(shot.q[at][action]):>10}", role),
                (f"{exact:>10}", "good" if optimal else "text"),
                (f"{shot.visits[at][action]:>12,}", "text"),
            ]
        )
    return rows
