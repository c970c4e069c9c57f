"""SARSA(λ) and Q(λ). Each TD error is shared among the moves that led up to it."""

from tui_qlearn.learning.compiled.rules.one_step import best_value, next_value
from tui_qlearn.learning.compiled.run import Experience, Run
from tui_qlearn.learning.compiled.updating import Bootstrap, Target, correct, value_of
from tui_qlearn.learning.compiling import inlined
from tui_qlearn.learning.step_cost import FAINTEST_TRACE


@inlined
def sarsa_lambda(run: Run, now: Experience) -> None:
    """δ = r + γ Q(s′,a′) − Q(s,a)  (12.7)"""
    _share_error(run, now, next_value(run.memory, now))


@inlined
def q_lambda(run: Run, now: Experience) -> None:
    """δ = r + γ max Q(s′,·) − Q(s,a)  (12.10)"""
    # Watkins: what follows an exploring move says nothing about the greedy policy.
    if not run.memory.greedy[now.state] >> now.action & 1:
        run.memory.progress[0]["live"] = 0
    _share_error(run, now, best_value(run.memory, now.next_state, now.terminated))


@inlined
def _share_error(run: Run, now: Experience, ahead: Bootstrap) -> None:
    """Q ← Q + α δ z for every move whose trace z is alive; then z ← γ λ z

    Traces are replacing: the move just made has z = 1, whatever it had before.
    """
    traces, progress = run.memory.live, run.memory.progress[0]
    target = Target(now.reward, run.settings.gamma, ahead, 1)
    error = value_of(target) - run.memory.q[now.state, now.action]
    fade = run.settings.gamma * run.settings.trace_decay
    correct(run, now.state, now.action, target, error, 1.0)
    kept = 0
    for index in range(progress["live"]):
        entry = traces[index]
        state, action, trace = entry["state"], entry["action"], entry["value"] * fade
        if trace >= FAINTEST_TRACE and (state != now.state or action != now.action):
            correct(run, state, action, target, error, trace)
            entry = traces[kept]
            entry["state"], entry["action"], entry["value"] = state, action, trace
            kept += 1
    entry = traces[kept]
    entry["state"], entry["action"], entry["value"] = now.state, now.action, 1.0
    progress["live"] = 0 if now.terminated or now.truncated else kept + 1
