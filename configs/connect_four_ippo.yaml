# Self-play in a turn-based game with action masks: pip install 'pettingzoo[classic]'
# The game is zero-sum, so score it with: troupe eval RUN_DIR --seat player_1=random
env:
  name: pettingzoo:classic/connect_four-v3
total_steps: 1_000_000
rollout: {envs: 64, length: 128}
model: {activation: relu}
algorithm: {name: ippo, epochs: 2, learning_rate: 2e-3, learning_rate_schedule: linear}
