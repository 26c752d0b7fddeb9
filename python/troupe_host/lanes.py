"""One environment, which reads its actions from a record and writes its results there.

This is the inner loop of training, so each step makes few Python calls besides the user's.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Dict

import numpy as np

from troupe_host import UnsupportedError
from troupe_host.infos import Tally
from troupe_host.schema import Group, Schema
from troupe_policy.layouts import MASK_KEY, action_reader, mask_writer, observation_writer

# Ending, in core/trajectory.h.
TERMINATED, TRUNCATED, ABANDONED = 1, 2, 3


class Seat:
    """One agent's share of a record."""

    def __init__(self, key: Any, index: int, group: Group, views: list[memoryview]) -> None:
        self.key, self.index, self.group = key, index, group
        observation, mask, self.numbers = views
        self.observation = np.asarray(observation)
        self.mask = np.asarray(mask).view(bool)
        self.mask_is_observed = group.layout["has_mask"]
        self.takes_mask = len(mask) > 0
        self.write_observation = observation_writer(
            group.layout["observation"], self.observation, f"the observation of {key}"
        )
        self.write_mask = mask_writer(self.mask, f"the action mask of {key}")
        self.action = action_reader(group.layout["action"], self.numbers)

    def show(self, observation: Any, info: Any) -> None:
        self.write_observation(observation)
        if self.mask_is_observed:
            self.write_mask(observation.get(MASK_KEY))
        elif self.takes_mask:
            self.write_mask(info.get(MASK_KEY) if isinstance(info, Mapping) else None)


class Seats(Dict[Any, Seat]):
    def __missing__(self, key: Any) -> Seat:
        raise UnsupportedError(f"the agent {key!r} is not in possible_agents")


class Lane:
    """The actor clears rewards, endings and who is active before each step."""

    def __init__(self, env: Any) -> None:
        self.env = env
        self.playing = False
        self.tally = Tally()
        self.unlisted: set[str] = set()  # metrics that it has met and the schema lacks
        self.met_info_mask = False
        self.acting: list[Any] = []

    def attach(self, schema: Schema, record: memoryview) -> None:
        self.schema = schema
        self.record = np.asarray(record)
        views = schema.split(record)
        self.metrics, self.reward, self.exits, self.ending, self.active, state = views[:6]
        self.state = np.asarray(state)
        self.write_state = None
        if schema.state:
            self.write_state = observation_writer(schema.state_parts, self.state, "state()")
        self.seats = Seats()
        for number, group in enumerate(schema.groups):
            columns = [*views[6 + 2 * number : 8 + 2 * number], views[number - len(schema.groups)]]
            for member, key in enumerate(group.agents):
                shares = [_share(column, member, len(group.agents)) for column in columns]
                self.seats[key] = Seat(key, len(self.seats), group, shares)

    def reset(self, seed: int) -> None:
        self.record[...] = 0
        self.tally.close()
        self.playing = True
        self._begin(self.env.reset(seed=seed))
        if not self.playing:
            raise UnsupportedError("no agent is left to act after reset()")
        if self.write_state:
            self.write_state(self.env.state())

    def step(self) -> None:
        if not self.playing:  # an earlier worker had its episode
            self.ending[0] = ABANDONED
            return
        self._move()
        if self.write_state and self.playing:
            self.write_state(self.env.state())
        elif self.write_state and self.ending[0] == TRUNCATED:
            # Many have no state once env.agents is empty. That of the step before then stands in.
            with suppress(Exception):
                self.write_state(self.env.state())

    def _begin(self, result: Any) -> None:
        raise NotImplementedError

    def _move(self) -> None:
        raise NotImplementedError

    def _ask(self, seat: Seat, observation: Any, info: Any) -> None:
        """Has an agent act next."""
        self.active[seat.index] = 1
        seat.show(observation, info)
        if info:
            self._note(seat, info)

    def _dismiss(self, seat: Seat, ending: int, observation: Any, info: Any) -> None:
        self.exits[seat.index] = ending
        if ending == TRUNCATED and observation is not None:
            seat.show(observation, info)  # its value stands in for the rest
        if info:
            self._note(seat, info)

    def _note(self, seat: Seat, info: Any) -> None:
        if not isinstance(info, Mapping):
            return
        self.tally.note(seat.index, info)
        if not seat.mask_is_observed and info.get(MASK_KEY) is not None:
            self.met_info_mask |= bool(seat.group.action["choices"])

    def _pay(self, seat: Seat, reward: Any) -> None:
        try:
            self.reward[seat.index] += float(reward)
        except (TypeError, ValueError):
            if np.size(reward) != 1 or np.asarray(reward).dtype.kind not in "biuf":
                raise UnsupportedError(
                    f"the reward of {seat.key} is {reward!r:.60}, and must be one number"
                ) from None
            self._pay(seat, np.asarray(reward).item())

    def _end(self) -> None:
        self.playing = False
        self.ending[0] = max(TERMINATED, *self.exits)
        own = [self.tally.said_by_one(name) for name in self.schema.metrics]
        measured = self.tally.close()
        for index, name in enumerate(self.schema.metrics):
            self.metrics[index] = measured.pop(name, own[index])
        self.unlisted.update(measured)


class ParallelLane(Lane):
    def _begin(self, result: Any) -> None:
        if not isinstance(result, (tuple, list)) or len(result) != 2:
            raise UnsupportedError("reset() must give (observations, infos), as PettingZoo's does")
        self.acting = []
        self._seat(result[0], {}, {}, result[1] or {})

    def _move(self) -> None:
        seats = self.seats
        result = self.env.step({key: seats[key].action() for key in self.acting})
        if not isinstance(result, (tuple, list)) or len(result) != 5:
            raise UnsupportedError(
                "step() must give (observations, rewards, terminations, truncations, infos)"
            )
        observations, rewards, terminations, truncations, infos = result
        for part in (observations, rewards, terminations, truncations):
            if not isinstance(part, (dict, Mapping)):
                raise UnsupportedError("step() must give dictionaries with an entry for each agent")
        for key, reward in rewards.items():
            self._pay(seats[key], reward)
        self._seat(observations, terminations, truncations, infos or {})

    def _seat(self, observations: Any, terminations: Any, truncations: Any, infos: Any) -> None:
        seats, acted = self.seats, self.acting
        self.acting = acting = [
            key
            for key in getattr(self.env, "agents", observations)
            if not (terminations.get(key) or truncations.get(key))
        ]
        for key in acting:
            if key not in observations:
                raise UnsupportedError(f"{key} is in env.agents, but was given no observation")
            self._ask(seats[key], observations[key], infos.get(key))
        if acting != acted:
            for key in acted:
                if key not in acting:
                    cut_short = truncations.get(key) and not terminations.get(key)
                    ending = TRUNCATED if cut_short else TERMINATED
                    self._dismiss(seats[key], ending, observations.get(key), infos.get(key))
        if not acting:
            self._end()


class TurnBasedLane(Lane):
    """One step is one agent's move. The others' observations stay as they last saw them."""

    def _begin(self, result: Any) -> None:
        self._find_mover()

    def _move(self) -> None:
        self.env.step(self.mover.action())
        self._find_mover()

    def _find_mover(self) -> None:
        env = self.env
        retired = 0
        while True:
            key = env.agent_selection
            self.mover: Seat = self.seats[key]
            observation, reward, terminated, truncated, info = env.last(not env.terminations[key])
            if type(reward) not in (int, float) or reward:
                self._pay(self.mover, reward)
            if not (terminated or truncated):
                self._ask(self.mover, observation, info)
                return
            self._dismiss(self.mover, TERMINATED if terminated else TRUNCATED, observation, info)
            env.step(None)
            if not env.agents:
                self._end()
                return
            if (retired := retired + 1) >= len(self.seats):
                raise UnsupportedError(
                    f"{self.mover.key} is done, but step(None) leaves it in env.agents; "
                    "step() should call _was_dead_step() for it"
                )


def make_lane(env: Any) -> Lane:
    return TurnBasedLane(env) if callable(getattr(env, "last", None)) else ParallelLane(env)


def _share(column: memoryview, member: int, members: int) -> memoryview:
    size = len(column) // members
    return column[member * size : (member + 1) * size]
