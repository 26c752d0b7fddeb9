"""A whole run's policies, as one object that acts on PettingZoo's dictionaries."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from troupe_policy.model import Model

VERSIONS = (1, 2)  # of the export; the second has a mixture


class Policy:
    """Plays one game at a time. For several, load one for each.

    Actions are sampled, as in training, unless `greedy`. Of a league's mixture, each team draws one
    strategy for each episode. `seed` fixes the samples and the draws.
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
        if manifest.get("troupe_export") not in VERSIONS:
            raise ValueError(f"{path} is of a version that is unknown here; upgrade troupe-policy")
        self._draws = np.random.default_rng(seed)
        self._random = None if greedy else self._draws
        self._mixture = manifest.get("mixture", [])
        self._named = {entry["name"]: Model(path.parent, entry) for entry in manifest["policies"]}
        self._models = {agent: model for model in self._named.values() for agent in model.agents}
        self.reset()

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
        """Begins an episode. With `agents`, it only clears the memory of those, who return."""
        for side in self._mixture if agents is None else ():
            shares = [strategy["share"] for strategy in side["strategies"]]
            for team in side["teams"]:
                drawn = side["strategies"][self._draws.choice(len(shares), p=shares)]
                for model in map(self._named.__getitem__, drawn["policies"]):
                    self._models.update({agent: model for agent in team if agent in model.agents})
        for agent in self._models if agents is None else agents:
            self._model_of(agent).forget(agent)

    def _model_of(self, agent: Any) -> Model:
        if str(agent) not in self._models:
            raise KeyError(f"no policy plays {agent!r}; there is one for {', '.join(self._models)}")
        return self._models[str(agent)]
