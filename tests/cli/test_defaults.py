"""Settings that nobody set suit the maze, and those that somebody did are left alone."""

import pytest

import tui_qlearn as tq
from tui_qlearn.learning.agent import Agent, Budget, make_agent, make_budget
from tui_qlearn.maze.generating import generate_maze
from tui_qlearn.maze.loading import Loaded, load_maze
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.writing import write_maze
from tui_qlearn.settings.learning import LEARNERS
from tui_qlearn.ui.launch import Launch

SPARSE = ("--set", "rewards.step=0", "--set", "rewards.goal=1")
ROOM = Maze(("S" + "." * 19, *["." * 20] * 18, "." * 19 + "G"))
EXPERIMENTS = """
blocking cliff dyna four-by-three four-rooms frozen-lake gridworld labyrinth maximization-bias
maze1 maze2 maze3 shortcut windy windy-king
"""


@pytest.fixture
def saved(tmp_path):
    def save(maze):
        (path := tmp_path / "maze.txt").write_text(write_maze(maze))
        return path

    return save


def routes(report):
    return [[run["greedy_steps"] for run in agent["runs"]] for agent in report["agents"]]


@pytest.mark.parametrize("rewards", [(), SPARSE])
@pytest.mark.parametrize("kind", ["perfect", "holes"])
def test_both_learners_arrive_on_a_bare_grid(cli, saved, kind, rewards):
    path = saved(generate_maze(kind, 25, 25, seed=77))
    assert all(map(all, routes(cli("run", path, *rewards, "--seeds", 3, "--json").json)))


def test_a_typed_cliff_still_parts_the_two_learners(cli, saved):
    path = saved(Maze((*["." * 10] * 4, "SCCCCCCCCG")))
    q_learning, sarsa = routes(cli("run", path, "--seeds", 10, "--json").json)
    assert set(q_learning) == {11}
    assert min(sarsa) > 11


@pytest.mark.parametrize("episodes", [50, 3000])
def test_exploring_fades_to_about_a_thousandth_over_the_budget_in_force(episodes):
    assert 0.5e-4 < tq.train(ROOM, episodes=episodes).epsilon < 2e-4


def test_an_epsilon_that_was_set_stays_constant():
    assert tq.train(ROOM, "sarsa,epsilon=0.1", episodes=20).epsilon == 0.1
    assert tq.train(ROOM, epsilon=0.1, episodes=20).epsilon == 0.1
    assert tq.train(Maze(ROOM.grid, learning={"epsilon": 0.1}), episodes=20).epsilon == 0.1
    assert make_agent("sarsa", ROOM).changed({"epsilon": 0.1}, ROOM)["epsilon_decay"] == 1
    own_decay = make_agent("sarsa,epsilon_decay=0.5", ROOM)
    assert own_decay.changed({"epsilon": 0.2}, ROOM)["epsilon_decay"] == 0.5


def test_every_command_uses_and_shows_the_same_choice(cli, saved):
    path = saved(Maze(("S.H", "..G"), rewards={"step": 0.0, "goal": 2.0}, learning={"alpha": 0.3}))
    chosen = cli("check", path, "--json").json["chosen"]
    # 0.001 ** (1 / 5000) = 0.99862
    assert chosen == {
        "gamma": 0.99,
        "epsilon": 0.1,
        "epsilon_decay": 0.9986,
        "q0": 2,
        "episodes": 5000,
    }
    assert "gamma=0.99" in cli("check", path).out
    assert cli("solve", path, "--json").json["gamma"] == tq.solve(path).gamma == 0.99
    report = cli("run", path, "--agent", "sarsa,epsilon_min=0.01", "--json").json
    (agent,) = report["agents"]
    assert (agent["settings"] | report["budget"]).items() >= chosen.items()
    sources = [agent["sources"][key] for key in ("epsilon_min", "alpha", "gamma")]
    assert sources == ["user", "maze", "default"]
    assert "alpha 0.3; gamma 0.99, " in cli("run", path).out


@pytest.mark.parametrize(
    ("rewards", "hole"),
    [
        ({}, -100),
        ({"step": -0.04, "goal": 1}, -4),
        ({"step": 0, "goal": 1}, 0),
        ({"step": 0, "bump": -0.5, "goal": 1}, -50),
        ({"step": 0}, -100),
        ({"step": 0, "goal": 1, "hole": -7}, -7),
    ],
)
def test_a_hole_is_in_scale_with_the_other_rewards(rewards, hole):
    assert Maze(("SHG",), rewards=rewards).rewards_in_force["hole"] == hole


def test_another_maze_gets_a_fresh_choice_and_the_users_own_values():
    def loaded(maze):
        return Loaded(maze, None, False, "", "")

    launch = Launch(loaded(ROOM), (make_agent("sarsa", ROOM, {"alpha": 0.5}),), make_budget(ROOM))
    icy = Maze(("S.G",), rewards={"step": 0.0, "goal": 1.0}, slip=0.1)
    moved = launch.on(loaded(icy))
    assert moved.budget == make_budget(icy) != launch.budget
    assert moved.agents[0].values == make_agent("sarsa,alpha=0.5", icy).values
    assert moved.agents[0].values != make_agent("sarsa", icy).values
    assert moved.on(loaded(ROOM)).agents == launch.agents


@pytest.mark.parametrize("name", EXPERIMENTS.split())
def test_a_bundled_experiment_leaves_nothing_to_be_chosen(name):
    maze = load_maze(name).maze
    for learner in LEARNERS:
        agent = make_agent(learner, maze, budget=Budget(episodes=7))
        usual = Agent("", learner).values
        assert agent.values == {key: maze.learning.get(key, usual[key]) for key in usual}


def test_coins_count_toward_the_prize_and_a_far_one_is_found():
    maze = tq.load_maze("$......SG\n---\n[tiles.'$']\nreward = 30\nonce = true\n")
    learner = tq.train(maze)
    assert (learner.agent["gamma"], learner.agent["q0"]) == (1, 30)
    assert learner.table[maze.world().starts[0]].max() == pytest.approx(30 - 6 - 8)


@pytest.mark.parametrize("name", ["q-learning", "sarsa"])
def test_taxi_is_learned_from_all_of_its_starts(name):
    assert tq.grade(tq.train("gym:Taxi-v4", name)).mean_return > 7  # 7.93 at best
