# Each row is one integer, and the neighbours are added bit by bit.
def prepare(cells):
    return [int("".join(map(str, row)), 2) for row in cells.tolist()], cells.shape[1]


def step(state, generations=1):
    rows, width = state
    for _ in range(generations):
        above = 0
        for i, row in enumerate(rows):
            below = rows[i + 1] if i + 1 < len(rows) else 0
            ones = twos = more = 0
            sides = [moved for line in (above, row, below) for moved in (line << 1, line >> 1)]
            for near in above, below, *sides:
                more |= twos & ones & near
                twos ^= ones & near
                ones ^= near
            rows[i], above = twos & ~more & (ones | row) & (1 << width) - 1, row


def finish(state):
    rows, width = state
    return [[int(digit) for digit in f"{row:0{width}b}"] for row in rows]
