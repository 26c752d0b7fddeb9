# The team's value is the sum of its agents'. Exploring for long keeps them from all going to the
# middle.
env:
  name: mpe/simple_spread
  params: {N: 3}
total_steps: 4_000_000
evaluation: {interval_steps: 200_000}
rollout: {envs: 128, length: 25}
model: {hidden: [64, 64], activation: relu}
algorithm:
  name: vdn
  gamma: 0.85
  n_step: 5
  learning_rate: 4e-3
  learning_rate_schedule: linear
  target_rate: 0.02
  updates_per_step: 0.008
  exploration: {end: 0.3, fraction: 0.7}
