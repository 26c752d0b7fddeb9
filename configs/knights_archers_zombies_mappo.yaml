# Agents die as the episode goes on: pip install 'pettingzoo[butterfly]'
env:
  name: pettingzoo:butterfly/knights_archers_zombies-v11
total_steps: 200_000
rollout: {envs: 16, length: 64}
model: {activation: relu, normalize_observations: true, agent_id: true}
algorithm: {name: mappo, critic_input: agent_specific, learning_rate: 1e-3, learning_rate_schedule: linear}
