# The reference workload with enough environments to fill a GPU.
total_steps: 200_000_000
env:
  name: mpe/simple_spread
  params: {N: 3}
rollout: {envs: 8192, length: 128}
model: {hidden: [64, 64], activation: tanh}
algorithm: {name: mappo, epochs: 4, minibatches: 4, gamma: 0.99}
