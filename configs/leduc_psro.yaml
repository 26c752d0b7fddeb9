# PSRO on Leduc poker. The result is the pool's mixture, and the summary has its exploitability.
env:
  name: poker/leduc
total_steps: 60_000_000
rollout: {envs: 512, length: 16}
model: {hidden: [64, 64], activation: relu}
algorithm: {name: mappo, epochs: 1, gamma: 1, learning_rate: 1e-2, entropy_weight: 0.05}
league: {matchmaking: psro, snapshot_steps: 1_000_000, line_ups: 32}
