"""OpenSpiel's PSRO with one of its learned oracles. Prints [seconds, exploitability] pairs as JSON.

The time that JAX spends compiling is left out, and so is the measuring.
"""

import argparse
import json
import time
from typing import Any

import jax
import numpy as np
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import exploitability, policy_aggregator
from open_spiel.python.algorithms.psro_v2 import psro_v2, rl_oracle, rl_policy


def oracle_settings(env: Any, kind: str, hidden: list[int]) -> tuple[Any, dict[str, Any]]:
    """The rates are those of OpenSpiel's own PSRO example."""
    inputs = env.observation_spec()["info_state"][0]
    shared = {
        "num_actions": env.action_spec()["num_actions"],
        "hidden_layers_sizes": hidden,
        "optimizer_str": "adam",
    }
    if kind == "dqn":
        own = {"batch_size": 32, "learning_rate": 1e-2, "update_target_network_every": 1000}
        return rl_policy.DQNPolicy, shared | own | {"state_representation_size": inputs}
    own = {"entropy_cost": 1e-3, "critic_learning_rate": 1e-2, "pi_learning_rate": 1e-3}
    return rl_policy.PGPolicy, shared | own | {"info_state_size": inputs, "loss_str": "qpg"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("--oracle", choices=("dqn", "pg"), default="dqn")
    parser.add_argument("--hidden", type=int, nargs="+", default=[64, 64])
    parser.add_argument("--episodes", type=int, default=2000, help="for each best response")
    parser.add_argument("--games", type=int, default=200, help="for each payoff")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=300)
    options = parser.parse_args()

    np.random.seed(options.seed)
    env = rl_environment.Environment(options.game)
    env.seed(options.seed)
    kind, settings = oracle_settings(env, options.oracle, options.hidden)
    first = [kind(env, player, **settings) for player in range(2)]
    for policy in first:
        policy.freeze()
    solver = psro_v2.PSROSolver(
        env.game,
        rl_oracle.RLOracle(env, kind, settings, number_training_episodes=options.episodes),
        initial_policies=first,
        training_strategy_selector="probabilistic",
        sims_per_entry=options.games,
        meta_strategy_method="nash",
        sample_from_marginals=True,
    )

    curve: list[tuple[float, float]] = []
    seconds = 0.0
    compiling: list[float] = []

    def note(event: str, duration: float, **_: Any) -> None:
        if event.endswith(("to_mlir_module_duration", "backend_compile_duration")):
            compiling.append(duration)

    jax.monitoring.register_event_duration_secs_listener(note)
    while seconds < options.seconds:
        compiling.clear()
        start = time.perf_counter()
        solver.iteration()
        seconds += time.perf_counter() - start - sum(compiling)
        mixture = policy_aggregator.PolicyAggregator(env.game).aggregate(
            [0, 1], solver.get_policies(), solver.get_meta_strategies()
        )
        curve.append((seconds, exploitability.exploitability(env.game, mixture)))
    print(json.dumps({"curve": curve}))


if __name__ == "__main__":
    main()
