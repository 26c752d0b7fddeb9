# The reference workload: 632 kFLOP per env step, of which the learner does 12/13.
seed: 1
total_steps: 10_000_000
actors: 2
device: auto
precision: float32
policy_lag: 1
env:
  name: mpe/simple_spread
  params: {N: 3}
rollout: {envs: 128, length: 128}
model: {hidden: [64, 64], activation: tanh}
algorithm: {name: mappo, epochs: 4, minibatches: 4, gamma: 0.99}
