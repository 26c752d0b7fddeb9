# The pool's mixture settles. With `league.matchmaking=latest` the policy cycles instead.
env:
  name: matrix/rock_paper_scissors
total_steps: 2_000_000
rollout: {envs: 256, length: 8}
model: {hidden: [16]}
algorithm: {name: ippo, epochs: 1, minibatches: 1, learning_rate: 1e-2}
league: {matchmaking: psro, snapshot_steps: 50_000}
