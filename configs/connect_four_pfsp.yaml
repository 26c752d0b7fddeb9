# A league on a turn-based game with action masks: pip install 'pettingzoo[classic]'
env:
  name: pettingzoo:classic/connect_four-v3
total_steps: 4_000_000
rollout: {envs: 128, length: 64}
model: {hidden: [128, 128], activation: relu}
algorithm: {name: ippo, epochs: 2, gae_lambda: 0.8, entropy_weight: 0.03, entropy_schedule: linear, learning_rate: 2e-3, learning_rate_schedule: linear}
league:
  matchmaking: pfsp
  self_play: 0.5
  members:
    random: {player: random}
