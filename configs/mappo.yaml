# A start for your own environment:
#   troupe train configs/mappo.yaml env.name=pettingzoo:./my_env.py env.python=.venv/bin/python
total_steps: 1_000_000
rollout: {envs: 32, length: 32}
model: {hidden: [64, 64], activation: relu, normalize_observations: true}
algorithm:
  name: mappo
  learning_rate: 1e-3
  learning_rate_schedule: linear
