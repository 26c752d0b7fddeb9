"""Plays an exported policy in the environment, with no Troupe: python play.py EXPORT_FOLDER."""

import sys

from doors import parallel_env

from troupe_policy import Policy

env = parallel_env()
policy = Policy(sys.argv[1])
episodes, total = 200, 0.0
for episode in range(episodes):
    observations, infos = env.reset(seed=episode)
    policy.reset()
    while env.agents:
        actions = policy.act({agent: observations[agent] for agent in env.agents}, infos)
        observations, rewards, _, _, infos = env.step(actions)
        total += sum(rewards.values()) / len(rewards)
print(f"mean return {total / episodes:.2f}")
