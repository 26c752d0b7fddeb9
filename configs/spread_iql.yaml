# Each agent learns the values of its own actions, and takes the others for part of the world.
env:
  name: mpe/simple_spread
  params: {N: 3}
total_steps: 2_000_000
evaluation: {interval_steps: 100_000}
rollout: {envs: 128, length: 25}
model: {hidden: [64, 64], activation: relu}
algorithm:
  name: iql
  gamma: 0.9
  n_step: 3
  learning_rate: 2e-3
  learning_rate_schedule: linear
  target_rate: 0.02
  updates_per_step: 0.008
  exploration: {end: 0.1, fraction: 0.7}
