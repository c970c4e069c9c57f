"""A panel's greedy policy in words: in one line for the panel, and in full for the `d` dialog."""

from tui_qlearn.display.spans import Line, first_that_fits
from tui_qlearn.maze.model import Maze
from tui_qlearn.timeline.snapshot import Exact, PanelShot
from tui_qlearn.ui.numbers import fixed, plain
from tui_qlearn.ui.watch.scene import Scene
from tui_qlearn.wording import counted
lazy from tui_qlearn.analysis.grades import Grade
lazy from tui_qlearn.analysis.suitability import describe_mismatch

_FAILURES = {
    "loop": "loops",
    "wall": "hits a wall",
    "cliff": "falls",
    "hole": "ends with no goal",
    "undecided": "meets a tie",
}
_STOCHASTIC_TOLERANCE, _ROUNDING_TOLERANCE = 0.05, 1e-9
"""How far a policy may fall short of the optimal one, as a fraction, and be shown as optimal."""
_DISPLAY_TOLERANCE = 1e-3
"""A smaller difference does not show in the digits of a return."""
_LABEL = ("greedy policy ", "muted")


def format_evaluation(scene: Scene, panel: PanelShot, width: int) -> Line:
    """Return the longest wording of the policy's evaluation that fits in `width` columns."""
    wordings = _list_wordings(scene.snapshot.maze, panel)
    if not (isinstance(panel.exact, Exact) and panel.exact.rms_error is not None):
        return first_that_fits(width, *wordings)
    error: Line = [("rms error ", "muted"), (fixed(panel.exact.rms_error), "text")]
    short_name = "Q*" if panel.exact.name == "Q*" else "its aim"
    in_full, in_brief = (
        [*error, (f" from {name}", "muted")] for name in (panel.exact.name, short_name)
    )
    both = ([*wording, ("  ", "text"), *in_full] for wording in wordings)
    return first_that_fits(width, *both, in_full, in_brief, error)


def describe_status(scene: Scene, panel: PanelShot) -> str:
    """Return the panel's own evaluation as a sentence, followed by its diagnosis."""
    maze = scene.snapshot.maze
    line = "".join(text for text, _ in _list_wordings(maze, panel)[0]).replace("  ", ", ")
    sentences = [f"{line[0].upper()}{line[1:]}."]
    if panel.diagnosis:
        sentences.append(str(panel.diagnosis))
    elif not scene.snapshot.setup.replays:  # a recording's notes give its verdict
        pending = "It is still learning, so it has not been diagnosed yet."
        sentences.append("No fault was found." if panel.is_diagnosed else pending)
        layout = maze.layout_at(panel.step)
        sentences.append(describe_mismatch(maze, layout, panel.agent, panel.history))
    return " ".join(filter(None, sentences))


def _list_wordings(maze: Maze, panel: PanelShot) -> list[Line]:
    """Return the wordings, longest first: of the route, or of the return where that says more."""
    if not maze.has_exact_model:
        return [[("not graded: the world is not known", "muted")]]
    grade, study = panel.grade, panel.study
    if panel.by_chance or (study and not study.shortest and not study.fault):
        if panel.undecided or not (grade and study):
            return [[_LABEL, ("none yet" if panel.undecided else "…", "text")]]
        if study.shortest:
            return _list_success_wordings(panel, grade, study.best)
        return _list_return_wordings(panel, grade, study.best)
    wordings = _list_route_wordings(maze, panel)
    route = panel.route
    if not (route and grade and study) or study.shortest_is_optimal or route.end == "undecided":
        return wordings
    # The rewards differ between routes, so the return says more than the length.
    returns, optimal = _format_return(panel, grade, study.best)
    longest = [[*wording, ("  ", "text"), *returns, *optimal] for wording in wordings]
    if route.steps or not study.aims_at_goal:
        return longest + _list_return_wordings(panel, grade, study.best)
    return longest + wordings


def _is_near_optimal(grade: Grade, best: Grade | None, tolerance: float) -> bool:
    return best is not None and grade.mean_return >= best.mean_return - tolerance * best.stakes


def _format_return(panel: PanelShot, grade: Grade, best: Grade | None) -> tuple[Line, Line]:
    """Return the spans for the policy's return, and those for the optimal policy's."""
    tolerance = _STOCHASTIC_TOLERANCE if panel.by_chance else _ROUNDING_TOLERANCE
    role = "good" if _is_near_optimal(grade, best, tolerance) else "text"
    number = ("" if grade.exact else "~") + fixed(grade.mean_return)
    returns: Line = [("returns ", "muted"), (number, role)]
    if best is None:
        return returns, []
    # These returns are undiscounted, so a policy can exceed the one that is optimal at its gamma.
    exceeds_best = (
        grade.exact and best.exact and not _is_near_optimal(best, grade, _DISPLAY_TOLERANCE)
    )
    label = f"optimal at γ {plain(panel.agent['gamma'])}:" if exceeds_best else "optimal"
    return returns, [(f" ({label} {fixed(best.mean_return)})", "muted")]


def _list_return_wordings(panel: PanelShot, grade: Grade, best: Grade | None) -> list[Line]:
    returns, optimal = _format_return(panel, grade, best)
    # Unlabelled, it would pass for the return of a policy that is being evaluated.
    brief: Line = [("greedy ", "muted"), *returns]
    return [[_LABEL, *returns, *optimal], [*brief, *optimal], brief, returns]


def _list_success_wordings(panel: PanelShot, grade: Grade, best: Grade | None) -> list[Line]:
    returns, optimal_return = _format_return(panel, grade, best)
    succeeds = best is not None and grade.success >= (1 - _STOCHASTIC_TOLERANCE) * best.success > 0
    is_optimal = succeeds and _is_near_optimal(grade, best, _STOCHASTIC_TOLERANCE)
    rate = ("" if grade.exact else "~") + _format_percent(grade.success)
    arrives: Line = [("arrives ", "muted"), (rate, "good" if is_optimal else "text")]
    both: Line = [
        *arrives,
        (f" (optimal {_format_percent(best.success)})" if best else "", "muted"),
    ]
    full_line = [*both, ("  ", "text"), *returns, *optimal_return]
    if succeeds and not is_optimal:  # it is the return that falls short
        return [[_LABEL, *full_line], full_line, *_list_return_wordings(panel, grade, best)]
    return [
        [_LABEL, *full_line],
        full_line,
        [*both, (" ", "text"), *returns],
        [_LABEL, *both],
        both,
        arrives,
    ]


def _format_percent(probability: float) -> str:
    """Only a certainty is 100%, and only an impossibility 0%."""
    if 0.995 <= probability < 1:
        return ">99%"
    return "<1%" if 0 < probability <= 0.005 else f"{probability:.0%}"


def _list_route_wordings(maze: Maze, panel: PanelShot) -> list[Line]:
    route, study = panel.route, panel.study
    shortest = study.shortest if study and study.shortest_is_optimal else None
    if route is None:
        long = short = [("none yet", "text")]
    elif route.steps is None:
        cell = maze.cell_name(route.states[-1] if route.end == "hole" else route.last_choice)
        is_failure = route.end != "undecided" and (not study or study.aims_at_goal)
        long = [(f"{_FAILURES[route.end]} at {cell}", "warn" if is_failure else "text")]
        short = [("none yet", "text") if route.end == "undecided" else ("never arrives", "warn")]
    elif route.steps == shortest:
        short = [(f"{route.steps:,}", "good")]
        long = [(f"{counted(route.steps, 'step')} (shortest)", "good")]
    else:
        short = [(f"{route.steps:,}", "text")]
        against = f" (shortest {shortest:,})" if shortest else ""
        long = [(counted(route.steps, "step"), "text"), (against, "muted")]
    label, brief = ("greedy route ", "muted"), ("route ", "muted")
    return [[label, *long], [brief, *long], [brief, *short]]
