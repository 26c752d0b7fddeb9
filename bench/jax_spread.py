"""What the JAX peers share: JaxMARL's simple_spread in batches, networks, and the timing."""

import argparse
import json
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import jaxmarl

Array = Any
Layers = list[tuple[Array, Array]]


EPISODE_LENGTH = 25
MOVES = 5
# Troupe's defaults.
LEARNING_RATE = 7e-4
HUBER_DELTA = 10.0
MAX_GRADIENT_NORM = 10.0


def make_layers(key: Array, widths: list[int], gain: float, head_gain: float) -> Layers:
    gains = [gain] * (len(widths) - 2) + [head_gain]
    return [
        (jax.nn.initializers.orthogonal(scale)(part, (m, n)), jnp.zeros(n))
        for part, scale, m, n in zip(
            jax.random.split(key, len(gains)), gains, widths, widths[1:], strict=False
        )
    ]


def forward(layers: Layers, x: Array, activation: Callable[[Array], Array] = jnp.tanh) -> Array:
    for weight, bias in layers[:-1]:
        x = activation(x @ weight + bias)
    return x @ layers[-1][0] + layers[-1][1]


class Spread:
    """Observations, actions and rewards are [env, agent, ...]."""

    def __init__(self, agents: int, envs: int) -> None:
        self.envs = envs
        self.env = jaxmarl.make("MPE_simple_spread_v3", num_agents=agents, num_landmarks=agents)

    def reset(self, key: Array) -> tuple[Array, Any]:
        observations, worlds = jax.vmap(self.env.reset)(jax.random.split(key, self.envs))
        return self.stack(observations), worlds

    def step(self, key: Array, worlds: Any, actions: Array) -> tuple[Array, Any, Array, Array]:
        """Every episode has the same length, so one flag says that all have ended."""
        seen, worlds, rewards, _, _ = jax.vmap(self.env.step_env)(
            jax.random.split(key, self.envs),
            worlds,
            {agent: actions[:, i] for i, agent in enumerate(self.env.agents)},
        )
        return self.stack(seen), worlds, self.stack(rewards), worlds.step[0] >= EPISODE_LENGTH

    def stack(self, by_agent: dict[str, Array]) -> Array:
        return jnp.stack([by_agent[agent] for agent in self.env.agents], axis=1)


def parser_of(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("config", type=Path)
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--seed", type=int, default=1)
    return parser


def time_rounds[Run](
    play_round: Callable[[Run], tuple[Run, Array]], run: Run, round_steps: int, steps: int
) -> None:
    """Prints the rate of a jitted round, which also gives its mean return."""
    # Twice, because the first round's results may have other types than the start, and recompile.
    run, _ = jax.block_until_ready(play_round(play_round(run)[0]))
    rounds = math.ceil(steps / round_steps)
    start = time.perf_counter()
    for _ in range(rounds):
        run, episode_return = play_round(run)
    jax.block_until_ready(run)
    result = {
        "steps_per_second": rounds * round_steps / (time.perf_counter() - start),
        "return_mean": float(episode_return),
        "device": jax.devices()[0].device_kind,
    }
    print(json.dumps(result))
