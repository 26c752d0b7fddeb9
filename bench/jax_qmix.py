"""The peer: QMIX on JaxMARL's simple_spread, with a whole round under one jit.

It reads the same configuration as Troupe and does the same work: one shared ReLU network, one
hypernetwork with a tanh layer, double Q-learning on n-step returns, and soft targets. The replay
is updated in place, and compiling is not timed.
"""

import math
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
import yaml
from jax_spread import (
    EPISODE_LENGTH,
    HUBER_DELTA,
    MAX_GRADIENT_NORM,
    MOVES,
    Array,
    Layers,
    Spread,
    forward,
    make_layers,
    parser_of,
    time_rounds,
)

Networks = tuple[Layers, Layers]  # the agents', the hypernetwork

# Troupe's defaults.
MIXER_SIZE = 32
HYPERNETWORK_SIZE = 64
REPLAY_STEPS = 250_000


class Run(NamedTuple):
    networks: Networks
    targets: Networks
    optimizer: Any
    replay: dict[str, Array]  # [episode, step, ...], with each episode's final observation
    episodes: Array
    key: Array


def values_of(layers: Layers, observations: Array) -> Array:
    flat = forward(layers, observations.reshape(-1, observations.shape[-1]), jax.nn.relu)
    return flat.reshape(*observations.shape[:2], MOVES)


def chosen(values: Array, actions: Array) -> Array:
    return jnp.take_along_axis(values, actions[..., None], -1)[..., 0]


def mix(hypernetwork: Layers, values: Array, observations: Array) -> Array:
    rows, agents = values.shape
    weights = forward(hypernetwork, observations.reshape(rows, -1))
    first, bias, second, last = jnp.split(weights, [(agents + i) * MIXER_SIZE for i in range(3)], 1)
    first = jnp.abs(first).reshape(rows, agents, MIXER_SIZE)
    hidden = jax.nn.elu((first * values[..., None]).sum(1) + bias)
    return (hidden * jnp.abs(second)).sum(1) + last[:, 0]


class Qmix:
    def __init__(self, config: dict[str, Any]) -> None:
        if config["rollout"]["length"] != EPISODE_LENGTH:
            raise SystemExit(f"this peer's rounds are whole episodes of {EPISODE_LENGTH} steps")
        self.algorithm = config["algorithm"]
        self.hidden = config["model"]["hidden"]
        self.env = Spread(config["env"]["params"]["N"], config["rollout"]["envs"])
        self.round_steps = self.env.envs * EPISODE_LENGTH
        self.capacity = REPLAY_STEPS // self.round_steps * self.env.envs
        self.optimizer = optax.chain(
            optax.clip_by_global_norm(MAX_GRADIENT_NORM),
            optax.adam(float(self.algorithm["learning_rate"]), eps=1e-5),
        )

    def start(self, seed: int) -> Run:
        keys = jax.random.split(jax.random.key(seed), 3)
        _, agents, features = self.env.reset(keys[0])[0].shape
        outputs = (agents + 2) * MIXER_SIZE + 1
        networks = (
            make_layers(keys[0], [features, *self.hidden, MOVES], math.sqrt(2), 0.01),
            make_layers(keys[1], [agents * features, HYPERNETWORK_SIZE, outputs], 5 / 3, 0.1),
        )
        replay = {
            "observations": jnp.zeros((self.capacity, EPISODE_LENGTH + 1, agents, features)),
            "actions": jnp.zeros((self.capacity, EPISODE_LENGTH, agents), jnp.int32),
            "rewards": jnp.zeros((self.capacity, EPISODE_LENGTH)),
        }
        targets = jax.tree.map(jnp.copy, networks)
        return Run(networks, targets, self.optimizer.init(networks), replay, jnp.int32(0), keys[2])

    def play(self, run: Run, key: Array) -> dict[str, Array]:
        epsilon = jnp.maximum(0.05, 1 - run.episodes * EPISODE_LENGTH / 100_000)

        def act(carry: tuple[Array, Any], key: Array) -> tuple[Any, tuple[Array, Array, Array]]:
            observations, worlds = carry
            keys = jax.random.split(key, 3)
            best = values_of(run.networks[0], observations).argmax(-1)
            strays = jax.random.uniform(keys[0], best.shape) < epsilon
            actions = jnp.where(strays, jax.random.randint(keys[1], best.shape, 0, MOVES), best)
            seen, worlds, rewards, _ = self.env.step(keys[2], worlds, actions)
            return (seen, worlds), (observations, actions, rewards.sum(1))

        keys = jax.random.split(key, EPISODE_LENGTH + 1)
        (final, _), (seen, actions, rewards) = jax.lax.scan(act, self.env.reset(keys[0]), keys[1:])
        steps = {
            "observations": jnp.concatenate([seen, final[None]]),
            "actions": actions,
            "rewards": rewards,
        }
        return {name: column.swapaxes(0, 1) for name, column in steps.items()}

    def loss(self, networks: Networks, run: Run, episodes: Array, steps: Array) -> Array:
        gamma, hops = self.algorithm["gamma"], jnp.arange(self.algorithm["n_step"])
        ends = jnp.minimum(steps + len(hops), EPISODE_LENGTH)
        rewards = run.replay["rewards"].at[episodes[:, None], steps[:, None] + hops]
        earned = (rewards.get(mode="fill", fill_value=0) * gamma**hops).sum(1)
        later = run.replay["observations"][episodes, ends]
        best = values_of(run.networks[0], later).argmax(-1)
        rest = mix(run.targets[1], chosen(values_of(run.targets[0], later), best), later)

        now = run.replay["observations"][episodes, steps]
        taken = chosen(values_of(networks[0], now), run.replay["actions"][episodes, steps])
        targets = earned + gamma ** (ends - steps) * rest
        return optax.huber_loss(mix(networks[1], taken, now), targets, delta=HUBER_DELTA).mean()

    def round(self, run: Run) -> tuple[Run, Array]:
        key, play_key, episode_key, step_key = jax.random.split(run.key, 4)
        played = self.play(run, play_key)
        replay = jax.tree.map(
            lambda old, new: jax.lax.dynamic_update_slice_in_dim(
                old, new, run.episodes % self.capacity, 0
            ),
            run.replay,
            played,
        )
        run = run._replace(replay=replay, episodes=run.episodes + self.env.envs, key=key)

        def descend(state: tuple[Any, ...], drawn: tuple[Array, Array]) -> tuple[Any, None]:
            networks, targets, optimizer = state
            gradient = jax.grad(self.loss)(
                networks, run._replace(networks=networks, targets=targets), *drawn
            )
            updates, optimizer = self.optimizer.update(gradient, optimizer)
            networks = optax.apply_updates(networks, updates)
            return (
                networks,
                optax.incremental_update(networks, targets, self.algorithm["target_rate"]),
                optimizer,
            ), None

        shape = (
            round(self.algorithm["updates_per_step"] * self.round_steps),
            self.algorithm["batch_size"],
        )
        drawn = (
            jax.random.randint(episode_key, shape, 0, jnp.minimum(run.episodes, self.capacity)),
            jax.random.randint(step_key, shape, 0, EPISODE_LENGTH),
        )
        (networks, targets, optimizer), _ = jax.lax.scan(descend, run[:3], drawn)
        mean_return = played["rewards"].sum(1).mean() / played["actions"].shape[-1]
        return run._replace(networks=networks, targets=targets, optimizer=optimizer), mean_return


def main() -> None:
    arguments = parser_of(__doc__).parse_args()
    qmix = Qmix(yaml.safe_load(arguments.config.read_text()))
    play_round = jax.jit(qmix.round, donate_argnums=0)
    time_rounds(play_round, qmix.start(arguments.seed), qmix.round_steps, arguments.steps)


if __name__ == "__main__":
    main()
