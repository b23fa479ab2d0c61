"""The interview answer in plain Python: bit 1 of each cell holds its next state."""


def step(board: list[list[int]]) -> None:
    height, width = len(board), len(board[0])
    for row in range(height):
        for column in range(width):
            block = 0
            for r in range(max(0, row - 1), min(height, row + 2)):
                for c in range(max(0, column - 1), min(width, column + 2)):
                    block += board[r][c] & 1
            if block == 3 or (block == 4 and board[row][column] & 1):
                board[row][column] |= 2
    for cells in board:
        for column in range(width):
            cells[column] >>= 1
