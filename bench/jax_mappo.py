"""The peer: MAPPO on JaxMARL's simple_spread, with a whole round under one jit.

It reads the same configuration as Troupe and does the same work: shared weights, one critic pass
per env step, and a bootstrap at time limits. Compiling is not timed.

By default it also has Troupe's savings: resets only when an episode ends, minibatches dealt in
packets, and a loss whose long axis is last. --plain leaves those out, as JAX trainers usually do.
"""

import functools
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
import yaml
from jax_spread import (
    EPISODE_LENGTH,
    HUBER_DELTA,
    LEARNING_RATE,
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

# Troupe's defaults.
GAE_LAMBDA = 0.95
CLIP = 0.2
ENTROPY_WEIGHT = 0.01

PACKET = 32


@dataclass(frozen=True)
class Workload:
    agents: int
    envs: int
    length: int
    hidden: tuple[int, ...]
    epochs: int
    minibatches: int
    gamma: float

    @staticmethod
    def read(path: Path) -> "Workload":
        config = yaml.safe_load(path.read_text())
        algorithm = config["algorithm"]
        return Workload(
            agents=config["env"]["params"]["N"],
            envs=config["rollout"]["envs"],
            length=config["rollout"]["length"],
            hidden=tuple(config["model"]["hidden"]),
            epochs=algorithm["epochs"],
            minibatches=algorithm["minibatches"],
            gamma=algorithm["gamma"],
        )


class Run(NamedTuple):
    networks: tuple[Layers, Layers]  # policy, critic
    optimizers: Any
    moments: Array  # running sums of 1, the value target and its square
    worlds: Any
    observations: Array  # [env, agent, feature]
    key: Array


def policy_loss(policy: Layers, batch: dict[str, Array], plain: bool) -> Array:
    observations = batch["observations"]
    logits = forward(policy, observations.reshape(-1, observations.shape[-1]))
    axis = 1 if plain else 0
    log_probs = jax.nn.log_softmax(logits if plain else logits.T, axis=axis)
    taken = (log_probs * jax.nn.one_hot(batch["actions"].ravel(), MOVES, axis=axis)).sum(axis)
    ratio = jnp.exp(taken - batch["log_probs"].ravel())
    advantages = batch["advantages"].ravel()
    surrogate = jnp.minimum(ratio * advantages, jnp.clip(ratio, 1 - CLIP, 1 + CLIP) * advantages)
    entropy = -(jnp.exp(log_probs) * log_probs).sum(axis)
    return -(surrogate + ENTROPY_WEIGHT * entropy).mean()


def critic_loss(critic: Layers, batch: dict[str, Array]) -> Array:
    values = forward(critic, batch["observations"].reshape(len(batch["targets"]), -1))
    clipped = batch["values"] + jnp.clip(values - batch["values"], -CLIP, CLIP)
    errors = [optax.huber_loss(v, batch["targets"], delta=HUBER_DELTA) for v in (values, clipped)]
    return jnp.maximum(*errors).mean()


def mean_and_deviation(moments: Array) -> tuple[Array, Array]:
    mean, square = moments[1:] / jnp.maximum(moments[0], 1)
    return mean, jnp.sqrt(jnp.maximum(square - mean**2, 0.01))


class Mappo:
    def __init__(self, work: Workload, plain: bool) -> None:
        self.plain = plain
        self.losses = (functools.partial(policy_loss, plain=plain), critic_loss)
        self.work = work
        self.env = Spread(work.agents, work.envs)
        self.optimizer = optax.chain(
            optax.clip_by_global_norm(MAX_GRADIENT_NORM),
            optax.adam(LEARNING_RATE, eps=1e-5),
        )

    def start(self, seed: int) -> Run:
        keys = jax.random.split(jax.random.key(seed), 4)
        observations, worlds = self.env.reset(keys[0])
        _, agents, features = observations.shape
        networks = (
            make_layers(keys[1], [features, *self.work.hidden, MOVES], 5 / 3, 0.01),
            make_layers(keys[2], [agents * features, *self.work.hidden, agents], 5 / 3, 1.0),
        )
        optimizers = tuple(self.optimizer.init(network) for network in networks)
        return Run(networks, optimizers, jnp.zeros(3), worlds, observations, keys[3])

    def act(self, run: Run, _: None) -> tuple[Run, dict[str, Array]]:
        key, action_key, step_key, reset_key = jax.random.split(run.key, 4)
        log_probs = jax.nn.log_softmax(forward(run.networks[0], run.observations))
        actions = jax.random.categorical(action_key, log_probs)
        seen, worlds, rewards, ended = self.env.step(step_key, run.worlds, actions)
        if self.plain:
            observations, worlds = jax.tree.map(
                lambda new, old: jnp.where(ended, new, old),
                self.env.reset(reset_key),
                (seen, worlds),
            )
        else:
            observations, worlds = jax.lax.cond(
                ended, lambda: self.env.reset(reset_key), lambda: (seen, worlds)
            )
        step = {
            "observations": run.observations,
            "actions": actions,
            "log_probs": jnp.take_along_axis(log_probs, actions[..., None], -1)[..., 0],
            "rewards": rewards,
            "ended": ended,
            "seen": seen,
        }
        return run._replace(worlds=worlds, observations=observations, key=key), step

    def appraise(self, run: Run, steps: dict[str, Array]) -> tuple[Run, dict[str, Array]]:
        length = self.work.length
        # A time limit is no end of the game, so its transition bootstraps from the final frame.
        (endings,) = jnp.nonzero(
            steps["ended"], size=length // EPISODE_LENGTH + 1, fill_value=length
        )
        frames = jnp.concatenate(
            [steps["observations"], run.observations[None], steps["seen"][endings]]
        )
        predictions = forward(run.networks[1], frames.reshape(*frames.shape[:2], -1))
        mean, deviation = mean_and_deviation(run.moments)
        values = predictions * deviation + mean
        next_values = values[1 : length + 1].at[endings].set(values[length + 1 :], mode="drop")
        errors = steps["rewards"] + self.work.gamma * next_values - values[:length]
        discounts = self.work.gamma * (1 - steps["ended"])[:, None, None]

        def accumulate(later: Array, step: tuple[Array, Array]) -> tuple[Array, Array]:
            advantage = step[0] + GAE_LAMBDA * step[1] * later
            return advantage, advantage

        _, advantages = jax.lax.scan(
            accumulate, jnp.zeros_like(errors[0]), (errors, discounts), reverse=True
        )
        returns = advantages + values[:length]
        moments = run.moments + jnp.array([1, returns.mean(), (returns**2).mean()])
        mean, deviation = mean_and_deviation(moments)
        batch = {name: steps[name] for name in ("observations", "actions", "log_probs")} | {
            "advantages": (advantages - advantages.mean()) / (advantages.std() + 1e-5),
            "values": predictions[:length],
            "targets": (returns - mean) / deviation,
        }
        return run._replace(moments=moments), jax.tree.map(
            lambda x: x.reshape(-1, *x.shape[2:]), batch
        )

    def learn(self, run: Run, batch: dict[str, Array]) -> Run:
        def descend(run: Run, rows: Array) -> tuple[Run, None]:
            minibatch = jax.tree.map(lambda x: x[rows], batch)
            networks, optimizers = [], []
            for loss, network, state in zip(self.losses, run.networks, run.optimizers, strict=True):
                updates, next_state = self.optimizer.update(
                    jax.grad(loss)(network, minibatch), state
                )
                networks.append(optax.apply_updates(network, updates))
                optimizers.append(next_state)
            return run._replace(
                networks=(networks[0], networks[1]), optimizers=tuple(optimizers)
            ), None

        key, deal_key = jax.random.split(run.key)
        learnt: Run = jax.lax.scan(descend, run._replace(key=key), self.deal(deal_key))[0]
        return learnt

    def deal(self, key: Array) -> Array:
        """The rows of each gradient step."""
        count = self.work.minibatches
        size = self.work.envs * self.work.length // count
        if self.plain:
            keys = jax.random.split(key, self.work.epochs)
            return jax.vmap(lambda k: jax.random.permutation(k, count * size))(keys).reshape(
                -1, size
            )
        packet = math.gcd(size, PACKET)
        turns = jax.random.randint(key, (self.work.epochs, 1, size // packet), 0, count)
        packets = jnp.arange(size // packet) * count + (turns + jnp.arange(count)[:, None]) % count
        return (packets[..., None] * packet + jnp.arange(packet)).reshape(-1, size)

    def round(self, run: Run) -> tuple[Run, Array]:
        run, steps = jax.lax.scan(self.act, run, length=self.work.length)
        return self.learn(*self.appraise(run, steps)), steps["rewards"].mean() * EPISODE_LENGTH


def main() -> None:
    parser = parser_of(__doc__)
    parser.add_argument("--plain", action="store_true")
    arguments = parser.parse_args()

    work = Workload.read(arguments.config)
    mappo = Mappo(work, arguments.plain)
    run = mappo.start(arguments.seed)
    time_rounds(jax.jit(mappo.round), run, work.envs * work.length, arguments.steps)


if __name__ == "__main__":
    main()
