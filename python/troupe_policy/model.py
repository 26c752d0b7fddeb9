"""One exported network, and the recurrent state of the agents who share it."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from troupe_policy.layouts import (
    MASK_KEY,
    Array,
    SpaceError,
    action_reader,
    bounds,
    mask_writer,
    observation_writer,
)


class Model:
    def __init__(self, folder: Path, entry: dict[str, Any]) -> None:
        import onnxruntime  # here, because training shares this package and needs only numpy

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a few rows are not worth waking threads for
        self._session = onnxruntime.InferenceSession(
            str(folder / entry["file"]), options, providers=["CPUExecutionProvider"]
        )
        self._entry = entry
        self.agents: list[str] = entry["agents"]
        self._inputs = {value.name: value.shape[1:] for value in self._session.get_inputs()}
        self._outputs = [value.name for value in self._session.get_outputs()]
        self._memories: dict[str, Array] = {}

    def forget(self, agent: Any) -> None:
        self._memories.pop(str(agent), None)

    def run(
        self, observations: Mapping[Any, Any], infos: Mapping[Any, Any] | None = None
    ) -> dict[str, Array]:
        """The network's outputs, with a row for each agent. Moves their recurrent state on."""
        layout = self._entry["layout"]
        types = {
            "observation": np.uint8 if self._entry["observation"]["bytes"] else np.float32,
            "action_mask": np.bool_,
            "agent_id": np.int64,
            "memory": np.float32,
        }
        feed: dict[str, Array] = {
            name: np.zeros((len(observations), *shape), types[name])
            for name, shape in self._inputs.items()
        }
        for row, (agent, observation) in enumerate(observations.items()):
            name = f"the observation of {agent}"
            observation_writer(layout["observation"], feed["observation"][row], name)(observation)
            if "action_mask" in feed:
                write = mask_writer(feed["action_mask"][row], f"the action mask of {agent}")
                write(self._mask(agent, observation, infos))
            if "agent_id" in feed:
                feed["agent_id"][row] = self.agents.index(str(agent))
            if "memory" in feed:
                feed["memory"][row] = self._memories.get(str(agent), 0)
        if not np.isfinite(feed["observation"]).all():
            raise SpaceError("an observation has a number that is not finite")
        outputs = dict(zip(self._outputs, self._session.run(None, feed)))
        self._memories.update(zip(map(str, observations), outputs.get("next_memory", ())))
        return outputs

    def choose(self, outputs: dict[str, Array], random: np.random.Generator | None) -> list[Any]:
        """Each row's action, as the environment takes it: a sample, or else the likeliest."""
        space = self._entry["action"]
        numbers = outputs["action"].copy()
        if random is not None and "logits" in outputs:
            noisy = outputs["logits"] + random.gumbel(size=outputs["logits"].shape)
            for part, logits in enumerate(
                np.split(noisy, np.cumsum(space["choices"])[:-1], axis=1)
            ):
                numbers[:, part] = logits.argmax(axis=1)
        if random is not None and "mean" in outputs:
            sample = random.normal(outputs["mean"], outputs["std"])
            numbers[:, len(space["choices"]) :] = np.clip(sample, *bounds(space))
        return [action_reader(self._entry["layout"]["action"], row)() for row in numbers]

    def _mask(self, agent: Any, observation: Any, infos: Mapping[Any, Any] | None) -> Any:
        if self._entry["layout"]["has_mask"]:
            return observation.get(MASK_KEY)
        if infos is None:
            raise SpaceError("this policy was trained with action masks in `info`; pass the infos")
        return (infos.get(agent) or {}).get(MASK_KEY)
