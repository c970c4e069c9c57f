import statistics
import threading
import tracemalloc
from functools import partial

import numpy as np
import pytest

import tui_qlearn as tq
from tui_qlearn.analysis.aims import Aim
from tui_qlearn.analysis.answers import AnswerCache
from tui_qlearn.errors import Cancelled
from tui_qlearn.experiments.comparing import compare
from tui_qlearn.experiments.intervals import SHARE, interval, paired_difference
from tui_qlearn.experiments.measures import MEASURES
from tui_qlearn.experiments.parallel import Monitor
from tui_qlearn.experiments.setups import set_up

HOLES = "S..H\n...G\n---\nmax_steps = 12"


def episodes_of(maze, agent, seed, count, **settings):
    """(last step, length, return, arrived) of each episode, worked out from single steps."""
    learner, episodes, began, total = (
        tq.train(maze, agent, seed=seed, steps=0, **settings),
        [],
        0,
        0,
    )
    for row in tq.step(learner, count):
        total += row["reward"]
        if row["terminated"] or row["truncated"]:
            arrived = (row["next_row"], row["next_col"]) in learner.maze.goals
            episodes.append((row["step"], row["step"] - began, total, arrived))
            began, total = row["step"], 0
    return episodes


@pytest.mark.parametrize(
    ("count", "student"),
    [(2, 12.706), (5, 2.776), (6, 2.571), (10, 2.262), (30, 2.045), (101, 1.984)],
)
def test_intervals_use_students_t(count, student):
    values = [float(index**2) for index in range(count)]
    found = interval([*values, np.nan])
    assert (found.mean, found.runs) == (pytest.approx(statistics.mean(values)), count)
    assert found.high - found.mean == pytest.approx(
        student * statistics.stdev(values) / count**0.5, rel=5e-4
    )


@pytest.mark.parametrize(
    ("arrived", "runs", "low", "high"),  # the last three are from Newcombe (1998), table I
    [(10, 10, 0.7225, 1), (81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718)],
)
def test_shares_get_wilson_intervals(arrived, runs, low, high):
    found = interval(np.arange(runs) < arrived, SHARE)
    assert (found.low, found.high) == pytest.approx((low, high), abs=1e-4)


def test_no_band_leaves_what_is_possible():
    found = tq.compare("cliff", seeds=2, measures=MEASURES)
    limits = {"return": (-1e5, -13), "steps": (13, 1000), "route": (13, np.inf), "success": (0, 1)}
    for measure, (least, most) in limits.items():
        for curve in found.curves(measure):
            assert least <= np.nanmin(curve.low) and np.nanmax(curve.high) <= most
    swept = tq.sweep("cliff", {"alpha": [0.5]}, ["sarsa"], measure="arrival", seeds=10)
    assert 0 < swept.trials[0].estimate.low < swept.trials[0].estimate.high <= 1


def test_only_a_clear_paired_difference_wins():
    luck = np.array([0.0, 100, 200, 300])
    assert paired_difference(luck + np.array([1, 2, 1, 2]), luck).sign == 1
    assert paired_difference(np.ones(3), np.zeros(3), SHARE).sign == 0
    assert paired_difference(np.ones(10), np.zeros(10), SHARE).sign == 1
    found = tq.compare("cliff", seeds=10, measures=[])
    assert found.winner("final-return") is found.results[1]
    swept = tq.sweep("cliff", {"alpha": [0.5, 0.501]}, ["sarsa"], seeds=10)
    assert swept.best(0) and not swept.winner(0)


def test_equal_layouts_are_solved_once_and_the_cache_is_bounded():
    door = "".join(
        f"[[changes]]\nstep = {step}\n{('open', 'close')[step % 2]} = [[0, 1]]\n"
        for step in range(1, 5)
    )
    maze = tq.load_maze(f"S.G\n...\n---\n{door}")
    solutions = [Aim(1.0).values(maze, layout) for layout in range(5)]
    assert [one.start_value for one in solutions] == [-2, -4, -2, -4, -2]
    assert len(set(map(id, solutions))) == 2

    cache = AnswerCache(100_000)
    tracemalloc.start()
    for number in range(100):
        assert cache.get(number, partial(np.full, 2_000, number))[0] == number
    assert tracemalloc.get_traced_memory()[1] < 200_000
    tracemalloc.stop()


def test_curves_are_the_episodes_with_failures_at_the_cut_off():
    found = tq.compare(
        HOLES, "sarsa", seeds=5, episodes=40, measures=["return", "steps"], epsilon=0.6
    )
    runs = np.array([episodes_of(HOLES, "sarsa", seed, 500, epsilon=0.6)[:40] for seed in range(5)])
    _, lengths, returns, arrived = runs.transpose(2, 0, 1)
    assert (lengths[arrived == 0] < 12).any()
    assert (found.results[0].samples["steps"] == np.where(arrived, lengths, 12)).all()

    (curve,) = found.curves("return", smooth=7)
    for episode in (0, 3, 20, 39):
        means = returns[:, max(episode - 6, 0) : episode + 1].mean(axis=1)
        margin = 2.776445 * means.std(ddof=1) / 5**0.5
        assert curve.mean[episode] == pytest.approx(means.mean())
        assert curve.high[episode] == pytest.approx(min(means.mean() + margin, -4))


def test_over_steps_a_window_weighs_each_episode_once():
    found = tq.compare("cliff", "sarsa", seeds=1, steps=5000, measures=["return"])
    episodes = episodes_of("cliff", "sarsa", 0, 5000)
    late = [total for end, _, total, _ in episodes if end > 4000]
    assert found.curves("return", smooth=1000)[0].mean[-1] == pytest.approx(np.mean(late))
    # No episode ends in the first bin, which takes the one under way.
    assert found.curves("return")[0].mean[0] == episodes[0][2]


def test_the_table_is_read_at_the_stated_episodes():
    found = tq.compare("cliff", "q-learning", seeds=1, seed=4, episodes=300)
    (error,), (route,) = found.curves("error"), found.curves("route")
    for point in (0, 40, 99):
        q = tq.train("cliff", seed=4, episodes=int(error.x[point])).q
        assert error.mean[point] == pytest.approx(
            np.sqrt(np.nanmean((q - tq.solve("cliff").q) ** 2))
        )
    assert np.isnan(route.mean[0]) and route.mean[-1] == 13


@pytest.mark.parametrize(
    "budget", [{"episodes": 130}, {"steps": 2345}, {"episodes": 90, "steps": 1500}]
)
def test_neither_measuring_nor_threads_change_a_run(budget):
    agents = ["sarsa", "dyna-q-plus", "q-lambda"]
    measured = tq.compare("blocking", agents, seeds=3, measures=MEASURES, jobs=3, **budget)
    alone = tq.compare("blocking", agents, seeds=3, measures=MEASURES, jobs=1, **budget)
    for agent, result, again in zip(agents, measured.results, alone.results, strict=True):
        assert (result.first.q == tq.train("blocking", agent, **budget).q).all()
        np.testing.assert_equal(result.samples, again.samples)


def test_routes_that_never_arrive_are_counted_and_not_averaged():
    found = tq.compare("cliff", "sarsa", seeds=30, measures=["route"])
    lengths = [run.greedy_steps for run in found.results[0].runs if run.greedy_steps]
    (route,), (arrival,) = found.curves("route"), found.curves("arrival")
    assert len(lengths) < 30
    assert route.mean[-1] == pytest.approx(np.mean(lengths))
    assert f"{len(lengths)} of 30" in route.note
    assert arrival.mean[-1] == pytest.approx(len(lengths) / 30)
    assert found.curves("route", smooth=100)[0].runs[-1] == len(lengths)


def test_a_maze_with_no_exact_values_still_has_its_other_curves():
    found = tq.compare("S.G\n---\n[rewards]\nstep = 0.1", "sarsa,gamma=1", seeds=2, episodes=5)
    assert found.curves("error")[0].note == "no exact values"
    assert np.isfinite(found.curves("return")[0].mean).all()


def test_cancelling_stops_endless_work_and_its_threads():
    maze, shares = tq.load_maze("cliff"), []
    monitor = Monitor(lambda share: (shares.append(share), share and monitor.cancel.set()))
    threads = threading.active_count()
    with pytest.raises(Cancelled):
        compare(maze, *set_up(maze, ["sarsa"], {"steps": 10**14}), seeds=4, monitor=monitor)
    assert 0 < shares[-1] < 1
    assert threading.active_count() == threads


def test_memory_does_not_grow_with_steps_or_keep_each_seeds_table():
    def peak(maze, **options):
        tracemalloc.start()
        tq.compare(maze, "sarsa", measures=["return"], jobs=1, **options)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak("S.G\n", seeds=1, steps=1)  # the first call resolves lazy imports and loads the kernels
    assert peak("S.G\n", seeds=1, steps=8_000_000) < 1.2 * peak("S.G\n", seeds=1, steps=800_000)
    room = tq.load_maze("S" + "." * 99 + "\n" + ("." * 100 + "\n") * 98 + "." * 99 + "G")
    assert peak(room, seeds=200, steps=10) < 2 * peak(room, seeds=20, steps=10)
