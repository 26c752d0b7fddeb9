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
    """At the start of each episode, in the order of VmasEnv::GetState."""
    movers = env.agents + [agent for agent in env.world.agents if agent not in env.agents]
    still = env.world.landmarks if task == "flocking" else [agent.goal for agent in env.agents]
    vectors = [entity.state.pos for entity in movers + still]
    vectors += [entity.state.vel for entity in movers]
    zeros = torch.zeros(env.num_envs, 9 if task == "give_way" else 1)
    return torch.cat([*vectors, zeros], dim=1).numpy()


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


def choose(task, env, step, continuous, random):
    """Half of the episodes are steered, and in the rest agents keep a random action for a while."""
    wanted = (4 * steering(task, env, step)).clamp(-1, 1)
    if step % 7 == 0:
        random.held = 2 * torch.rand(wanted.shape, generator=random) - 1
    wanted[:, 1::2] = random.held[:, 1::2]
    if continuous:
        return wanted * env.agents[0].u_range
    levels = (wanted < -0.1) + 2 * (wanted > 0.1)
    return 3 * levels[..., :1] + levels[..., 1:]


class Random(torch.Generator):
    held = None


def play(task, params):
    """Each episode's state and actions, and arrays of [episode, step, ...] of what came of them."""
    env = oracle(task, params, EPISODES)
    observations = [torch.stack(env.reset(), dim=1)]
    states = states_of(task, env)
    random = Random().manual_seed(2)
    actions, outcomes = [], []
    for step in range(env.max_steps):
        actions.append(choose(task, env, step, params["continuous_actions"], random))
        seen, rewards, terminated, truncated, _ = env.step(list(actions[-1].clone()))
        observations.append(torch.stack(seen, dim=1))
        outcomes.append((torch.stack(rewards, dim=1), terminated, truncated & ~terminated))
    by_episode = torch.stack(actions).permute(2, 0, 1, 3).tolist()
    episodes = [{"state": s, "actions": a} for s, a in zip(states.tolist(), by_episode, strict=True)]
    columns = [observations, *zip(*outcomes, strict=True)]
    names = ("observations", "rewards", "terminated", "truncated")
    return episodes, {n: torch.stack(c, dim=1).numpy() for n, c in zip(names, columns, strict=True)}
