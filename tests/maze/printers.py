"""Random mazes, and printers for other programs' formats. Nothing here uses the product.

A grid is a tuple of rows in which the rooms are the cells at odd rows and odd columns.
"""


def generate_grid(rng, min_rooms=2, max_rooms=7):
    """Return a maze without loops, made by Kruskal's algorithm, with S and G in two rooms."""
    row_count, column_count = (2 * rng.randint(min_rooms, max_rooms) + 1 for _ in range(2))
    cells = [["#"] * column_count for _ in range(row_count)]
    rooms = [(row, col) for row in range(1, row_count, 2) for col in range(1, column_count, 2)]
    components = {room: index for index, room in enumerate(rooms)}
    edges = [
        ((row, col), neighbor)
        for row, col in rooms
        for neighbor in ((row + 2, col), (row, col + 2))
        if neighbor in components
    ]
    rng.shuffle(edges)
    for first, second in edges:
        old, new = components[first], components[second]
        if old != new:
            components = {room: new if c == old else c for room, c in components.items()}
            cells[(first[0] + second[0]) // 2][(first[1] + second[1]) // 2] = "."
    for row, col in rooms:
        cells[row][col] = "."
    for marker, (row, col) in zip("SG", rng.sample(rooms, 2), strict=True):
        cells[row][col] = marker
    return tuple(map("".join, cells))


def print_wide_cells(grid, spellings):
    return "\n".join("".join(spellings[cell] for cell in row) for row in grid)


def print_thin_walls(grid, rng, room_width, max_room_height):
    lines = []
    for index, row in enumerate(grid):
        if index % 2 == 0:
            walls = (("-" if cell == "#" else " ") * room_width for cell in row[1::2])
            lines.append(f"+{'+'.join(walls)}+")
            continue
        height = rng.randint(1, max_room_height)
        marker_line = rng.randrange(height)
        for line_index in range(height):
            line = ""
            for col, cell in enumerate(row):
                if col % 2 == 0:
                    line += "|" if cell == "#" else " "
                else:
                    has_marker = cell != "." and line_index == marker_line
                    line += (cell if has_marker else "").center(room_width)
            lines.append(line)
    return "\n".join(lines)


def print_underscores(grid, room_width, room_height=1, post=" "):
    """`post` is drawn between two rooms that are joined, and between the walls of the top line."""
    lines = [" " + post.join(["_" * room_width] * (len(grid[0]) // 2))]
    for row, below in zip(grid[1::2], grid[2::2], strict=True):
        for line_index in range(room_height):
            is_last = line_index == room_height - 1
            line = ""
            for col, cell in enumerate(row):
                if col % 2 == 0:
                    line += "|" if cell == "#" else post if is_last else " "
                else:
                    marker = cell if cell != "." and line_index == 0 else ""
                    line += marker.center(room_width, "_" if is_last and below[col] == "#" else " ")
            lines.append(line)
    return "\n".join(lines)


def compute_wall_masks(grid, north, east, south, west):
    sides = {(-1, 0): north, (0, 1): east, (1, 0): south, (0, -1): west}
    return [
        [
            sum(bit for (down, right), bit in sides.items() if grid[row + down][col + right] == "#")
            for col in range(1, len(grid[0]), 2)
        ]
        for row in range(1, len(grid), 2)
    ]
