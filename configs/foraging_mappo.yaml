# Level-based foraging, a Gymnasium environment with a tuple of agents: pip install lbforaging
env:
  name: gymnasium:lbforaging:Foraging-8x8-2p-2f-v3
total_steps: 300_000
rollout: {envs: 32, length: 50}
model: {activation: relu, normalize_observations: true}
algorithm: {name: mappo, gamma: 0.95, learning_rate: 2e-3, learning_rate_schedule: linear}
