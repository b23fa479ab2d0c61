# `product` keeps a tuple of each range.
class Solution:
    def gameOfLife(self, board: List[List[int]]) -> None:
        m, n = len(board), len(board[0])
        for i, j in itertools.product(range(m), range(n)):
            block = 0
            for row in board[max(i - 1, 0) : i + 2]:
                for cell in row[max(j - 1, 0) : j + 2]:
                    block += cell & 1
            if block == 3 or (block == 4 and board[i][j]):
                board[i][j] |= 2
        for i, j in product(range(m), range(n)):
            board[i][j] >>= 1
