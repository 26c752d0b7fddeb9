# Selfish PPO with the settings of harvest_paa. It eats the patches bare.
env:
  name: social/commons_harvest
  params: {max_cycles: 1000}
total_steps: 3_000_000
rollout: {envs: 32, length: 100}
model: {hidden: [32], activation: relu, recurrent: true, recurrent_size: 32}
algorithm:
  name: ippo
  epochs: 1
  learning_rate: 2e-3
  learning_rate_schedule: linear
