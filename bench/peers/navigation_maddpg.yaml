env:
  name: vmas/navigation
  params: {continuous_actions: true}
rollout: {envs: 128, length: 25}
model: {hidden: [64, 64], activation: tanh}
algorithm:
  name: maddpg
  gamma: 0.95
  n_step: 1
  batch_size: 256
  updates_per_step: 0.01
  replay: {warmup_steps: 1}
