# As spread_mappo.yaml, but each agent learns only from the difference that its thrust made.
env:
  name: mpe/simple_spread
  params: {N: 3}
total_steps: 3_000_000
evaluation: {interval_steps: 150_000}
rollout: {envs: 128, length: 32}
model: {hidden: [64, 64], activation: relu}
algorithm:
  name: mappo
  advantage: difference
  epochs: 4
  minibatches: 8
  gamma: 0.9
  gae_lambda: 0.8
  learning_rate: 2e-3
  learning_rate_schedule: linear
