class Solution:
    def gameOfLife(self, board: List[List[int]]) -> None:
        old = deepcopy(board)
        for i, row in enumerate(board):
            near = old[max(i - 1, 0) : i + 2]
            for j in range(len(row)):
                block = sum(sum(line[max(j - 1, 0) : j + 2]) for line in near)
                row[j] = int(block == 3 or (block == 4 and old[i][j]))
