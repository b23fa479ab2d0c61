# The table fits the problem's largest board, with a dead border.
old = [[0] * 27 for _ in range(27)]


def step(board):
    for i in range(27):
        old[i][:] = [0] * 27
    for i, row in enumerate(board):
        for j, cell in enumerate(row):
            old[i + 1][j + 1] = cell
    for i, row in enumerate(board):
        for j, cell in enumerate(row):
            block = sum(sum(line[j : j + 3]) for line in old[i : i + 3])
            row[j] = int(block == 3 or (block == 4 and cell))
