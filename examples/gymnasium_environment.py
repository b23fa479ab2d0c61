"""Many boards as one vectorised Gymnasium environment, in which an agent keeps Life going.

Each turn it toggles one cell of every board, and the boards take a step. An episode ends when its
board has all but died out, or after a fixed number of turns. It needs Gymnasium.
"""

import gymnasium
import numpy as np
from gymnasium.spaces import Box, MultiDiscrete
from gymnasium.vector.utils import batch_space

import lifestep


class LifeEnvironment(gymnasium.vector.VectorEnv):
    def __init__(
        self, boards: int, side: int = 32, fewest_cells: int = 20, most_turns: int = 100
    ) -> None:
        self.num_envs, self.side = boards, side
        self.fewest_cells, self.most_turns = fewest_cells, most_turns
        self.metadata = {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}
        self.single_observation_space = Box(0, 1, (side, side), np.float32)
        self.single_action_space = MultiDiscrete([side, side])  # a row and a column
        self.observation_space = batch_space(self.single_observation_space, boards)
        self.action_space = batch_space(self.single_action_space, boards)

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple:
        super().reset(seed=seed)
        self.world = lifestep.World(self.soups(self.num_envs), edges="wrap", axes=(1, 2))
        self.turns = np.zeros(self.num_envs, np.int64)
        self.finished = np.zeros(self.num_envs, bool)
        return self.observe(), {}

    def step(self, actions: np.ndarray) -> tuple:
        rows, columns = np.transpose(actions)
        self.world[np.arange(self.num_envs), rows, columns] ^= 1
        self.world.step()
        self.turns += 1

        # Boards that finished on the turn before start again, and earn nothing on this one.
        restarted = self.finished
        self.world[restarted] = self.soups(np.count_nonzero(restarted))
        self.turns[restarted] = 0

        populations = self.world.population
        rewards = np.where(restarted, 0, populations / self.side**2)
        terminated = ~restarted & (populations < self.fewest_cells)
        truncated = self.turns >= self.most_turns
        self.finished = terminated | truncated
        return self.observe(), rewards, terminated, truncated, {}

    def soups(self, count: int) -> np.ndarray:
        return lifestep.soup((count, self.side, self.side), rng=self.np_random)

    def observe(self) -> np.ndarray:
        return self.world.to_numpy(np.empty(self.observation_space.shape, np.float32))


if __name__ == "__main__":
    environment = LifeEnvironment(1024)
    environment.reset(seed=0)
    environment.action_space.seed(0)
    episodes = total_reward = 0
    for _ in range(250):
        _, rewards, terminated, truncated, _ = environment.step(environment.action_space.sample())
        episodes += np.count_nonzero(terminated | truncated)
        total_reward += rewards.sum()
    print(f"random play finished {episodes} episodes, and earned {total_reward:.0f} in all")
