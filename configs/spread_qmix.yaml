# The team's value is a monotonic mix of its agents'.
env:
  name: mpe/simple_spread
  params: {N: 3}
total_steps: 3_000_000
evaluation: {interval_steps: 150_000}
rollout: {envs: 128, length: 25}
model: {hidden: [64, 64], activation: relu}
algorithm:
  name: qmix
  gamma: 0.9
  n_step: 3
  learning_rate: 2e-3
  learning_rate_schedule: linear
  target_rate: 0.02
  updates_per_step: 0.008
  exploration: {end: 0.05, fraction: 0.3}
