# Selfish PPO with the settings of ipd_aa. It defects.
env:
  name: social/prisoners_dilemma
  params: {max_cycles: 16}
total_steps: 2_000_000
rollout: {envs: 128, length: 16}
model: {hidden: [16]}
algorithm:
  name: ippo
  gamma: 0.9
  gae_lambda: 0
  normalize_advantages: false
  epochs: 1
  minibatches: 1
  learning_rate: 5e-3
  critic_learning_rate: 2e-2
  entropy_weight: 0.8
  entropy_schedule: linear
