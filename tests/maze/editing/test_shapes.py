from hypothesis import given
from hypothesis import strategies as st

from tui_qlearn.maze.editing import shapes

cells = st.tuples(st.integers(0, 12), st.integers(0, 12))
grids = st.integers(1, 7).flatmap(
    lambda cols: st.lists(st.text(".#é", min_size=cols, max_size=cols), min_size=1, max_size=7)
)


def covered(runs):
    return {(row, col) for row, first, end in runs for col in range(first, end)}


def joined(allowed, cell):
    found, waiting = set(), [cell]
    while waiting:
        row, col = here = waiting.pop()
        if here in allowed and here not in found:
            found.add(here)
            waiting += [(row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)]
    return found


@given(cells, cells)
def test_a_line_is_a_shortest_walk_that_stays_near_the_straight_one(one, other):
    line = covered(shapes.line(one, other))
    down, right = other[0] - one[0], other[1] - one[1]
    assert other in joined(line, one)
    assert len(line) == abs(down) + abs(right) + 1
    for row, col in line:
        assert abs((row - one[0]) * right - (col - one[1]) * down) <= (abs(down) + abs(right)) / 2


@given(cells, cells)
def test_a_rectangle_is_the_edge_of_its_block(one, other):
    rows, cols = (range(min(ends), max(ends) + 1) for ends in zip(one, other, strict=True))
    block = {(row, col) for row in rows for col in cols}
    assert covered(shapes.block(one, other)) == block
    edge = {(r, c) for r, c in block if r in (one[0], other[0]) or c in (one[1], other[1])}
    assert covered(shapes.rectangle(one, other)) == edge


@given(grids, cells)
def test_a_region_is_what_a_plain_search_finds(grid, cell):
    row, col = cell[0] % len(grid), cell[1] % len(grid[0])
    alike = {
        (r, c)
        for r, line in enumerate(grid)
        for c, char in enumerate(line)
        if char == grid[row][col]
    }
    assert covered(shapes.region(tuple(grid), (row, col))) == joined(alike, (row, col))
