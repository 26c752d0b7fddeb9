# Three walkers carry a package, until one falls: pip install 'pettingzoo[sisl]'
env:
  name: pettingzoo:sisl/multiwalker-v10
total_steps: 160_000
rollout: {envs: 16, length: 64}
model: {normalize_observations: true, initial_log_std: -0.5}
algorithm: {name: mappo, entropy_weight: 0, learning_rate: 1e-3, learning_rate_schedule: linear}
