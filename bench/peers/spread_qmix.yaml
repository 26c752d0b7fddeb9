env:
  name: mpe/simple_spread
  params: {N: 3}
rollout: {envs: 64, length: 25}
model: {hidden: [64, 64], activation: relu}
algorithm:
  name: qmix
  gamma: 0.9
  learning_rate: 1e-3
  n_step: 3
  target_rate: 0.005
  batch_size: 256
  updates_per_step: 0.01
  replay: {warmup_steps: 1}
