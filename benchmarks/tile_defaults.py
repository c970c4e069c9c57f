"""How often the default settings fall short of the optimal return on mazes with tiles.

A learner falls short on a maze if its greedy policy's expected return, as a mean over SEED_COUNT
seeds, is below the optimal policy's by more than the tolerance: the larger of one step's cost
and RELATIVE_TOLERANCE of the optimal policy's expected sum of absolute rewards.
"""

from itertools import islice
from statistics import fmean, median
from typing import NamedTuple

from benchmarks.tile_mazes import generate_tile_mazes
from tui_qlearn.analysis.grades import grade_policy
from tui_qlearn.analysis.study import best_grade
from tui_qlearn.experiments.runs import trained
from tui_qlearn.learning.agent import make_agent, make_budget
from tui_qlearn.maze.model import Maze
from tui_qlearn.settings.learning import DEFAULT_AGENTS

SEED_COUNT = 10
RELATIVE_TOLERANCE = 0.05
MAZE_COUNT = 400
FIRST_MAZE_SEED = 100_000  # the rules were tuned on seeds below 10,000


class Measurement(NamedTuple):
    mean_return: float
    optimal_return: float
    tolerance: float
    mean_steps: float

    @property
    def falls_short(self) -> bool:
        return self.optimal_return - self.mean_return > self.tolerance


def measure_defaults(maze: Maze, algorithm_name: str) -> Measurement:
    agent, budget = make_agent(algorithm_name, maze), make_budget(maze)
    optimal = best_grade(maze, agent["gamma"])
    assert optimal
    learners = [trained(maze, agent, budget, seed) for seed in range(SEED_COUNT)]
    return Measurement(
        fmean(grade_policy(maze, 0, learner.greedy).mean_return for learner in learners),
        optimal.mean_return,
        max(-maze.rewards_in_force["step"], RELATIVE_TOLERANCE * optimal.stakes),
        fmean(learner.steps for learner in learners),
    )


def main() -> None:
    mazes = dict(islice(generate_tile_mazes(FIRST_MAZE_SEED), MAZE_COUNT))
    for name in DEFAULT_AGENTS:
        step_counts, shortfall_count = [], 0
        for seed, maze in mazes.items():
            measurement = measure_defaults(maze, name)
            step_counts.append(measurement.mean_steps)
            if measurement.falls_short:
                shortfall_count += 1
                returns = f"{measurement.mean_return:.4g} of {measurement.optimal_return:.4g}"
                print(f"  {name} falls short on maze {seed}: {returns}", flush=True)
        print(
            f"{name}: short on {shortfall_count} of {len(mazes)} mazes; steps in a run: "
            f"median {median(step_counts):,.0f}, mean {fmean(step_counts):,.0f}, "
            f"maximum {max(step_counts):,.0f}",
            flush=True,
        )
