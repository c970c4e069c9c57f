"""A user's Gymnasium environment gives its own values or is rejected, never another's values."""

import functools
import random
import sys
import threading

import gymnasium
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv, TaxiEnv
from gymnasium.wrappers import RecordEpisodeStatistics, TimeLimit

import tui_qlearn as tq

GAMMA = 0.9
LAKE_VALUE = GAMMA**5
"""Without slip, the only reward is 1, on the sixth step."""


def override_step(base_class, transform, name="Custom"):
    """Return a subclass whose `step` returns `transform(*result)`."""

    @functools.wraps(base_class.step)
    def step(self, action):
        return transform(*base_class.step(self, action))

    return type(name, (base_class,), {"step": step})


def scale_reward(state, reward, *rest):
    return state, 10 * reward, *rest


def print_step(*result):
    print(result)
    return result


class Coin(gymnasium.Env):
    """One step that pays 1 with probability 0.5 according to P."""

    observation_space, action_space = gymnasium.spaces.Discrete(2), gymnasium.spaces.Discrete(1)

    def __init__(self, step_probability=0.5):
        self.step_probability = step_probability
        self.P = {0: {0: [(0.5, 1, 1, True), (0.5, 1, 0, True)]}, 1: {0: [(1, 1, 0, True)]}}

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 1, float(random.random() < self.step_probability), True, False, {}


@pytest.mark.parametrize(
    ("transform", "options", "expected"),
    [
        (scale_reward, {"is_slippery": False}, r"step\(2\) returned \(terminated, reward 10\)"),
        # A random walk rarely reaches this goal.
        (scale_reward, {"map_name": "8x8"}, r"returned \(terminated, reward 10\)"),
        (lambda state, reward, _, *rest: (state, reward, False, *rest), {}, "has .*terminated"),
        (lambda state, *rest: (15 - state, *rest), {}, r"returned \(state 1[145]"),
    ],
)
def test_a_subclass_whose_step_contradicts_the_table_is_rejected(transform, options, expected):
    with pytest.raises(tq.InputError, match=expected):
        tq.solve(override_step(FrozenLakeEnv, transform)(**options))


def test_a_change_to_one_transition_among_thousands_is_found():
    class PenalizedTaxi(TaxiEnv):
        def step(self, action):
            is_penalized = (self.s, action) == (self.encode(2, 2, 4, 3), 1)
            state, reward, *rest = super().step(action)
            return state, reward - is_penalized, *rest

    with pytest.raises(tq.InputError, match=r"P\[259\]\[1\] has \(state 159, reward -1\)"):
        tq.solve(PenalizedTaxi())


@pytest.mark.parametrize("step_probability", [0.45, 1])
def test_a_class_whose_probabilities_contradict_its_table_is_rejected(step_probability):
    with pytest.raises(tq.InputError, match=r"gives that a probability of 0\.5"):
        tq.solve(Coin(step_probability))


def test_checking_step_leaves_the_global_random_state_unchanged():
    random_state = random.getstate()
    assert tq.solve(Coin()).start_value == 0.5
    assert random.getstate() == random_state


def test_a_subclass_whose_step_only_prints_is_accepted_and_not_modified(capsys):
    env = override_step(FrozenLakeEnv, print_step)()
    env.reset(seed=0)
    generator_state = env.np_random.bit_generator.state
    # The value of FrozenLake-v1 that test_gymnasium_worlds.py pins.
    assert tq.solve(env, 0.99).start_value == pytest.approx(0.542026, abs=5e-7)
    assert (env.np_random.bit_generator.state, capsys.readouterr().out) == (generator_state, "")


def test_a_subclass_may_change_rendering_and_edit_the_table():
    class Shortcut(FrozenLakeEnv):
        def __init__(self):
            super().__init__(is_slippery=False)
            self.P[0][0] = [(1.0, 15, 3, True)]

        def render(self):
            return "custom"

    assert tq.solve(Shortcut(), GAMMA).start_value == 3


@pytest.mark.parametrize(
    ("start_states", "expected"), [([14], 1), ([13, 14], (GAMMA + 1) / 2), ([0], LAKE_VALUE)]
)
def test_a_subclass_that_overrides_reset_has_its_own_start_value(start_states, expected):
    class Moved(FrozenLakeEnv):
        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.s = self.np_random.choice(start_states)
            return self.s, {}

    assert tq.solve(Moved(is_slippery=False), GAMMA).start_value == pytest.approx(expected)


def test_a_reset_that_changes_the_table_is_rejected():
    class Regenerated(FrozenLakeEnv):
        def reset(self, *, seed=None, options=None):
            self.P = FrozenLakeEnv(desc=["SHFF", "FFFF", "FFFF", "FFFG"], is_slippery=False).P
            return super().reset(seed=seed)

    with pytest.raises(tq.InputError, match="does not describe its step"):
        tq.solve(Regenerated(is_slippery=False))


def test_an_environment_that_cannot_be_copied_is_read_with_a_warning():
    env = override_step(FrozenLakeEnv, print_step)(is_slippery=False)
    env.lock = threading.Lock()
    with pytest.warns(UserWarning, match="not checked against step.*lock"):
        assert tq.solve(env, GAMMA).start_value == pytest.approx(LAKE_VALUE)


def test_transitions_that_the_check_cannot_reach_give_a_warning(monkeypatch):
    monkeypatch.setattr("tui_qlearn.maze.environment_verification._MAX_SEARCH_STEP_COUNT", 100)
    env = override_step(FrozenLakeEnv, print_step)(desc=["SFG"], is_slippery=False)
    with pytest.warns(UserWarning, match="partly checked against step: 4 transitions"):
        tq.load_maze(TimeLimit(env, 1))


@pytest.mark.parametrize("method_name", ["step", "reset"])
@pytest.mark.parametrize(
    "make_env", [FrozenLakeEnv, tq.MazeEnv, lambda: gymnasium.make("FrozenLake-v1")]
)
def test_an_instance_attribute_that_replaces_a_method_is_rejected(make_env, method_name):
    env = make_env()
    setattr(env, method_name, functools.partial(getattr(env, method_name)))
    with pytest.raises(tq.InputError, match=rf"instance attribute replaces \w+\.{method_name}"):
        tq.solve(env)


def test_a_subclass_of_maze_env_may_not_override_step():
    with pytest.raises(tq.InputError, match=r"overrides MazeEnv\.step"):
        tq.solve(override_step(tq.MazeEnv, scale_reward)())
    rendered_class = type("Rendered", (tq.MazeEnv,), {"render": lambda self: "custom"})
    assert tq.solve(rendered_class("cliff")).start_value == -13


def test_a_maze_attribute_does_not_replace_the_table():
    env = FrozenLakeEnv(is_slippery=False)
    env.maze = tq.load_maze("cliff")
    assert tq.solve(env, GAMMA).start_value == pytest.approx(LAKE_VALUE)


@pytest.mark.parametrize("base_class", [gymnasium.Wrapper, RecordEpisodeStatistics])
def test_a_wrapper_is_judged_by_its_methods_and_not_by_its_name(base_class):
    wrapper_class = override_step(base_class, scale_reward, "RecordEpisodeStatistics")
    with pytest.raises(tq.InputError, match="the wrapper RecordEpisodeStatistics may change"):
        tq.solve(wrapper_class(FrozenLakeEnv()))


def test_a_subclass_of_time_limit_that_only_renders_keeps_its_limit():
    wrapper_class = type("Rendered", (TimeLimit,), {"render": lambda self: "custom"})
    assert tq.load_maze(wrapper_class(FrozenLakeEnv(), 7)).step_limit == 7


@pytest.fixture
def project_directory(tmp_path, monkeypatch):
    """A current directory with a module for Mine-v0. As in the command, it is not on the path."""
    (tmp_path / "myenv.py").write_text(
        "import colorsys, gymnasium\n"
        "gymnasium.register('Mine-v0', 'myenv_impl:Mine', kwargs={'is_slippery': False})\n"
    )
    (tmp_path / "myenv_impl.py").write_text(
        "from gymnasium.envs.toy_text import FrozenLakeEnv\nclass Mine(FrozenLakeEnv): pass\n"
    )
    (tmp_path / "colorsys.py").write_text("raise AssertionError('shadowed the standard library')\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    yield tmp_path
    gymnasium.registry.pop("Mine-v0", None)
    for module_name in ("myenv", "myenv_impl"):
        sys.modules.pop(module_name, None)


def test_a_named_module_is_found_in_the_current_directory(cli, project_directory):
    path_before = list(sys.path)
    solution = cli("solve", "gym:myenv:Mine-v0", "--gamma", GAMMA, "--json").json
    assert solution["start_value"] == pytest.approx(LAKE_VALUE)
    assert sys.path == path_before
    assert (
        "Did you mean 'is_slippery'" in cli("check", "gym:myenv:Mine-v0", "--set", "slippery=1").err
    )
    assert "it is the environment file" in cli("run", "gym:myenv:Mine-v0", "--csv", "myenv.py").err


def test_a_local_module_that_an_installed_one_hides_is_explained(cli, project_directory):
    assert "colorsys.py was not imported" in cli("check", "gym:colorsys:Mine-v0").err


def test_a_lesson_does_not_import_from_the_current_directory(cli, project_directory):
    lesson_text = 'title = "T"\nmaze = "gym:myenv:Mine-v0"\n[[agents]]\nspec = "sarsa"\n'
    (project_directory / "lesson.toml").write_text(lesson_text)
    assert "would import a module" in cli("lesson", "lesson.toml", "--report").err
    assert "myenv" not in sys.modules
