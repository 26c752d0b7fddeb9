# Proximal Advantage Alignment against past selves. It takes its own coins, and the other's only in
# revenge. Published scores are over 16 steps: give `eval` env.params.max_cycles=16.
env:
  name: social/coin_game
  params: {max_cycles: 48}
total_steps: 14_000_000
rollout: {envs: 96, length: 48}
model: {hidden: [32], activation: relu, recurrent: true, recurrent_size: 32, chunk_length: 24}
algorithm:
  name: paa
  alignment: {form: discounted, beta: 0.8, discount: 0.86}
  gamma: 0.96
  gae_lambda: 0.1
  normalize_advantages: false
  epochs: 1
  learning_rate: 3e-3
  critic_learning_rate: 6e-3
  learning_rate_schedule: linear
  entropy_weight: 0.1
league: {matchmaking: uniform, self_play: 0, evaluation_share: 0}
