# A league on a turn-based game with action masks: pip install 'pettingzoo[classic]'
env:
  name: pettingzoo:classic/connect_four-v3
total_steps: 4_000_000
rollout: {envs: 128, length: 64}
model:
  convolutions: [{filters: 48, kernel: 4, padding: 1}]
  hidden: [64]
  activation: relu
algorithm:
  name: ippo
  epochs: 2
  minibatches: 8
  gamma: 0.9
  gae_lambda: 0.8
  entropy_weight: 0.03
  entropy_schedule: linear
  learning_rate: 3e-3
  learning_rate_schedule: linear
# Even chances in a small pool keep weak players in the mix. They alone lead to the odd positions in
# which a strong one forgets to block.
league:
  matchmaking: uniform
  self_play: 0
  snapshot_steps: 500_000
  panel: 6
  evaluation_share: 0.03
  members:
    random: {player: random}
