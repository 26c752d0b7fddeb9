"""The native MPE scenarios against the `mpe2` package, over whole episodes."""

import importlib

import numpy as np
import pytest
from native import describe, replay

CASES = [
    ("simple_spread_v4", {}),
    ("simple_spread_v4", {"N": 1, "max_cycles": 7}),
    ("simple_spread_v4", {"N": 8, "local_ratio": 0.2}),
    ("simple_reference_v3", {}),
    ("simple_reference_v3", {"local_ratio": 0.9}),
    ("simple_speaker_listener_v4", {}),
    ("simple_tag_v4", {}),
    ("simple_tag_v4", {"num_good": 3, "num_adversaries": 5, "num_obstacles": 4, "max_cycles": 40}),
    ("simple_adversary_v3", {}),
    ("simple_adversary_v3", {"N": 4}),
    ("simple_push_v3", {}),
]


def oracle(module, params):
    return importlib.import_module(f"mpe2.{module}").parallel_env(**params)


def native_name(module):
    return "mpe/" + module.rpartition("_v")[0]


def state_of(module, world):
    """At the start of an episode, in the order of World::GetState."""
    agents = world.agents
    words = world.dim_c if any(not agent.silent for agent in agents) else 0
    if module.startswith(("simple_reference", "simple_speaker")):
        goals = [agent.goal_b for agent in agents if not agent.silent]
    else:
        goals = [agents[0].goal_a] if hasattr(agents[0], "goal_a") else []
    return [
        *(float(x) for entity in agents + world.landmarks for x in entity.state.p_pos),
        *(float(x) for agent in agents for x in agent.state.p_vel),
        *[0] * (words * len(agents)),
        *(world.landmarks.index(goal) for goal in goals),
        0,
    ]


def play(module, env, seed):
    """Odd seeds start crowded, for contact. Agents keep an action a while, to reach the borders."""
    env.reset(seed=seed)
    world, names = env.unwrapped.world, env.possible_agents
    for entity in world.agents + world.landmarks:
        entity.state.p_pos *= 0.25 if seed % 2 else 1
    for i, name in enumerate(names):
        env.action_space(name).seed(100 * seed + i)
    episode = {"state": state_of(module, world), "actions": []}
    steps = [{"observations": [env.unwrapped.observe(name) for name in names]}]
    while env.agents:
        if len(episode["actions"]) % (1 + seed % 7) == 0:
            actions = {name: env.action_space(name).sample() for name in names}
        observations, rewards, terminated, truncated, _ = env.step(actions)
        episode["actions"].append([np.ravel(actions[name]).tolist() for name in names])
        steps.append(
            {
                "observations": [observations[name] for name in names],
                "rewards": [rewards[name] for name in names],
                "terminated": all(terminated.values()),
                "truncated": all(truncated.values()),
            }
        )
    return episode, steps


@pytest.mark.parametrize("continuous", [False, True], ids=["discrete", "continuous"])
@pytest.mark.parametrize(("module", "params"), CASES, ids=str)
def test_every_step_matches(programs, module, params, continuous):
    params = params | {"continuous_actions": continuous}
    env = oracle(module, params)
    episodes, expected = zip(*(play(module, env, seed) for seed in range(20)), strict=True)
    native = replay(programs, native_name(module), params, episodes)

    spaces = [(name, describe(env.action_space(name))) for name in env.possible_agents]
    assert list(native["action_spaces"].items()) == spaces
    for got_steps, wanted_steps in zip(native["episodes"], expected, strict=True):
        for got, wanted in zip(got_steps, wanted_steps, strict=True):
            for a, b in zip(got.pop("observations"), wanted.pop("observations"), strict=True):
                np.testing.assert_allclose(a, b, rtol=0, atol=1e-5)
            np.testing.assert_allclose(
                got.pop("rewards", 0), wanted.pop("rewards", 0), rtol=0, atol=1e-5
            )
            assert got == wanted


@pytest.mark.parametrize("module", sorted({module for module, _ in CASES}))
def test_episodes_start_from_the_same_distribution(programs, module):
    env = oracle(module, {})
    wanted = []
    for seed in range(2000):
        env.reset(seed=seed)
        wanted.append(state_of(module, env.unwrapped.world))
    got = replay(programs, native_name(module), {}, resets=2000)["starts"]
    for statistic, tolerance in [(np.min, 0.02), (np.max, 0.02), (np.mean, 0.1), (np.std, 0.05)]:
        np.testing.assert_allclose(
            statistic(got, axis=0), statistic(wanted, axis=0), atol=tolerance
        )
