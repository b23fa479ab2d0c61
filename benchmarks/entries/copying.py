"""The first answer that most people write: build a second board."""


def step(board: list[list[int]]) -> list[list[int]]:
    height, width = len(board), len(board[0])

    def fate(row: int, column: int) -> int:
        near = board[max(0, row - 1) : row + 2]
        block = sum(sum(cells[max(0, column - 1) : column + 2]) for cells in near)
        return int(block == 3 or (block == 4 and board[row][column] == 1))

    return [[fate(row, column) for column in range(width)] for row in range(height)]
