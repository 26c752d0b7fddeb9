# PSRO on Kuhn poker. The result is the pool's mixture, and the summary has its exploitability.
env:
  name: poker/kuhn
total_steps: 16_000_000
rollout: {envs: 256, length: 32}
model: {hidden: [32], activation: relu}
algorithm:
  name: mappo
  epochs: 1
  gamma: 1
  learning_rate: 1e-2
  entropy_weight: 0.1
  entropy_schedule: linear
league: {matchmaking: psro, snapshot_steps: 400_000, line_ups: 32}
