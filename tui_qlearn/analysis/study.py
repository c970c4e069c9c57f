"""What a world and its rewards allow, whoever learns on it."""

from dataclasses import dataclass, replace

import numpy as np

from tui_qlearn.analysis.aims import Aim
from tui_qlearn.analysis.answers import cached
from tui_qlearn.analysis.exact import Solution, solve_world
from tui_qlearn.analysis.grades import QUICK, THOROUGH, Grade, grade_policy
from tui_qlearn.analysis.solver.evaluation import EndlessReward
from tui_qlearn.errors import InputError
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.tiles import HOLE
from tui_qlearn.world.actions import first_action
from tui_qlearn.world.model import BLOCKED, ENDS, RESTARTS, WINS, Mask, World
from tui_qlearn.world.search import UNREACHABLE, Distances, steps_from

_HOPELESS, _SHUNNED = 0.01, 0.25
_MOST_STATES_WITH_SLIP = 50_000


@dataclass(frozen=True)
class Diagnosis:
    kind: str
    finding: str
    advice: str = ""
    """What a trial of remedies found, once the app has run one."""

    def __str__(self) -> str:
        return f"{self.finding} {self.advice}".strip()


@dataclass(frozen=True)
class MazeStudy:
    states: int
    """Those in which an action can be chosen."""
    shortest: int | None
    """Steps from the first start to the nearest goal, if every chance falls well."""
    best: Grade | None = None
    """Of an optimal policy. None where there is none, or finding it would take too long."""
    fault: Diagnosis | None = None
    """Why no learner can do well here."""
    aims_at_goal: bool = True
    """False where the best plan is an ending of the author's own, or there is no goal."""
    shortest_is_optimal: bool = False
    """Whether the shortest path to a goal is known to have the best return."""


def study_maze(maze: Maze, gamma: float, layout: int = 0) -> MazeStudy:
    maze.require_exact_model()
    return _study(maze, layout, gamma, layout < len(maze.changes))


def is_shorter_better(maze: Maze, layout: int = 0) -> bool:
    """Return whether a path to a goal can be judged by its length alone.

    That holds if all goals have one reward, and all ordinary steps one that is not positive.
    """
    world, occurs = maze.world(layout), maze.layout(layout).occurs
    goal_rewards = set(world.mean_rewards[occurs & world.does(WINS)].tolist())
    step_rewards = set(world.mean_rewards[occurs & ~world.does(ENDS | BLOCKED | RESTARTS)].tolist())
    return len(goal_rewards) == 1 and len(step_rewards) <= 1 and max(step_rewards, default=0) <= 0


def best_grade(maze: Maze, gamma: float, layout: int = 0) -> Grade | None:
    """A study's `best`, also on the large slippery mazes that a study does not wait for."""
    return study_maze(maze, gamma, layout).best or grade_of_aim(maze, layout, Aim(gamma), THOROUGH)


def grade_of_aim(maze: Maze, layout: int, aim: Aim, effort: int = QUICK) -> Grade | None:
    """Of the greedy policy of a learner that has reached its aim. None if that is unknown."""
    try:
        return grade_policy(maze, layout, aim.values(maze, layout).policy, effort)
    except InputError:
        return None


@cached
def _study(maze: Maze, layout: int, gamma: float, may_open_later: bool) -> MazeStudy:
    world = maze.world(layout)
    steps = maze.layout(layout).steps_to_goal[world.starts]
    study = MazeStudy(int(world.standable.sum()), maze.layout(layout).shortest)
    solution, loiters_at = None, None
    if best := _shortest_is_best(maze, layout, gamma, steps):
        study = replace(study, best=best, shortest_is_optimal=True)
    elif not (world.slips and study.states > _MOST_STATES_WITH_SLIP):
        try:
            solution = Aim(gamma).values(maze, layout)
            study = replace(study, best=grade_policy(maze, layout, solution.policy))
        except EndlessReward as endless:
            loiters_at = endless.state
        except InputError:  # beyond the solver, so nothing is known against the rewards
            pass

    if study.shortest is None:
        met = world.outcome[world.standable & (steps_from(world, world.starts[:1]) >= 0)]
        has_goal = maze.goals or (maze.layout(layout).occurs & world.does(WINS)).any()
        if may_open_later or not has_goal or _prizes(world)[met].any():
            return replace(study, aims_at_goal=False)
        finding = f"No path leads from the start at {maze.cell_name(world.starts[0])} to a goal."
        return replace(study, fault=Diagnosis("no-path", finding))
    if loiters_at is not None:
        return replace(study, fault=_loitering(maze, loiters_at))
    if study.best and study.best.success >= _SHUNNED:
        return study
    way = (solution and not world.slips and solution.route.steps) or study.shortest
    if way > maze.step_limit:
        finding = f"Episodes are cut off at {maze.step_limit:,} steps; the goal is {way:,} away."
        return replace(study, fault=Diagnosis("cut-off", finding))
    return _why_the_best_misses(maze, layout, solution, study) if solution else study


def _shortest_is_best(maze: Maze, layout: int, gamma: float, steps: Distances) -> Grade | None:
    """The shortest path's grade, if arithmetic alone shows that it is a best plan.

    Most mazes are like that, and it spares them the time that the solver takes to compile.
    """
    world, limit = maze.world(layout), maze.step_limit
    if world.slips or (steps == UNREACHABLE).any():
        return None
    pay, used = world.mean_rewards, maze.layout(layout).occurs
    goals, endings = pay[used & world.does(WINS)], pay[used & world.does(ENDS) & ~world.does(WINS)]
    step, goal = max(pay[used & ~world.does(ENDS)], default=0.0), goals.max()
    walks, furthest = pay[used & ~world.does(ENDS | BLOCKED | RESTARTS)], int(steps.max())
    counted = furthest - 1 if gamma == 1 else (1 - gamma ** (furthest - 1)) / (1 - gamma)
    if not (
        step <= 0
        and (walks == step).all()
        and (goals == goal).all()
        and (goal * (1 - gamma) >= step if step else goal >= 0)
        and (endings <= step * counted + gamma ** (furthest - 1) * goal).all()
    ):
        return None
    success, length = float((steps <= limit).mean()), float(np.minimum(steps, limit).mean())
    walked, won = float((length - success) * step), float(success * goal)
    return Grade(success, walked + won, length, abs(walked) + abs(won), success)


def _why_the_best_misses(
    maze: Maze, layout: int, solution: Solution, study: MazeStudy
) -> MazeStudy:
    world, best = maze.world(layout), study.best
    assert best
    try:
        chance = _best_chance(maze, layout) if world.slips else 1.0
    except InputError:
        return study
    if chance < _HOPELESS:
        odds = f"about 1 try in {1 / chance:,.0f}" if chance > 1e-6 else "hardly any try"
        finding = f"The goal is reachable only on paper: {odds} arrives."
        return replace(study, fault=Diagnosis("on-paper", finding))
    if best.success >= _SHUNNED * chance:
        return study

    # The nearest move that the best plan means to make, and that ends away from a goal.
    steps = steps_from(world, world.starts, solution.policy)
    states = np.flatnonzero(world.standable & (steps >= 0))
    moves = states, first_action(solution.policy[states])
    jumps = np.flatnonzero((world.does(ENDS) & ~world.does(WINS))[world.outcome[moves]])
    if best.ends - best.success < 0.5 or not len(jumps):
        return replace(study, fault=_loitering(maze, solution.route.last_choice))
    jump = jumps[steps[states[jumps]].argmin()]
    if _prizes(world)[world.outcome[moves][jump]]:
        return replace(study, aims_at_goal=False)
    where = maze.cell_name(world.next_state[moves][jump])
    finding = f"The rewards pay for jumping into the hole at {where}."
    return replace(study, fault=Diagnosis("hole-pays", finding))


def _best_chance(maze: Maze, layout: int) -> float:
    """Of a policy that cares for nothing but arriving before the cut-off."""
    world = maze.world(layout)
    careful = world._replace(
        rewards=world.does(WINS)[:, None].astype(float),
        reward_counts=np.ones_like(world.reward_counts),
    )
    policy = solve_world(careful, 1 - 1 / (maze.step_limit + 1)).policy
    return grade_policy(maze, layout, policy).success


def _prizes(world: World) -> Mask:
    """[outcome]: the endings of the author's own that pay."""
    prizes = world.does(ENDS) & (world.mean_rewards > 0)
    prizes[HOLE : HOLE + 1] = False
    return prizes


def _loitering(maze: Maze, state: int) -> Diagnosis:
    finding = f"The rewards pay for loitering at {maze.cell_name(state)}, not finishing."
    return Diagnosis("loitering-pays", finding)
