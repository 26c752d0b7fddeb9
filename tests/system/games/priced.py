"""One step, which pays `price`."""

from gymnasium import spaces
from pettingzoo import ParallelEnv


class Priced(ParallelEnv):
    possible_agents = ("seller",)

    def __init__(self, price=1):
        self.price = price

    def observation_space(self, agent):
        return spaces.Discrete(2)

    def action_space(self, agent):
        return spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        self.agents = ["seller"]
        return {"seller": 0}, {}

    def step(self, actions):
        self.agents = []
        return {"seller": 0}, {"seller": self.price}, {"seller": True}, {"seller": False}, {}


parallel_env = Priced
