"""Gives a Gymnasium environment PettingZoo's parallel API."""

from __future__ import annotations

from typing import Any

import numpy as np

from troupe_host import UnsupportedError
from troupe_host.spaces import kind_of


class GymnasiumAdapter:
    """It has several agents if both of its spaces are tuples of one length, and otherwise one."""

    def __init__(self, env: Any) -> None:
        self._env = env
        self.unwrapped = getattr(env, "unwrapped", env)
        spaces = (env.observation_space, env.action_space)
        self._several = all(kind_of(space) == "Tuple" for space in spaces) and (
            len(spaces[0]) == len(spaces[1])
        )
        count = len(env.action_space) if self._several else 1
        self.agents = self.possible_agents = [f"agent_{index}" for index in range(count)]
        self.observation_space = self._each(env.observation_space, "space").__getitem__
        self.action_space = self._each(env.action_space, "space").__getitem__

    def reset(self, seed: int) -> tuple[dict[str, Any], dict[str, Any]]:
        observation, info = self._env.reset(seed=seed)
        return self._each(observation, "observation"), self._infos(info)

    def step(self, actions: dict[str, Any]) -> tuple[dict[str, Any], ...]:
        # It takes an action for every agent, even one that is done.
        self._actions: dict[str, Any] = {**getattr(self, "_actions", {}), **actions}
        joint = tuple(self._actions[agent] for agent in self.agents)
        result = self._env.step(joint if self._several else joint[0])
        if len(result) != 5:
            raise UnsupportedError(f"step() gave {len(result)} values, and Gymnasium's gives 5")
        observation, reward, terminated, truncated, info = result
        return (
            self._each(observation, "observation"),
            self._each_or_all(reward, "reward"),
            self._each_or_all(terminated, "terminated flag"),
            self._each_or_all(truncated, "truncated flag"),
            self._infos(info),
        )

    def render(self) -> Any:
        return self._env.render()

    def close(self) -> None:
        self._env.close()

    def _each(self, values: Any, what: str) -> dict[str, Any]:
        if not self._several:
            return {self.agents[0]: values}
        if len(values) != len(self.agents):
            raise UnsupportedError(f"{len(self.agents)} agents got {len(values)} {what}s")
        return dict(zip(self.agents, values))

    def _each_or_all(self, values: Any, what: str) -> dict[str, Any]:
        if isinstance(values, (list, tuple)) or np.ndim(values) > 0:
            return self._each(values, what)
        return dict.fromkeys(self.agents, values)

    def _infos(self, info: Any) -> dict[str, Any]:
        if not isinstance(info, dict):
            return self._each(info, "info")
        if not self._several or "action_mask" not in info:
            return dict.fromkeys(self.agents, info)
        masks = self._each(info["action_mask"], "action mask")
        return {agent: {**info, "action_mask": mask} for agent, mask in masks.items()}
