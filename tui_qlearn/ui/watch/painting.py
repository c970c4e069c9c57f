"""Draws the view that was chosen on the grids of all panels, and words its legend."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_qlearn.display.glyphs import TIE
from tui_qlearn.display.spans import Line, Span
from tui_qlearn.display.tiles import places_of, teleport_ends, tile_looks
from tui_qlearn.learning.records import NO_STATE
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.tiles import CLIFF, GOAL, HOLE, WALL
from tui_qlearn.maze.window import Sample, Window
from tui_qlearn.timeline.snapshot import PanelShot
from tui_qlearn.ui.grid.canvas import CLOSING, GATE, Canvas
from tui_qlearn.ui.grid.geometry import CellSize
from tui_qlearn.ui.grid.overview import Block, Overview
from tui_qlearn.ui.grid.sides import Side, holds_numbers
from tui_qlearn.ui.numbers import squeezed
from tui_qlearn.ui.watch.backup import states_read
from tui_qlearn.ui.watch.heat import HEAT_DIGITS, HEAT_ROLES, HeatScale, Numbers
from tui_qlearn.ui.watch.scene import Scene
from tui_qlearn.ui.watch.views import DECLARED, OVERVIEW, PanelPart, View, view_of
from tui_qlearn.world.projection import Cell

_UPDATED, _READ = "*", "′"
_MOST_MARKED = 50
"""Of an overview's starts, and of its goals."""


class Painted(NamedTuple):
    grids: list[list[Line]]
    legend: list[Line]
    """Its entries, the most needed first."""


def paint_cells(scene: Scene, panels: range, window: Window, size: CellSize) -> Painted:
    view, parts, numbers, scale, legend = _read(scene, view_of(scene), panels, window)
    maze, grids, cramped = scene.snapshot.maze, [], False
    for panel, part in parts.items():
        canvas = Canvas(maze, part.tiles, part.window, maze.layout_at(part.shot.step), True)
        canvas.paint_actions(view.arrows(part), part.standable)
        if scale and view.by_action:
            _paint_sides(canvas, numbers[panel], scale)
        elif scale:
            _paint_heat(canvas, numbers[panel], scale, size, scene.shaded)
        if view.route and (route := part.shot.route) and route.end != "undecided":
            sound = route.steps or not maze.goals
            looks = {"role": "route"} if sound else {"role": "stray", "right": "?"}
            here = _on_layer(maze, route.states, part.shot.layer)
            if len(here) < len(route.states):
                elsewhere = part.window.mark(route.states, maze) & part.standable
                canvas.paint_where(elsewhere, role="elsewhere")
            canvas.paint_where(part.window.mark(here, maze) & part.standable, **looks)
        if view.flag and (flagged := view.flagged(part)) is not None:
            sign = view.flag.sign if size.width > 1 or not scene.shaded else ""
            canvas.paint_where(flagged, role=view.flag.role, left=sign)
        if part.shot.plan:
            _paint_backup(scene, part.shot, canvas)
        else:
            _paint_step(scene, panel, canvas, every_change=view.route)
        if scene.cursor:
            canvas.paint_cursor(scene.cursor)
        grids.append(canvas.lines(size))
        cramped = cramped or any(TIE in text for line in grids[-1] for text, _ in line)
    if cramped and not view.by_action:
        legend.append(_entry(TIE, "arrow", "tied actions"))
    if scale and view.by_action:
        legend.append(
            _entry(*("→", "title") if maze.has_map else ("1", "title underlined"), "best")
        )
        if scale.floor > -np.inf:
            legend.append(_entry("  ", "hole", "far lower"))
        if len(panels) > 1 and not holds_numbers(size, len(maze.actions)):
            legend.append(_entry("z", "key", "enlarges"))
    return Painted(grids, legend + _legend(scene, view, list(parts.values())))


def paint_overviews(scene: Scene, panels: range, window: Window, block: Block) -> Painted:
    view = DECLARED[scene.view]
    view = OVERVIEW if view.route else view
    view, parts, numbers, scale, legend = _read(scene, view, panels, window)
    maze, grids = scene.snapshot.maze, []
    tiles = {CLIFF: "cliff", HOLE: "hole", GOAL: "goal"}
    tiles |= {code: f"solid{look.colour}" for code, look in tile_looks(maze).items()}
    roles = ["floor", *HEAT_ROLES.tolist(), *tiles.values(), view.flag.role if view.flag else ""]
    marks: dict[Cell, Span] = dict.fromkeys(maze.starts[:_MOST_MARKED], ("S", "route"))
    marks |= dict.fromkeys(maze.goals[:_MOST_MARKED], ("G", "goal"))
    held = maze.cells_marked(maze.collected)[:_MOST_MARKED] if maze.collected else ()
    for panel, part in parts.items():
        grounds = np.zeros(part.tiles.shape, np.intp)
        if scale:
            grounds = np.where(np.isnan(numbers[panel]), 0, 1 + scale.levels(numbers[panel]))
        for tile, role in tiles.items():
            grounds[part.tiles == tile] = roles.index(role)
        if (flagged := view.flagged(part)) is not None:
            grounds[flagged] = len(roles) - 1
        shot = scene.snapshot.panels[panel]
        route = window.mark(shot.route.states if view.route and shot.route else np.empty(0), maze)
        agent = {} if shot.plan else {shot.cell: ("@", "agent")}
        if shot.plan and shot.plan.backup:
            agent = {maze.cell(shot.plan.backup.state): (_UPDATED, "agent")}
        layer = maze.layout(maze.layout_at(shot.step)).tiles[shot.layer]
        things = {
            (row, col): (maze.grid[row][col], tiles[code])
            for row, col in held
            if (code := int(layer[row, col])) in tiles
        }
        shown = marks | things | agent
        overview = Overview(
            part.tiles == WALL, route, grounds, roles, shown, Sample.whole(maze).stride
        )
        grids.append(overview.lines(block, scene.shaded and not scene.ascii_only))
    legend = [_entry("Z", "key", "zooms in"), *(legend if scene.shaded else [])]
    if view.route:
        sample = "━━" if scene.shaded and not scene.ascii_only else "oo"
        legend.append(_entry(sample, "ink:trail", "greedy route"))
    plans = [part.shot.plan for part in parts.values()]
    if not all(plans):
        legend.append(_entry("@", "agent", "agent"))
    if any(plan and plan.backup for plan in plans):
        legend.append(_entry(_UPDATED, "agent", "backed up"))
    return Painted(grids, legend)


def _read(
    scene: Scene, view: View, panels: range, window: Window
) -> tuple[View, dict[int, PanelPart], dict[int, Numbers], HeatScale | None, list[Line]]:
    """The view that can be shown, each panel's part and numbers, their scale, and its legend."""
    parts = {panel: PanelPart.of(scene.snapshot, panel, window) for panel in panels}
    if obstacle := view.obstacle(scene.snapshot):
        return View(), parts, {}, None, [[(obstacle, "warn")]]
    numbers = {at: read for at, part in parts.items() if (read := view.read(part)) is not None}
    scale = HeatScale.of(view, list(numbers.values())) if numbers else None
    legend = [[(f"{view.meaning} ", "muted"), *scale.legend(scene.shaded)]] if scale else []
    if view.flag:
        legend.append(_entry(f"{view.flag.sign}→ ", view.flag.role, view.flag.meaning))
    return view, parts, numbers, scale, legend


def _paint_heat(
    canvas: Canvas, numbers: Numbers, scale: HeatScale, size: CellSize, shaded: bool
) -> None:
    known, levels = ~np.isnan(numbers), scale.levels(numbers)
    canvas.paint_where(known, role=HEAT_ROLES[levels])
    if size.note_width:
        notes = np.empty(numbers.shape, object)
        gap = "" if canvas.maze.has_map else " "  # the action beside it is a number too
        width = size.note_width - len(gap)
        notes[known] = [gap + squeezed(number, width) for number in numbers[known].tolist()]
        canvas.paint_where(known, note=notes)
    elif not shaded:
        canvas.paint_where(known, left=HEAT_DIGITS[levels])


def _paint_sides(canvas: Canvas, numbers: Numbers, scale: HeatScale) -> None:
    places = places_of(canvas.maze.actions)
    roles = np.where(numbers < scale.floor, "hole", HEAT_ROLES[scale.levels(numbers)])
    for row, col in np.argwhere(~np.isnan(numbers[..., 0])).tolist():
        values = numbers[row, col].tolist()
        best = max(values) if max(values) > min(values) else None
        sides = zip(places, values, roles[row, col].tolist(), canvas.maze.glyphs, strict=False)
        canvas.paint(
            (canvas.view.top + row, canvas.view.left + col),
            sides=tuple(Side(*side[:3], side[3] if side[1] == best else "") for side in sides),
            glyph="",
            role="arrow",
        )


def _paint_step(scene: Scene, panel: int, canvas: Canvas, every_change: bool) -> None:
    """The agent, the cell of the update that the inspector shows, and the cell that it read."""
    shot, maze = scene.snapshot.panels[panel], scene.snapshot.maze
    updates = shot.recent.updates_of(shot.step)

    def shown(state: int) -> bool:
        return scene.layer is None or maze.projection.layer(state) == shot.layer

    if every_change:
        changed = updates["state"][updates["before"] != updates["after"]]
        changed = _on_layer(maze, changed, shot.layer)
        canvas.paint_where(canvas.view.mark(changed, maze), role="touched", right=_UPDATED)
    read = None
    for update in updates[scene.update_shown(panel) :][:1]:
        if update["source_state"] != NO_STATE and shown(update["source_state"]):
            read = maze.cell(update["source_state"])
            canvas.paint(read, role="read", right=_READ)
        if shown(update["state"]):
            canvas.paint(maze.cell(update["state"]), role="touched", right=_UPDATED)
    if shot.layer == shot.own_layer:
        canvas.paint(
            shot.cell, role="agent", glyph="@", left="", right=_READ if read == shot.cell else ""
        )


def _paint_backup(scene: Scene, shot: PanelShot, canvas: Canvas) -> None:
    """The cell that a planner has just backed up, and the cells that it read."""
    if not (shot.plan and shot.plan.backup):
        return
    maze, backup = scene.snapshot.maze, shot.plan.backup
    read = states_read(maze.world(maze.layout_at(shot.step - 1)), backup)
    for states, role, mark in ((read, "read", _READ), ([backup.state], "agent", _UPDATED)):
        here = _on_layer(maze, np.array(states, np.int64), shot.layer)
        canvas.paint_where(canvas.view.mark(here, maze), role=role, right=mark)


def _on_layer(maze: Maze, states: NDArray[Any], layer: int) -> NDArray[Any]:
    return np.asarray(states[maze.projection.layers_of(states) == layer])


def _legend(scene: Scene, view: View, parts: list[PanelPart]) -> list[Line]:
    """The entries for whatever else is on the grids."""
    maze, step = scene.snapshot.maze, scene.snapshot.step
    routes = [part.shot.route for part in parts if view.route and part.shot.route]
    entries: list[Line] = []
    if maze.layout_at(step) > maze.layout_at(step - 1):
        entries.append([("the walls have just changed; an agent in one restarts", "warn")])
    if view.blank:
        entries.append(_entry("·", "floor", view.blank))
    plans = [part.shot.plan for part in parts if part.shot.plan]
    acts = len(plans) < len(parts)
    if view.kept and not view.numbers:
        entries.insert(0, _entry("→", "arrow", view.meaning))
    if any(plan.backup for plan in plans):
        entries += [_entry(_UPDATED, "agent", "backed up"), _entry(_READ, "read", "read")]
    if view.route and acts:
        entries.append(_entry("@", "agent", "agent"))
    if view.route:
        entries.append(_entry("→", "route", "greedy route"))
    entries += _tile_entries(maze, parts if view.numbers else [])
    if view.route and maze.projection.layers > 1:
        entries.append(_entry("→", "elsewhere", "on other layers"))
    if step and acts:
        entries += [_entry(_UPDATED, "touched", "updated"), _entry(_READ, "read", "target read")]
    if maze.goals and any(not route.steps and route.end != "undecided" for route in routes):
        entries.append(_entry("?", "stray", "never arrives"))
    for change in maze.changes[maze.layout_at(step) :][:1]:
        entries.insert(2, _entry(GATE + CLOSING, "gate", f"change at step {change.step:,}"))
    if any(maze.wind):
        entries.append(_entry("↑1", "accent", "wind"))
    if any((part.tiles == CLIFF).any() for part in parts):
        entries.append(_entry("░░", "cliff", "cliff"))
    if view.route and maze.has_map:
        entries.append(_entry("·", "floor", "no preference yet"))
    return entries


def _tile_entries(maze: Maze, heat_maps: list[PanelPart]) -> list[Line]:
    """A tile that can be stood on takes a heat map's shade, and so has no colour of its own."""
    shaded = {code for part in heat_maps for code in np.unique(part.tiles[part.standable]).tolist()}
    entries = []
    for code, look in list(tile_looks(maze).items())[:_MOST_MARKED]:
        role = ("solid" if look.is_door else "tint") + look.colour
        if look.meaning != "stand":
            entries.append(_entry(look.char, "title" if code in shaded else role, look.meaning))
    return entries + [
        _entry(look.char, "title" if heat_maps else look.colour, look.meaning)
        for look in teleport_ends(maze).values()
    ]


def _entry(sample: str, role: str, meaning: str) -> Line:
    return [(sample, role), (f" {meaning}", "muted")]
