env:
  name: vmas/navigation
  params: {continuous_actions: true}
rollout: {envs: 128, length: 100}
model: {hidden: [64, 64], activation: tanh}
algorithm:
  name: mappo
  gamma: 0.95
  epochs: 4
  minibatches: 4
