# The bug: an index of -1 reaches the far edge.
AROUND = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]


def game_of_life(board):
    m, n = len(board), len(board[0])
    for i in range(m):
        for j in range(n):
            live = 0
            for di, dj in AROUND:
                if i + di < m and j + dj < n and abs(board[i + di][j + dj]) == 1:
                    live += 1
            if board[i][j] == 1 and live not in (2, 3):
                board[i][j] = -1
            elif board[i][j] == 0 and live == 3:
                board[i][j] = 2
    for row in board:
        for j in range(n):
            row[j] = 1 if row[j] > 0 else 0
