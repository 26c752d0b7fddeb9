# Deterministic policies with continuous actions. Without `continuous_actions` it learns discrete
# ones.
env:
  name: mpe/simple_spread
  params: {N: 3, continuous_actions: true}
total_steps: 2_000_000
evaluation: {interval_steps: 100_000}
rollout: {envs: 128, length: 25}
model: {hidden: [64, 64], activation: relu}
algorithm:
  name: maddpg
  gamma: 0.9
  n_step: 3
  learning_rate: 1e-3
  learning_rate_schedule: linear
  updates_per_step: 0.01
  output_penalty: 0.02
  exploration: {end: 0.2, fraction: 0.5}
  replay: {steps: 2_000_000}  # 600 MB; the critics are better for keeping early, varied play
