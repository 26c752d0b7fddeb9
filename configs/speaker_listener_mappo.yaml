# Two unlike agents learn a language. Random play scores -40, and the best is about -7.5.
env:
  name: mpe/simple_speaker_listener
total_steps: 2_000_000
evaluation: {interval_steps: 100_000}
rollout: {envs: 128, length: 32}
model: {hidden: [64, 64], activation: relu}
algorithm:
  name: mappo
  epochs: 4
  minibatches: 8
  gamma: 0.9
  gae_lambda: 0.8
  learning_rate: 2e-3
  learning_rate_schedule: linear
