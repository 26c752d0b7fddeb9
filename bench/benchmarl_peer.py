"""The peer: BenchMARL's MAPPO, QMIX or MADDPG on VMAS navigation.

It reads the same configuration as Troupe, and takes from it the networks, the batch and the updates
for each env step. It neither logs nor evaluates, and its first round is not timed. It has no n-step
returns, so the configuration must not ask for any.
"""

import argparse
import json
import math
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
import yaml
from benchmarl.algorithms import MaddpgConfig, MappoConfig, QmixConfig
from benchmarl.environments import VmasTask
from benchmarl.experiment import Experiment, ExperimentConfig
from benchmarl.experiment.callback import Callback
from benchmarl.models import MlpConfig

ALGORITHMS = {"mappo": MappoConfig, "qmix": QmixConfig, "maddpg": MaddpgConfig}


class Stopwatch(Callback):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.times: list[float] = []

    def on_train_end(self, _training: Any, _group: str) -> None:
        self.times.append(time.perf_counter())


def settings_of(config: dict[str, Any], rounds: int, folder: str) -> Any:
    algorithm, envs = config["algorithm"], config["rollout"]["envs"]
    round_steps = envs * config["rollout"]["length"]
    settings = ExperimentConfig.get_from_yaml()
    settings.max_n_frames = rounds * round_steps
    settings.gamma = algorithm["gamma"]
    settings.prefer_continuous_actions = config["env"]["params"]["continuous_actions"]
    settings.evaluation = settings.render = settings.create_json = False
    settings.loggers = []
    settings.save_folder = folder
    if algorithm["name"] == "mappo":
        settings.on_policy_n_envs_per_worker = envs
        settings.on_policy_collected_frames_per_batch = round_steps
        settings.on_policy_n_minibatch_iters = algorithm["epochs"]
        settings.on_policy_minibatch_size = round_steps // algorithm["minibatches"]
        return settings
    if algorithm["n_step"] != 1:
        raise SystemExit("BenchMARL has no n-step returns")
    settings.off_policy_n_envs_per_worker = envs
    settings.off_policy_collected_frames_per_batch = round_steps
    settings.off_policy_n_optimizer_steps = round(algorithm["updates_per_step"] * round_steps)
    settings.off_policy_train_batch_size = algorithm["batch_size"]
    settings.off_policy_memory_size = 250_000
    return settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    config = yaml.safe_load(arguments.config.read_text())
    round_steps = config["rollout"]["envs"] * config["rollout"]["length"]
    rounds = math.ceil(arguments.steps / round_steps)
    task = VmasTask.NAVIGATION.get_from_yaml()
    task.config.update(n_agents=4, shared_rew=True, max_steps=100)
    activation = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}[config["model"]["activation"]]
    model = MlpConfig(config["model"]["hidden"], torch.nn.Linear, activation)
    stopwatch = Stopwatch()
    with tempfile.TemporaryDirectory() as folder:
        Experiment(
            task=task,
            algorithm_config=ALGORITHMS[config["algorithm"]["name"]].get_from_yaml(),
            model_config=model,
            seed=arguments.seed,
            config=settings_of(config, rounds + 1, folder),
            callbacks=[stopwatch],
        ).run()
    seconds = stopwatch.times[-1] - stopwatch.times[0]
    print(json.dumps({"steps_per_second": rounds * round_steps / seconds}))


if __name__ == "__main__":
    main()
