seed: 1
total_steps: 1100
actors: 2
device: auto
precision: float32
policy_lag: 1
env:
  name: mpe/simple_spread
  params:
    N: 3
    local_ratio: 0.5
    max_cycles: 25
    continuous_actions: false
rollout:
  envs: 11
  length: 20
model:
  hidden: [4]
  activation: tanh
  agent_id: false
algorithm:
  name: mappo
  epochs: 1
  minibatches: 2
  gamma: 0.99
  gae_lambda: 0.95
  learning_rate: 0.0007
  learning_rate_schedule: constant
  adam_epsilon: 1e-05
  clip: 0.2
  entropy_weight: 0.01
  entropy_schedule: constant
  normalize_advantages: true
  normalize_values: true
  clip_values: true
  value_clip: 0.2
  value_loss: huber
  huber_delta: 10.0
  max_gradient_norm: 10.0
policies: {}
learner:
  threads: 0
checkpoint:
  interval_seconds: 0.1
  keep: 1
monitor:
  ppr:
    smoothing: 8
    beta: 0.6666666666666666
    alpha: 0.0002
    window: 25
    test_size: 10
