"""A whole run's policies, as one object that acts on PettingZoo's dictionaries."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from troupe_policy.model import Model

VERSION = 1  # of the export


class Policy:
    """Plays one game at a time. For several, load one for each.

    Actions are sampled, as in training, unless `greedy`. `seed` fixes the samples.
    """

    def __init__(
        self, folder: str | os.PathLike[str], *, greedy: bool = False, seed: int | None = None
    ) -> None:
        path = Path(folder) / "policies.json"
        if not path.is_file():
            raise FileNotFoundError(
                f"there is no {path}; name the folder that `troupe export` wrote"
            )
        manifest = json.loads(path.read_bytes())
        if manifest.get("troupe_export") != VERSION:
            raise ValueError(f"{path} is not an export of version {VERSION}; upgrade troupe-policy")
        self._random = None if greedy else np.random.default_rng(seed)
        self._models: dict[str, Model] = {}
        for entry in manifest["policies"]:
            self._models.update(dict.fromkeys(entry["agents"], Model(path.parent, entry)))

    @property
    def agents(self) -> list[str]:
        """Those that it can play."""
        return list(self._models)

    def act(
        self, observations: Mapping[Any, Any], infos: Mapping[Any, Any] | None = None
    ) -> dict[Any, Any]:
        """An action for each agent in `observations`. Masks that come in `infos` need that too."""
        casts: dict[Model, list[Any]] = {}
        for agent in observations:
            casts.setdefault(self._model_of(agent), []).append(agent)
        actions: dict[Any, Any] = {}
        for model, agents in casts.items():
            outputs = model.run({agent: observations[agent] for agent in agents}, infos)
            actions.update(zip(agents, model.choose(outputs, self._random)))
        return {agent: actions[agent] for agent in observations}

    def reset(self, agents: Iterable[Any] | None = None) -> None:
        """Clears recurrent state. Call it as an episode starts, and for an agent that returns."""
        for agent in self._models if agents is None else agents:
            self._model_of(agent).forget(agent)

    def _model_of(self, agent: Any) -> Model:
        if str(agent) not in self._models:
            raise KeyError(f"no policy plays {agent!r}; there is one for {', '.join(self._models)}")
        return self._models[str(agent)]
