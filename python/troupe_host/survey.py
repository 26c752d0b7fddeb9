"""Plays a little at random, to find out what an environment's spaces do not say."""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Callable

import numpy as np

from troupe_host.lanes import Lane, Seat
from troupe_host.schema import Schema
from troupe_policy.layouts import bounds, observation_writer, part_size

# Play stops after the first time, unless it has yet to see an episode end, or else the second.
SECONDS, MOST_SECONDS = 0.5, 5.0
MOST_EPISODES = 20


@dataclasses.dataclass
class Findings:
    step_seconds: float = 0  # with its share of resets
    metrics: list[str] = dataclasses.field(default_factory=list)
    info_masks: bool = False
    state_adds: bool = False  # it was ever other than the observations, end to end
    state_fault: str = ""


def survey(lane: Lane, schema: Schema, tick: Callable[[], None]) -> Findings:
    """`tick` is called before each of the environment's steps and resets."""
    stateless = dataclasses.replace(schema, info_masks=True, metrics=[], state=None)
    lane.attach(stateless, memoryview(bytearray(stateless.record_bytes())))
    findings = Findings()
    random = np.random.default_rng(0)
    started = time.perf_counter()
    busy, steps, episodes = 0.0, 0, 0
    while episodes < MOST_EPISODES and (
        steps == 0 or time.perf_counter() - started < (SECONDS if episodes else MOST_SECONDS)
    ):
        tick()
        before = time.perf_counter()
        if lane.playing:
            lane.step()
            steps += 1
            episodes += not lane.playing
        else:
            lane.reset(seed=episodes)
        busy += time.perf_counter() - before
        if schema.state and not findings.state_fault and lane.playing:
            _try_state(lane, schema, findings)
        for seat in lane.seats.values():
            if lane.active[seat.index]:
                _choose(seat, random)
            lane.active[seat.index] = lane.exits[seat.index] = 0
    findings.step_seconds = busy / steps
    findings.metrics = sorted(lane.unlisted.union(lane.tally.close()))
    findings.info_masks = lane.met_info_mask
    lane.playing = False
    lane.unlisted.clear()
    return findings


def _try_state(lane: Lane, schema: Schema, findings: Findings) -> None:
    state = np.zeros(sum(map(part_size, schema.state_parts)), np.float32)
    try:
        observation_writer(schema.state_parts, state, "it")(lane.env.state())
    except Exception as error:
        findings.state_fault = f"{type(error).__name__}: {error}"
    if not findings.state_adds:
        observations = np.concatenate([seat.observation for seat in lane.seats.values()])
        findings.state_adds = not np.array_equal(state, observations)


def _choose(seat: Seat, random: np.random.Generator) -> None:
    numbers = np.asarray(seat.numbers)
    start = 0
    for part, count in enumerate(seat.group.action["choices"]):
        legal = np.flatnonzero(seat.mask[start : start + count])
        numbers[part] = legal[random.integers(legal.size)] if legal.size else 0
        start += count
    if seat.group.action["low"]:
        low, high = bounds(seat.group.action)
        numbers[-low.size :] = np.clip(random.uniform(-1, 1, low.size), low, high)
