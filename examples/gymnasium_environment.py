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
        self, num_envs: int, side: int = 32, fewest_cells: int = 20, max_episode_steps: int = 100
    ) -> None:
        self.num_envs, self.side = num_envs, side
        self.fewest_cells, self.most_turns = fewest_cells, max_episode_steps
        self.metadata = {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}
        self.single_observation_space = Box(0, 1, (side, side), np.float32)
        self.single_action_space = MultiDiscrete([side, side])  # a row and a column
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.world = lifestep.World.empty((num_envs, side, side), edges="wrap")
        self.turns = np.zeros(num_envs, np.int64)
        self.finished = np.zeros(num_envs, bool)

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple:
        super().reset(seed=seed)
        self.restart((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        return self.observe(), {}

    def step(self, actions: np.ndarray) -> tuple:
        rows, columns = np.transpose(actions)
        self.world[np.arange(self.num_envs), rows, columns] ^= 1
        self.world.step()
        self.turns += 1

        # Boards that finished on the turn before start again, and earn nothing on this one.
        restarted = self.finished.copy()
        self.restart(restarted)

        populations = self.world.population
        rewards = np.where(restarted, 0, populations / self.side**2)
        terminated = ~restarted & (populations < self.fewest_cells)
        truncated = self.turns >= self.most_turns
        self.finished = terminated | truncated
        return self.observe(), rewards, terminated, truncated, {}

    def restart(self, boards: np.ndarray) -> None:
        """Give a new soup to each board for which the mask is true."""
        shape = np.count_nonzero(boards), self.side, self.side
        self.world[boards] = lifestep.soup(shape, rng=self.np_random)
        self.turns[boards] = 0
        self.finished &= ~boards

    def observe(self) -> np.ndarray:
        return self.world.to_numpy(np.empty(self.observation_space.shape, np.float32))


if __name__ == "__main__":
    gymnasium.register("Life-v0", vector_entry_point=LifeEnvironment)
    environment = gymnasium.make_vec("Life-v0", num_envs=1024)
    environment.reset(seed=0)
    environment.action_space.seed(0)
    episodes = total_reward = 0
    for _ in range(250):
        _, rewards, terminated, truncated, _ = environment.step(environment.action_space.sample())
        episodes += np.count_nonzero(terminated | truncated)
        total_reward += rewards.sum()
    print(f"random play finished {episodes} episodes, and earned {total_reward:.0f} in all")
