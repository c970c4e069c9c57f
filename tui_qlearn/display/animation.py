"""The frames of an animation: each agent's first seed learning, above the returns so far."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from tui_qlearn.display.figure_maps import shade_limits
from tui_qlearn.display.pictures import VALUES, Picture, Policy
from tui_qlearn.experiments.results import Comparison
from tui_qlearn.learning.learner import NEVER
from tui_qlearn.learning.learners import make_learner

_FRAMES = 24


def frames(
    found: Comparison, final: Picture, report_fraction: Callable[[float], None]
) -> Iterator[Picture]:
    """Learns again, up to `final`, keeping its first chart and its scales throughout."""
    budget, unit = found.budget, found.schedule.unit
    ended = [Policy(result.label, result.first) for result in found.results]
    limits = shade_limits([*policy.as_maps(0, values=True) for policy in ended])
    learners = [make_learner(found.maze, one.agent, one.first.seed) for one in found.results]
    over_time = [chart for chart in final.telling_first if chart.x_label.startswith(unit)]
    total = budget.episodes or budget.steps or 1
    # Closer together at first, where most of the learning happens.
    counts = np.unique(np.ceil(total * np.linspace(0, 1, _FRAMES + 1)[1:] ** 2.5)).astype(int)
    for frame_index, count in enumerate(counts):
        report_fraction(frame_index / len(counts))
        for learner in learners:
            if budget.episodes:
                max_steps = budget.resolve_for_agent(learner.agent, found.maze).steps or NEVER
                learner.advance(max_steps - learner.steps, count - learner.episodes)
            else:
                learner.advance(count - learner.steps)
        charts = [
            replace(
                chart,
                series=[
                    replace(
                        one,
                        y=np.where(np.less_equal(one.x, count), one.y, np.nan),
                        low=None,
                        high=None,
                    )
                    for one in chart.series
                ],
                x_limits=chart.x_range(),
                y_limits=chart.y_range()[:2],
                log_y=chart.y_range()[2],
            )
            for chart in over_time[:1]
        ]
        yield Picture(
            f"{final.title}: {unit} {count:,}",
            charts,
            [replace(one, learner=now) for one, now in zip(ended, learners, strict=True)],
            notes=final.notes,
            shading=VALUES,
            shade_limits=limits,
        )
