# Four agents follow a moving target. Random play scores -0.2, and this about 0.65.
env:
  name: vmas/flocking
total_steps: 1_000_000
evaluation: {interval_steps: 50_000}
rollout: {envs: 128, length: 32}
model: {hidden: [64, 64], activation: relu, normalize_observations: true}
algorithm:
  name: mappo
  epochs: 4
  minibatches: 8
  gamma: 0.99
  gae_lambda: 0.95
  learning_rate: 2e-3
  learning_rate_schedule: linear
  entropy_weight: 0
