# Three walkers carry a package, and one that falls is out: pip install 'pettingzoo[sisl]'
env:
  name: pettingzoo:sisl/multiwalker-v10
  params: {terminate_on_fall: false}
total_steps: 200_000
rollout: {envs: 16, length: 64}
model: {normalize_observations: true, initial_log_std: -0.5}
algorithm: {name: mappo, entropy_weight: 0, learning_rate: 1e-3, learning_rate_schedule: linear}
