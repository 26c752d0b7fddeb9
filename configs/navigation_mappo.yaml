# Four agents reach their goals without colliding.
env:
  name: vmas/navigation
total_steps: 1_000_000
evaluation: {interval_steps: 50_000}
rollout: {envs: 128, length: 32}
model: {hidden: [64, 64], activation: relu, initial_log_std: -0.5}
algorithm:
  name: mappo
  epochs: 4
  minibatches: 8
  gamma: 0.95
  gae_lambda: 0.8
  learning_rate: 2e-3
  learning_rate_schedule: linear
  entropy_weight: 0
