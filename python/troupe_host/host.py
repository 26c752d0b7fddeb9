"""Answers an actor's requests. Each method is one, and takes the request's other keys."""

from __future__ import annotations

import mmap
import os
import random
import sys
import traceback
from typing import Any

import numpy as np

from troupe_host import UnsupportedError
from troupe_host.bot import Bot
from troupe_host.guards import unguarded
from troupe_host.infos import for_each_agent
from troupe_host.lanes import Lane, make_lane
from troupe_host.loader import Source
from troupe_host.pictures import can_draw, picture_of
from troupe_host.schema import Schema
from troupe_host.survey import survey

HEADER_BYTES = 64  # of shared memory. The first says which call of the environment's is under way.
MAX_METRICS = 64
STATE_FAULT = "the critic will do without state(), which failed: {}"


class Host:
    def __init__(self, shared_memory: int) -> None:
        self._shared_memory = shared_memory
        self._pulse = memoryview(mmap.mmap(shared_memory, HEADER_BYTES)).cast("q")
        self._lanes: list[Lane] = []

    def open(self, name: str, params: dict[str, Any], directory: str) -> dict[str, Any]:
        _enter(directory)
        if params.get("render_mode") == "rgb_array":  # or pygame complains of having no screen
            os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
            os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
        self._source = Source(name, params)
        env = self._source.make()
        self._schema = Schema.of(env)
        self._lanes.append(make_lane(unguarded(env, self._schema)))
        return {}

    def describe(
        self, state: bool | None, masks: bool | None, metrics: list[str]
    ) -> dict[str, Any]:
        """If `state` or `masks` is None, a survey settles it and adds to `metrics`."""
        lane, schema = self._lanes[0], self._schema
        step_seconds, notes = 0.0, []
        metrics = for_each_agent(metrics, sum(len(group.agents) for group in schema.groups))
        if state is not False:
            lane.env.reset(seed=0)
            try:
                schema.add_state(lane.env)
            except Exception as error:
                if state:
                    raise
                notes.append(STATE_FAULT.format(f"{type(error).__name__}: {error}"))
            if state and not schema.state:
                raise UnsupportedError("env.state is true, but the environment has no state()")
        if state is None or masks is None:
            findings = survey(lane, schema, self._tick)
            step_seconds = findings.step_seconds
            metrics = list(dict.fromkeys(metrics + findings.metrics))[:MAX_METRICS]
            masks = findings.info_masks if masks is None else masks
            if state is None and findings.state_fault:
                notes.append(STATE_FAULT.format(findings.state_fault))
            if state is None and (findings.state_fault or not findings.state_adds):
                schema.state = None
        schema.info_masks, schema.metrics = masks, metrics
        return {
            **schema.to_json(),
            "version": self._source.version(lane.env),
            "step_seconds": step_seconds,
            "draws": can_draw(lane.env),
            "notes": notes,
            "record_bytes": schema.record_bytes(),
        }

    def resize(self, lanes: int) -> dict[str, Any]:
        while len(self._lanes) > lanes:
            _close(self._lanes.pop())
        while len(self._lanes) < lanes:
            self._tick()
            env = unguarded(self._source.make(), self._schema)
            if env is self._lanes[0].env:
                raise UnsupportedError(
                    "every call makes the same environment; set env.isolate=true"
                )
            self._lanes.append(make_lane(env))
        size = self._schema.record_bytes()
        records = memoryview(mmap.mmap(self._shared_memory, 0))[HEADER_BYTES:]
        for index, lane in enumerate(self._lanes):
            lane.attach(self._schema, records[index * size : (index + 1) * size])
        return {}

    def reset(self, starts: list[tuple[int, int]]) -> dict[str, Any]:
        notes = []
        for index, seed in starts:
            self._tick()
            if index == 0:  # for environments that draw from these instead of obeying their seed
                random.seed(seed)
                np.random.seed(seed)
            notes += self._review(self._lanes[index])
            self._lanes[index].reset(seed)
        return {"notes": notes} if notes else {}

    def step(self) -> dict[str, Any]:
        pulse = self._pulse
        for lane in self._lanes:
            pulse[0] += 1
            lane.step()
        return {}

    def draw(self, lane: int, size: int) -> dict[str, Any]:
        self._tick()
        return picture_of(self._lanes[lane].env, size)

    def hire(self, function: str, groups: list[dict[str, Any]], directory: str) -> dict[str, Any]:
        """Makes this a process for a bot, in place of environments."""
        _enter(directory)
        self._bot = Bot(function, groups)
        return {}

    def act(self, group: int, turns: list[list[int]]) -> dict[str, Any]:
        records = np.frombuffer(mmap.mmap(self._shared_memory, 0), np.float32, offset=HEADER_BYTES)
        self._bot.act(group, turns, records, self._tick)
        return {}

    def close(self) -> None:
        while self._lanes:
            _close(self._lanes.pop())

    def _tick(self) -> None:
        self._pulse[0] += 1

    def _review(self, lane: Lane) -> list[str]:
        """Speaks of what the lane has met and the survey did not."""
        if not lane.unlisted and not lane.met_info_mask:
            return []
        notes = [
            f'info has "{name}", which a new run would record if env.metrics listed it'
            for name in sorted(lane.unlisted)
        ]
        lane.unlisted.clear()
        if lane.met_info_mask and not self._schema.info_masks:
            notes.append("info has an action_mask, which is ignored unless env.masks is true")
        return notes


def _enter(directory: str) -> None:
    os.chdir(directory)
    sys.path.insert(0, os.getcwd())  # as under `python -m`


def _close(lane: Lane) -> None:
    try:
        if hasattr(lane.env, "close"):
            lane.env.close()
    except Exception:
        traceback.print_exc()
