# Two against two, in your own PettingZoo game. Run it from the repository's root. The bot is rated
# beside the snapshots, and never trained against.
env:
  name: pettingzoo:./examples/python/football.py
total_steps: 3_000_000
rollout: {envs: 128, length: 32}
model: {activation: relu}
algorithm: {name: mappo, epochs: 2, gamma: 0.97, learning_rate: 2e-3, learning_rate_schedule: linear}
league:
  matchmaking: pfsp
  score: won
  members:
    bot: {player: "python:./examples/python/football_bot.py", held_out: true}
