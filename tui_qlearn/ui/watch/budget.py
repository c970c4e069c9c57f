"""How far a run is from the end of its budget, and what to say when it gets there."""

from tui_qlearn.timeline.snapshot import Snapshot


def estimate_remaining_steps(snapshot: Snapshot) -> float:
    """Return the steps until every learner has used its budget, at its recent episode length.

    Planners are left out, since they usually converge long before that.
    """
    estimates = [0.0]
    for index, panel in enumerate(snapshot.panels):
        if panel.plan:
            continue
        budget, history, limits = snapshot.setup.get_budget(index), panel.history, []
        if budget.steps:
            limits.append(float(budget.steps - panel.step))
        if budget.episodes:
            lengths = history.recent["steps"]
            mean_length = float(lengths.mean()) if len(lengths) else snapshot.maze.step_limit
            limits.append((budget.episodes - history.episodes) * mean_length)
        estimates.append(min(limits, default=0.0))
    return max(estimates)


def describe_budget_end(snapshot: Snapshot) -> str:
    """Return the message for play that has stopped at the end of the budget."""
    message = f"The budget of {snapshot.setup.budget} is used."
    for index, panel in enumerate(snapshot.panels):
        budget = snapshot.setup.get_budget(index)
        has_converged = panel.plan and panel.plan.converged
        if budget.is_ended_by_step_cap(panel.history.episodes, panel.step) and not has_converged:
            message = f"{panel.agent.title}: {budget.describe_step_cap()}"
    message += " Space plays on; m compares many seeds."
    if any(panel.step != snapshot.step for panel in snapshot.panels):
        message += " Each panel shows its learner at the end of its own budget."
    return message
