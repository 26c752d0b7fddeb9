# Advantage Alignment finds tit-for-tat in the iterated prisoner's dilemma.
env:
  name: social/prisoners_dilemma
  params: {max_cycles: 16}
total_steps: 2_000_000
rollout: {envs: 128, length: 16}
model: {hidden: [16]}
algorithm:
  name: aa
  alignment: {form: discounted, beta: 0.4}
  gamma: 0.9
  gae_lambda: 0
  normalize_advantages: false
  minibatches: 1
  learning_rate: 5e-3
  critic_learning_rate: 2e-2
  entropy_weight: 0.8  # or it defects everywhere before it has seen cooperation repaid
  entropy_schedule: linear
