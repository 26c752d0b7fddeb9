# Eight pursuers on a grid, each with a 7x7 view: pip install 'pettingzoo[sisl]'
env:
  name: pettingzoo:sisl/pursuit-v6
  params: {shared_reward: false}
total_steps: 40_000
rollout: {envs: 8, length: 32}
model:
  convolutions: [{filters: 16, kernel: 3}, {filters: 16, kernel: 3}]
  hidden: [64]
  activation: relu
algorithm: {name: ippo, gamma: 0.95, gae_lambda: 0.8, learning_rate: 2e-3, learning_rate_schedule: linear}
