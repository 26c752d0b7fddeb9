# Proximal Advantage Alignment learns to leave the other what it values more, if it does the same.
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
  name: paa
  alignment: {form: discounted, beta: 0.3}
  gamma: 0.9
  gae_lambda: 0.5
  epochs: 1
  learning_rate: 3e-3
  learning_rate_schedule: linear
  entropy_weight: 0
