# As pasted from LeetCode, which imports `List`. Bit 1 holds a cell's next state.
class Solution:
    def gameOfLife(self, board: List[List[int]]) -> None:
        m, n = len(board), len(board[0])
        for i in range(m):
            for j in range(n):
                live = -(board[i][j] & 1)
                for x in range(max(i - 1, 0), min(i + 2, m)):
                    for y in range(max(j - 1, 0), min(j + 2, n)):
                        live += board[x][y] & 1
                if live == 3 or (live == 2 and board[i][j]):
                    board[i][j] |= 2
        for i in range(m):
            for j in range(n):
                board[i][j] >>= 1
