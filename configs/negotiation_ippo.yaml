# Selfish PPO with the settings of negotiation_paa. It claims everything.
env:
  name: social/negotiation
total_steps: 5_000_000
rollout: {envs: 128, length: 50}
model:
  hidden: [32]
  activation: relu
  normalize_observations: true
  recurrent: true
  recurrent_size: 32
  chunk_length: 25
algorithm:
  name: ippo
  gamma: 0.9
  gae_lambda: 0.5
  epochs: 1
  learning_rate: 3e-3
  learning_rate_schedule: linear
  entropy_weight: 0
