import re
import shlex
from random import Random

import pytest

import tui_qlearn as tq
from tests.maze.printers import generate_grid, print_wide_cells
from tui_qlearn.errors import InputError
from tui_qlearn.maze.hints import Hints
from tui_qlearn.maze.model import Maze
from tui_qlearn.maze.reading import read_draft, read_maze
from tui_qlearn.maze.writing import write_maze

GRID = ("#####", "#S..#", "###.#", "#G..#", "#####")
SPELLINGS = {"#": "##", ".": "  ", "S": "SS", "G": "GG"}
TEXT = print_wide_cells(GRID, SPELLINGS)
UNNARROWED_GRID = tuple(TEXT.replace(" ", ".").split())


def follow_advice(text, hints=Hints()):  # noqa: B008 (frozen)
    """Return the grid that results from the --wall flag in the only warning."""
    [warning] = read_draft(text, hints=hints).notes
    [wall] = shlex.split(warning.split("give --wall=")[1])
    draft = read_draft(text, hints=Hints(wall=wall))
    assert draft.notes == ()
    return draft.finished().grid


def test_check_reports_the_cell_width(cli, tmp_path):
    (tmp_path / "maze.txt").write_text(TEXT)
    report = cli("check", tmp_path / "maze.txt", "--json").json
    assert (report["rows"], report["cols"], report["shortest_path"]) == (5, 5, 6)
    assert report["form"] == "cells 2 characters wide; --floor ' ' makes each character a cell"
    assert report["warnings"] == []


@pytest.mark.parametrize(
    "spellings",
    [
        ("##", "  ", "SS", "GG"),
        ("##", "  ", "S ", " G"),
        ("##", "  ", "AA", "BB"),
        ("##", ". ", "S ", "G "),
        ("██", "  ", " S", "E "),
        ("██", "░░", "S░", "GG"),
        ("[]", "  ", "S ", "GG"),
        ("[]", "..", "S.", ".G"),
        ("⬛", "  ", "S ", "G "),
        ("## ", ".. ", "SS ", "GG "),
        ("###", "   ", " S ", "GGG"),
        ("████", "    ", " SS ", "  G "),
    ],
)
def test_random_mazes_with_wide_cells_read_back(spellings):
    rng = Random(str(spellings))
    for _ in range(10):
        grid = generate_grid(rng)
        text = print_wide_cells(grid, dict(zip("#.SG", spellings, strict=True)))
        indent, padding = rng.choice(["", " ", "    ", "\t"]), rng.choice(["", " ", "   "])
        draft = read_draft("\n".join(indent + line + padding for line in text.split("\n")))
        assert (draft.maze.grid, draft.notes, draft.grid_error) == (grid, (), "")


def test_cells_whose_trailing_blanks_were_stripped_are_kept():
    text = "##########\n##S ##  ##\n##\n##  ##G ##\n##########"
    assert read_maze(text).grid == ("#####", "#S#.#", "#....", "#.#G#", "#####")
    text = "##########\nS     ####\n####    G\n##########"
    assert read_maze(text).grid == ("#####", "S..##", "##..G", "#####")


@pytest.mark.parametrize(
    "text", [f"5 5\n{TEXT}", f"My maze\n\n{TEXT}", str(TEXT.split("\n")), f"{TEXT}\n---\nslip = 0"]
)
def test_wide_cells_combine_with_other_formats(text):
    assert read_maze(text).grid == GRID


def test_flags_name_the_tiles_and_positions_of_wide_cells():
    text = print_wide_cells(GRID, {"#": "XX", ".": "  ", "S": "@ ", "G": "  "})
    assert tq.load_maze(text, wall="X", start="@", goal=(3, 1)).grid == GRID


def test_a_size_line_decides_the_cell_width():
    assert read_maze(f"5 10\n{TEXT}").grid == UNNARROWED_GRID
    assert read_maze("2 3\nS.##..\n....G.").grid == ("S#.", "..G")


def test_naming_the_space_as_floor_keeps_one_character_per_cell():
    assert read_maze(TEXT, hints=Hints(floor=" ")).grid == UNNARROWED_GRID


def test_settings_that_refer_to_cells_keep_one_character_per_cell():
    text = f"{TEXT.replace('SS ', 'SST')}\n---\n[tiles.T]\nto = [3, 7]"
    assert read_maze(text).grid[1] == "##SST...##"
    assert "--wall='##'" in read_draft(text).notes[0]
    timed_change = "[[changes]]\nstep = 5\nopen = [[2, 4]]"
    assert read_maze(f"{TEXT}\n---\n{timed_change}").grid == UNNARROWED_GRID


def test_a_written_maze_with_paired_columns_reads_back_with_a_warning():
    rng = Random(1)
    for _ in range(10):
        grid = generate_grid(rng)
        maze = Maze(tuple(print_wide_cells(grid, SPELLINGS | {".": ".."}).split()))
        assert read_maze(write_maze(maze)) == maze
        assert follow_advice(write_maze(maze)) == grid


@pytest.mark.parametrize(
    ("text", "hints", "expected"),
    [
        ("SS  ##\n##    \nGG  ##", Hints(), ("S.#", "#..", "G.#")),
        ("SS..\n..GG", Hints(), ("S.", ".G")),
        ("########\n##S  G##\n########", Hints(), ("####", "#SG#", "####")),
        ("XXS XX  XX\nXX    G XX\nXXXX  XXXX", Hints(wall="X"), ("#S#.#", "#..G#", "##.##")),
        ("S.....##..\n..##....G.\n##....##..", Hints(), ("S..#.", ".#..G", "#..#.")),
    ],
)
def test_an_ambiguous_grid_is_unchanged_and_its_warning_gives_the_flag(text, hints, expected):
    assert len(read_draft(text, hints=hints).maze.grid[0]) == 2 * len(expected[0])
    assert follow_advice(text, hints) == expected


@pytest.mark.parametrize(
    "text", ["S  G", "S...\n##..\nG...", "S ##\n   G", "S...\n####\n...G", "S.[].G\n......"]
)
def test_a_few_paired_columns_are_no_evidence_of_wide_cells(text):
    draft = read_draft(text)
    assert draft.maze.grid == tuple(text.replace(" ", ".").split())
    assert (draft.form, draft.notes) == ("", ())


def test_a_row_that_a_typed_marker_shifted_gets_a_warning():
    grid = generate_grid(Random(2), min_rooms=5)
    text = print_wide_cells(grid, SPELLINGS | {"S": "S"})
    line_number = next(index for index, row in enumerate(grid, 1) if "S" in row)
    [warning] = read_draft(text).notes
    assert f"2 characters wide, line {line_number} does not line up" in warning


@pytest.mark.parametrize(
    ("text", "wall", "cause"),
    [
        ("######\n#S  G#", "##", "line 2 does not divide into cells 2 characters wide"),
        ("######\n##SG##", "##", "line 2: the cell 'SG' holds more than one tile"),
        ("[][][][]\n[]S G[]", None, "line 2 does not divide into cells 2 characters wide"),
    ],
)
def test_a_row_that_contradicts_the_cell_width_is_rejected(text, wall, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read_maze(text, hints=Hints(wall=wall))
