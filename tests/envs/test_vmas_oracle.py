"""The native VMAS tasks against the `vmas` package."""

import numpy as np
import pytest
import torch
import vmas
from native import describe, replay

EPISODES = 24
CASES = [
    ("navigation", {}),
    ("navigation", {"n_agents": 1, "final_reward": 2, "max_steps": 60}),
    ("navigation", {"n_agents": 7, "shared_rew": False, "n_lidar_rays": 5, "lidar_range": 0.6}),
    ("navigation", {"agent_radius": 0.04, "pos_shaping_factor": 3, "agent_collision_penalty": -2}),
    ("flocking", {}),
    ("flocking", {"n_agents": 6, "n_obstacles": 12, "n_lidar_rays": 7}),
    ("flocking", {"n_agents": 2, "dist_shaping_factor": 2, "collision_reward": -1}),
    ("give_way", {}),
    ("give_way", {"pos_shaping_factor": 2, "final_reward": 1, "agent_collision_penalty": -1}),
]


def oracle(task, params, envs):
    limit = {"max_steps": 400 if task == "give_way" else 100}
    return vmas.make_env(task, num_envs=envs, seed=1, terminated_truncated=True, **(limit | params))


def states_of(task, env):
    """Of each environment, in the order of VmasEnv::GetState."""
    movers = env.agents + [agent for agent in env.world.agents if agent not in env.agents]
    still = env.world.landmarks if task == "flocking" else [agent.goal for agent in env.agents]
    vectors = [entity.state.pos for entity in movers + still]
    vectors += [entity.state.vel for entity in movers]
    for agent in env.agents if task == "give_way" else ():
        vectors += [agent.controller.accum_errs, agent.controller.prev_err]
    return torch.cat([*vectors, env.steps[:, None]], dim=1)


def steering(task, env, step):
    """Where each agent should head for goals to be reached, as [agent, env, axis]."""
    position = torch.stack([agent.state.pos for agent in env.agents])
    if task == "flocking":
        return position.mean(0) - position
    way = torch.stack([agent.goal.state.pos for agent in env.agents]) - position
    if task == "give_way" and step < 170:
        # The first waits in the alcove, and the second waits until it is there.
        way[0] = torch.tensor([0, 0.5 if step > 90 else 0]) - position[0]
        way[1] *= step > 60
    elif task == "give_way":
        way[0, :, 0] *= position[0, :, 1].abs() < 0.035
    return way


def play(task, params):
    """Arrays of [episode, step, ...]. Half are steered, and half hold random actions a while."""
    env = oracle(task, params, EPISODES)
    if task == "navigation":
        # It skips a pair that overlaps nowhere in the batch, and so charges for a near miss or not
        # by what other environments are doing. This is how it behaves with a large batch.
        env.world.collides = lambda a, b: a is not b and a.collide and b.collide
    env.reset()
    random = torch.Generator().manual_seed(2)
    steps = []
    for step in range(env.max_steps):
        wanted = (4 * steering(task, env, step)).clamp(-1, 1)
        if step % 7 == 0:
            held = 2 * torch.rand(wanted.shape, generator=random) - 1
        wanted[:, 1::2] = held[:, 1::2]
        levels = (wanted < -0.1) + 2 * (wanted > 0.1)
        actions = 3 * levels[..., :1] + levels[..., 1:]
        if params["continuous_actions"]:
            actions = wanted * env.agents[0].u_range
        state = states_of(task, env)
        seen, rewards, terminated, truncated, _ = env.step(list(actions.clone()))
        steps.append(
            {
                "state": state,
                "actions": actions.transpose(0, 1),
                "observations": torch.stack(seen, dim=1),
                "rewards": torch.stack(rewards, dim=1),
                "terminated": terminated,
                "truncated": truncated & ~terminated,
            }
        )
    return env, {key: np.stack([step[key] for step in steps], axis=1) for key in steps[0]}


def native_steps(programs, task, params, states, actions):
    """From each state, through its actions."""
    episodes = [
        {"state": s.tolist(), "actions": a.tolist()} for s, a in zip(states, actions, strict=True)
    ]
    played = replay(programs, f"vmas/{task}", params, episodes)["episodes"]
    return {
        key: np.array([[step[key] for step in steps[1:]] for steps in played])
        for key in played[0][1]
    }


def largest_errors(got, wanted):
    """In each episode. An ending that differs counts as 1."""
    errors = [np.abs(got[key].astype(float) - wanted[key]) for key in got]
    return np.max([error.reshape(len(error), -1).max(axis=1) for error in errors], axis=0)


@pytest.mark.parametrize("continuous", [False, True], ids=["discrete", "continuous"])
@pytest.mark.parametrize(("task", "params"), CASES, ids=str)
def test_every_step_matches(programs, task, params, continuous):
    params = params | {"continuous_actions": continuous}
    env, episodes = play(task, params)
    spaces = {f"agent_{i}": describe(space) for i, space in enumerate(env.action_space)}
    assert replay(programs, f"vmas/{task}", params)["action_spaces"] == spaces

    # Contact is chaotic, and the oracle rounds to float32, so each step starts from its state.
    steps = {key: array.reshape(-1, 1, *array.shape[2:]) for key, array in episodes.items()}
    got = native_steps(programs, task, params, steps["state"][:, 0], steps["actions"])
    errors = largest_errors(got, steps)
    # A contact's force starts with a jump, which rounding may put on either side of a substep.
    assert (errors > 1e-4).mean() <= 1 / 2000
    assert np.quantile(errors, 0.99) < 1e-5

    # Left to run by themselves, episodes agree until then too.
    early = {key: array[:, :15] for key, array in episodes.items()}
    got = native_steps(programs, task, params, early["state"][:, 0], early["actions"])
    assert np.quantile(largest_errors(got, early), 0.75) < 1e-4

    if task == "navigation":
        assert episodes["terminated"].any(axis=1).sum() >= EPISODES // 4
    if task == "give_way":
        assert np.abs(episodes["observations"][0, -1, :, 0] - [2.29, -2.29]).max() < 0.08


@pytest.mark.parametrize("task", ["navigation", "flocking", "give_way"])
def test_episodes_start_from_the_same_distribution(programs, task):
    # Its give_way draws one start for a whole batch.
    envs = 1 if task == "give_way" else 4000
    env = oracle(task, {}, envs)
    starts = []
    while len(starts) * envs < 1000:
        env.reset()
        starts.append(states_of(task, env))
    wanted = torch.cat(starts).numpy()
    got = np.array(replay(programs, f"vmas/{task}", {}, resets=4000)["starts"])
    for statistic, tolerance in [(np.min, 0.01), (np.max, 0.01), (np.mean, 0.06), (np.std, 0.03)]:
        np.testing.assert_allclose(
            statistic(got, axis=0), statistic(wanted, axis=0), atol=tolerance
        )

    def least_gap(states):
        count = {"navigation": 8, "flocking": 10, "give_way": 4}[task]
        points = states[:, : 2 * count].reshape(-1, count, 2)
        first, second = np.triu_indices(count, 1)
        return np.linalg.norm(points[:, first] - points[:, second], axis=-1).min()

    assert least_gap(got) == pytest.approx(least_gap(wanted), abs=2e-3)
