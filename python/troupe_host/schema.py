"""What an environment's agents are, and where their numbers lie in a lane's record."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from troupe_host import UnsupportedError
from troupe_host.spaces import Box, describe_actions, describe_observations, has_mask, kind_of
from troupe_policy.layouts import Layout


@dataclass
class Group:
    """All the agents that have the same spaces."""

    observation: dict[str, Any]
    action: dict[str, Any]
    layout: Layout
    agents: list[Any] = field(default_factory=list, compare=False)  # as the environment has them


@dataclass
class Schema:
    groups: list[Group]
    info_masks: bool = False  # agents whose observations have no mask may find one in their info
    metrics: list[str] = field(default_factory=list)
    state: dict[str, Any] | None = None
    state_parts: list[Layout] = field(default_factory=list)

    @staticmethod
    def of(env: Any) -> Schema:
        groups: list[Group] = []
        for agent in env.possible_agents:
            space = _space(env, "observation", agent)
            observation, parts = describe_observations(space, f"the observation space of {agent}")
            action, layout = describe_actions(
                _space(env, "action", agent), f"the action space of {agent}"
            )
            masked = has_mask(space) and bool(action["choices"])
            group = Group(
                observation, action, {"observation": parts, "action": layout, "has_mask": masked}
            )
            if group not in groups:
                groups.append(group)
            groups[groups.index(group)].agents.append(agent)
        if not groups:
            raise UnsupportedError("possible_agents is empty")
        return Schema(groups)

    def add_state(self, env: Any) -> None:
        """Takes in state(), if the environment offers it. It must be in an episode."""
        own = [getattr(layer, "state", None) for layer in (env, getattr(env, "unwrapped", env))]
        if (
            not all(map(callable, own))
            or getattr(own[0], "__module__", "") == "pettingzoo.utils.env"
        ):
            return  # that module has the base classes, whose state() only raises
        try:
            value = env.state()
        except NotImplementedError:
            return
        if value is None:
            return
        space = getattr(env, "state_space", None)
        if kind_of(space) is None or (isinstance(value, np.ndarray) and value.shape != space.shape):  # type: ignore[union-attr]
            space = Box(value)
        self.state, self.state_parts = describe_observations(space, "the state space")

    def masked(self, group: Group) -> bool:
        return bool(group.layout["has_mask"] or (self.info_masks and group.action["choices"]))

    def columns(self) -> list[tuple[str, int]]:
        """A lane's record, as struct codes and counts. envs/python/records.cc has the same."""
        agents = sum(len(group.agents) for group in self.groups)
        columns = [("f", len(self.metrics)), ("f", agents), ("B", agents), ("B", 1), ("B", agents)]
        columns.append(_column(self.state, 1) if self.state else ("f", 0))
        actions = []
        for group in self.groups:
            members, choices, box = len(group.agents), group.action["choices"], group.action["low"]
            columns.append(_column(group.observation, members))
            columns.append(("B", members * sum(choices) if self.masked(group) else 0))
            actions.append(("f" if box else "i", members * (len(choices) + len(box))))
        return columns + actions

    def record_bytes(self) -> int:
        return sum(_padded_bytes(*column) for column in self.columns())

    def split(self, record: memoryview) -> list[memoryview[Any]]:
        views = []
        start = 0
        for code, count in self.columns():
            views.append(record[start : start + count * (1 if code == "B" else 4)].cast(code))  # type: ignore[call-overload]
            start += _padded_bytes(code, count)
        return views

    def to_json(self) -> dict[str, Any]:
        """As core/spec_json.h reads it."""
        names: list[str] = []
        for group in self.groups:
            name = _group_name(group.agents)
            names.append(name if name not in names else f"{name}_{len(names)}")
        groups = [
            {
                "name": name,
                "agents": [str(agent) for agent in group.agents],
                "observation": group.observation,
                "action": group.action,
                "masked": self.masked(group),
                "layout": group.layout,
            }
            for name, group in zip(names, self.groups)
        ]
        return {"groups": groups, "state": self.state, "metrics": self.metrics}


def _space(env: Any, kind: str, agent: Any) -> Any:
    if callable(method := getattr(env, f"{kind}_space", None)):
        return method(agent)
    if hasattr(env, f"{kind}_spaces"):
        return getattr(env, f"{kind}_spaces")[agent]
    raise UnsupportedError(f"the environment has no {kind}_space(agent)")


def _column(space: dict[str, Any], members: int) -> tuple[str, int]:
    return "B" if space["bytes"] else "f", members * space["shape"][0]


def _padded_bytes(code: str, count: int) -> int:
    return (count + 3) // 4 * 4 if code == "B" else 4 * count


def _group_name(agents: list[Any]) -> str:
    """The word that all their names have before a number, which then names their policy."""
    stems = {re.sub(r"[_\- ]?\d+$", "", str(agent)) for agent in agents}
    stem = stems.pop()
    return stem if not stems and re.fullmatch(r"[A-Za-z][\w\-]{0,55}", stem, re.ASCII) else "agent"
