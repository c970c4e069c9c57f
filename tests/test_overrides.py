"""Values from Python keep their types, and `KEY=VALUE` text is parsed once."""

import pickle
import string
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import tui_qlearn as tq
from tui_qlearn.maze.loading import load_maze
from tui_qlearn.maze.reading import read_maze, with_overrides

LAKE = "gym:FrozenLake-v1"
TILE_CHARACTERS = sorted(set(string.punctuation + "é€") - set("#._-"))


@pytest.mark.parametrize(
    "settings",
    [
        {"tiles.k.opens": ["D"]},
        {"tiles.k.opens": ("D",)},
        {"tiles.k.opens": np.array(["D"])},
        {'tiles."k".opens': "D"},
        {"tiles.k": {"opens": "D"}},
        {"tiles": {"k": {"opens": ["D"]}}},
    ],
)
def test_nested_python_values_declare_a_door(settings):
    maze = tq.load_maze(["kSDG"], settings)
    assert maze.tiles["k"].opens == "D"
    assert tq.solve(maze, 1).start_value == -4


@pytest.mark.parametrize("text", ["1", "true", "[a]", "'a'", '"a" # b', " a ", "a=b"])
def test_python_strings_are_not_parsed(text):
    assert tq.load_maze("cliff", {"name": text}).name == text


def test_a_door_may_be_a_digit_or_a_bracket():
    assert tq.load_maze(["kS1G"], {"tiles.k.opens": "1"}).tiles["k"].opens == "1"
    assert tq.load_maze(["kS[G"], {"tiles.k.opens": "[]"}).tiles["k"].opens == "[]"


def test_numpy_values_paths_and_fractions_are_accepted():
    settings = {
        "continuing": np.True_,
        "slip": "2/3",
        "changes": ({"step": np.int64(3), "close": np.array([[1, 1]])},),
        "learning.init": Path("q.npy"),
    }
    maze = tq.load_maze(["S.G", "..."], settings)
    assert (maze.continuing, maze.slip, maze.learning) == (True, 2 / 3, {"init": "q.npy"})
    assert (maze.changes[0].step, maze.changes[0].close) == (3, ((1, 1),))


@pytest.mark.parametrize(
    "rows",
    [
        ("SFF", "FHG"),
        [list("SFF"), list("FHG")],
        [b"SFF", b"FHG"],
        np.array(["SFF", "FHG"]),
        gymnasium.make("FrozenLake-v1", desc=["SFF", "FHG"]).unwrapped.desc,
    ],
)
def test_rows_may_be_any_sequence(rows):
    assert tq.load_maze(rows).grid == ("S..", ".HG")


@pytest.mark.parametrize(("dtype", "wall"), [(int, 1), (float, -1), (int, 10), (bool, True)])
def test_rows_may_be_a_numeric_array(dtype, wall):
    rows = np.array([[0, wall, 0], [0, 0, 0]], dtype)
    assert tq.load_maze(rows, wall=wall, floor=0, start=(0, 0), goal=(0, 2)).grid == ("S#G", "...")


@pytest.mark.parametrize("desc", [["SF", "HG"], ("SF", "HG"), np.asarray(["SF", "HG"], "c")])
def test_keyword_arguments_keep_their_types(desc):
    maze = tq.load_maze(LAKE, {"desc": desc, "reward_schedule": (10, -5, -1)})
    maze = tq.load_maze(maze, {"is_slippery": False})
    assert tq.solve(maze, 1).start_value == -1 + 10


def test_keyword_arguments_of_an_instance_survive_new_ones_and_pickling():
    env = gymnasium.make("FrozenLake-v1", desc=np.asarray(["SFG"], "c"), reward_schedule=(7, 0, -1))
    for source in (env, pickle.loads(pickle.dumps(tq.load_maze(env)))):
        assert tq.solve(tq.load_maze(source, {"is_slippery": False}), 1).start_value == -1 + 7


def test_keyword_arguments_do_not_discard_edits_to_the_table():
    env = gymnasium.make("FrozenLake-v1")
    env.unwrapped.P[0][0] = [(1.0, 15, 5, True)]
    with pytest.raises(tq.InputError, match="does not reproduce its table P"):
        tq.load_maze(env, {"is_slippery": False})


def test_a_sweep_takes_python_values():
    options = {"agents": "value-iteration", "measure": "greedy-return", "seeds": 1, "gamma": 1}
    maze = tq.load_maze(["kSDG"], {"tiles.k.opens": "E", "tiles.D.reward": -1})
    sweep = tq.sweep(maze, {"tiles.k.opens": [["D"], ["E"]]}, **options)
    assert sweep.means.ravel().tolist() == [-4, -2]

    vary = {"desc": [["SG"], ["SFG"]], "reward_schedule": [(10, 0, -1), (5, 0, -2)]}
    sweep = tq.sweep(tq.load_maze(LAKE, {"is_slippery": False}), vary, **options)
    assert sweep.means[..., 0].tolist() == [[10, 5], [10 - 1, 5 - 2]]


def test_a_sweep_takes_arrays_as_initial_tables():
    tables = [np.full((4, 12, 4), value) for value in (1000, 2000)]
    sweep = tq.sweep("cliff", {"init": tables}, "q-learning", measure="estimate", seeds=1, steps=1)
    assert sweep.varied[0].values == ("value 1", "value 2")
    assert sweep.means.ravel().tolist() == [1000, 2000]


@pytest.mark.parametrize(
    "assignments",
    [
        ["reward_schedule=(10,-5,-1)", "is_slippery=False"],
        ["reward_schedule=[10, -5, -1]", "is_slippery=false", "desc=None"],
        ["reward_schedule=(10, -5., -1,)", "is_slippery=True", "success_rate=3/3"],
    ],
)
def test_set_takes_toml_and_python_literals(cli, assignments):
    flags = [*("--set", assignment) for assignment in assignments]
    # The shortest path enters five frozen cells and then the goal.
    assert cli("solve", LAKE, *flags, "--gamma", 1, "--json").json["start_value"] == 5 * -1 + 10


def test_vary_keeps_bracketed_values_whole(cli):
    results = cli(
        *("sweep", LAKE, "--vary", "reward_schedule=(10,-5,-1), [20,0,-2]", "--gamma", 1),
        *("--set", "is_slippery=false", "--set", "desc=('SFG',)", "--agent", "value-iteration"),
        *("--measure", "greedy-return", "--seeds", 1, "--json"),
    ).json["results"]
    assert [result["mean"] for result in results] == [10 - 1, 20 - 2]


def test_maze_settings_take_python_literals():
    maze = with_overrides(read_maze("S.G"), ["continuing=True", "wind=(0,1,0)", "name=None"])
    assert (maze.continuing, maze.wind, maze.name) == (True, (0, 1, 0), "None")


@pytest.mark.parametrize(
    ("source", "assignment", "expected"),
    [
        (LAKE, "reward_schedule=(10,-5", "reward_schedule=(10,-5: the value is not"),
        (LAKE, "reward_schedule=(exit(3),0,0)", "not a TOML or Python literal"),
        (LAKE, "desc=[SF,HG]", "quote each string"),
        (LAKE, "reward_schedule=10,-5,-1", "reward_schedule='10,-5,-1'"),
        (LAKE, "reward_schedule=(10,-5)", "reward_schedule=(10, -5)"),
        (LAKE, "success_rate=2", "success_rate=2"),
        (LAKE, "is_slippery=None", "is_slippery must be true or false, not None"),
        ("cliff", "tiles.k.opens=[D]", "quote each string"),
        ("cliff", "tiles.k.reward=1,000", "not 1,000"),
        ("cliff", "tiles={$={reward=5}}", 'needs quotes: write tiles={"$"={reward=5}}'),
        ("cliff", "tiles.=.reward=5", 'needs quotes: write tiles."=".reward=5'),
    ],
)
def test_an_invalid_assignment_is_named(cli, source, assignment, expected):
    result = cli("check", source, "--set", assignment)
    assert result.code == 1 and expected in result.err


@pytest.mark.parametrize(
    "template",
    [
        "[tiles.@]\nreward = 5",
        "[ tiles . @ ]  # a coin\nreward = 5",
        "tiles.@.reward = 5",
        "tiles.@.reward = [\n5,\n]",
        "tiles = { @ = { reward = 5 } }",
    ],
)
def test_the_suggested_quotes_fix_an_unquoted_tile_key(template):
    for char in TILE_CHARACTERS:
        first_line, _, other_lines = template.replace("@", char).partition("\n")
        with pytest.raises(tq.InputError, match=r"^line 4: the key . needs quotes") as raised:
            tq.load_maze(f"S.G\n---\nslip = 0\n{first_line}\n{other_lines}")
        corrected_line = str(raised.value).partition("write ")[2]
        maze = tq.load_maze(f"S.G\n---\n{corrected_line}\n{other_lines}")
        assert maze.tiles[char].rewards == (5,)


@pytest.mark.parametrize("line", ["wind = [0, ?]", "..G", "[tiles.]", 'name = "a.$.b" c'])
def test_quotes_are_not_suggested_for_other_syntax_errors(line):
    with pytest.raises(tq.InputError, match="not valid TOML"):
        tq.load_maze(f"S.G\n---\n{line}")


@pytest.mark.parametrize("key", ["$", '"$"', "'$'", '"="', '"', "'\"'"])
def test_set_takes_a_tile_key_with_or_without_quotes(key):
    maze = load_maze("cliff", [f"tiles.{key}.reward=5"]).maze
    assert maze.tiles[key[len(key) // 2]].rewards == (5,)
