"""How many steps fit between two looks at the clock."""

from tui_qlearn.learning.agent import Agent
from tui_qlearn.learning.compiled.run import Run
from tui_qlearn.learning.step_cost import estimate_step_cost

_UPDATES_IN_A_STRIDE = 2**20
"""About a hundredth of a second's worth."""


def steps_between_looks(agent: Agent, run: Run, live: int) -> int:
    """From the most that a step may cost before the next look, given `live` entries now."""
    # The list gains one entry a step at most, and at that cost a stride is about this long.
    longest = min(live + 2048, run.settings.max_steps)
    step_cost = estimate_step_cost(agent.algorithm, agent.values, run.mode.actions, longest)
    return max(_UPDATES_IN_A_STRIDE // step_cost, 1)
