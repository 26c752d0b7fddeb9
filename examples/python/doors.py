"""A PettingZoo environment that takes memory, and teamwork.

Each agent is shown one of three doors, for one step. After a walk down a featureless corridor, each
must open the door that it was shown. All are paid the share of them that got it right, so without
memory the best return is 1/3, and with it 1.

    troupe train configs/doors_mappo.yaml env.python=.venv/bin/python
"""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

DOORS = 3
Observations = dict[str, NDArray[np.float32]]


class Doors(ParallelEnv):  # type: ignore[misc]
    metadata: ClassVar = {"name": "doors_v0", "render_modes": ["rgb_array"]}

    def __init__(self, players: int = 2, corridor: int = 5, render_mode: str | None = None) -> None:
        self.render_mode = render_mode
        self.possible_agents = [f"player_{index}" for index in range(players)]
        self.corridor = corridor
        # Which door is being shown, and whether it is time to open one.
        self.sights = spaces.Box(0, 1, (DOORS + 1,), np.float32)
        self.doors = spaces.Discrete(DOORS)

    def observation_space(self, agent: str) -> Any:
        return self.sights

    def action_space(self, agent: str) -> Any:
        return self.doors

    def reset(
        self, seed: int | None = None, options: Any = None
    ) -> tuple[Observations, dict[str, Any]]:
        random = np.random.default_rng(seed)
        self.agents = list(self.possible_agents)
        self.shown = {agent: random.integers(DOORS) for agent in self.agents}
        self.opened: dict[str, int] = {}
        self.steps = 0
        return self.observe(), {agent: {} for agent in self.agents}

    def step(self, actions: dict[str, int]) -> tuple[dict[str, Any], ...]:
        agents = self.agents
        done = self.steps == self.corridor
        right = [actions[agent] == self.shown[agent] for agent in agents]
        self.steps += 1
        observations = self.observe()
        if done:
            self.agents, self.opened = [], actions
        return (
            observations,
            dict.fromkeys(agents, sum(right) / len(right) if done else 0.0),
            dict.fromkeys(agents, done),
            dict.fromkeys(agents, False),
            # Numbers in `info` become metrics.
            {agent: {"all_right": all(right)} if done else {} for agent in agents},
        )

    def observe(self) -> Observations:
        observations = {agent: np.zeros(DOORS + 1, np.float32) for agent in self.agents}
        for agent, sight in observations.items():
            sight[self.shown[agent]] = self.steps == 0
            sight[DOORS] = self.steps == self.corridor
        return observations

    def render(self) -> NDArray[np.uint8]:
        """A corridor for each agent. Its door is green, and the agent is blue."""
        size = (len(self.possible_agents), DOORS + 1, self.corridor + 2, 3)
        cells = np.full(size, 235, np.uint8)
        for corridor, agent in zip(cells, self.possible_agents, strict=True):
            corridor[:DOORS, -1] = (150, 150, 150)
            corridor[self.shown[agent], -1] = (0, 158, 115)
            corridor[self.opened.get(agent, DOORS // 2), self.steps] = (0, 114, 178)
            corridor[DOORS] = 255
        return np.concatenate(cells)[:-1]


def parallel_env(**params: Any) -> Doors:
    return Doors(**params)
