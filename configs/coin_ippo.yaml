# Selfish PPO with the settings of coin_paa. It soon takes every coin, so the run is shorter.
env:
  name: social/coin_game
  params: {max_cycles: 48}
total_steps: 3_000_000
rollout: {envs: 96, length: 48}
model: {hidden: [32], activation: relu, recurrent: true, recurrent_size: 32, chunk_length: 24}
algorithm:
  name: ippo
  gamma: 0.96
  gae_lambda: 0.1
  normalize_advantages: false
  epochs: 1
  learning_rate: 3e-3
  critic_learning_rate: 6e-3
  learning_rate_schedule: linear
  entropy_weight: 0.1
league: {matchmaking: uniform, self_play: 0, evaluation_share: 0}
