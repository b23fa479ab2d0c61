def step(board):
    above = dead = [0] * (len(board[0]) + 2)
    for i, row in enumerate(board):
        old = [0, *row, 0]
        below = [0, *board[i + 1], 0] if i + 1 < len(board) else dead
        sums = [a + b + c for a, b, c in zip(above, old, below)]
        blocks = zip(row, sums, sums[1:], sums[2:])
        board[i] = [int(a + b + c - cell | cell == 3) for cell, a, b, c in blocks]
        above = old
