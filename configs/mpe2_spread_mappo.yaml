# simple_spread from the mpe2 package, through the bridge: pip install mpe2
env:
  name: pettingzoo:mpe2.simple_spread_v4
total_steps: 500_000
rollout: {envs: 32, length: 50}
model: {activation: relu}
algorithm:
  name: mappo
  minibatches: 4
  gamma: 0.9
  gae_lambda: 0.8
  learning_rate: 4e-3
  learning_rate_schedule: linear
