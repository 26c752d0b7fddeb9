"""Written as people do: no metadata, a mask for one agent only, and a state() that needs agents."""

import atexit

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

log = open("log", "a")  # noqa: SIM115
atexit.register(log.write, "bye")


class Stateless(ParallelEnv):
    possible_agents = ("thief", "guard")

    def __init__(self, board):
        self.cells = spaces.Discrete(board.pop("size"))

    def observation_space(self, agent):
        if agent == "guard":
            return self.cells
        return spaces.Dict(observation=self.cells, action_mask=spaces.MultiBinary(2))

    def action_space(self, agent):
        return spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        self.agents, self.age = list(self.possible_agents), 0
        return {"thief": {"observation": 0, "action_mask": [0, 1]}, "guard": 2}, {}

    def step(self, actions):
        assert actions["thief"] == 1
        age = self.age + 1
        observations, infos = self.reset()
        self.age, self.agents = age, self.agents if age < 4 else []
        return observations, {}, {}, dict.fromkeys(self.possible_agents, age == 4), infos

    def close(self):
        raise RuntimeError("never opened")


class Casual(Stateless):
    def state(self):
        return np.concatenate([[self.age] for _ in self.agents])


parallel_env = Casual
