"""`tui-qlearn run --steps 0`: tables graded as they are."""

from collections.abc import Sequence

from rich.columns import Columns
from rich.console import Group
from rich.text import Text

from tui_qlearn.analysis.grades import Grade, grade_policy
from tui_qlearn.analysis.study import best_grade
from tui_qlearn.cli.output import show, show_json
from tui_qlearn.cli.progress import watching
from tui_qlearn.display.pictures import Picture, Policy
from tui_qlearn.errors import InputError
from tui_qlearn.learning.agent import Agent
from tui_qlearn.learning.learners import make_learner
from tui_qlearn.maze.model import Maze


def report_tables(maze: Maze, agents: Sequence[Agent], json: bool, ascii_only: bool) -> None:
    if not all(agent["init"] for agent in agents):
        raise InputError(
            "with no steps there must be a table to grade: --agent q-learning,init=FILE"
        )
    reports, policies, parts = [], [], []
    for agent in agents:
        learner = make_learner(maze, agent, 0)
        with watching("Evaluating"):
            grade, best = grade_policy(maze, 0, learner.greedy), best_grade(maze, agent["gamma"])
        reports.append(
            {
                "name": agent.spec,
                "best_success": best and best.success,
                "best_return": best and best.mean_return,
                "best_exact": best and best.exact,
                "runs": [
                    {
                        "greedy_success": grade.success,
                        "greedy_return": grade.mean_return,
                        "greedy_exact": grade.exact,
                    }
                ],
            }
        )
        policies.append(Policy(agent["init"].name, learner))
        rows = [Text(agent["init"].name, "bold")]
        for label, field in (("chance of arriving", "success"), ("expected return", "mean_return")):
            against = f" (optimal {_figure(best, field)})" if best else ""
            rows.append(Text.assemble((f"{label:<20}", "dim"), _figure(grade, field), against))
        parts.append(Group(*rows))
    if json:
        show_json({"agents": reports})
        return
    title = Text(f"{maze.name}, with no learning", "bold")
    pictured = Picture(maze.name, policies=policies)
    show(title, "", Columns(parts, padding=(1, 4)), pictured, ascii_only=ascii_only)


def _figure(grade: Grade, field: str) -> str:
    return f"{'' if grade.exact else '~'}{getattr(grade, field):z,.4g}"
