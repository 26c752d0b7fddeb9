# Each side has a pool of its own. The handicap says how many catches a fair game has.
env:
  name: mpe/simple_tag
total_steps: 6_000_000
rollout: {envs: 128, length: 32}
model: {hidden: [64, 64], activation: relu}
algorithm:
  name: mappo
  epochs: 4
  minibatches: 8
  gamma: 0.9
  gae_lambda: 0.8
  learning_rate: 2e-3
  learning_rate_schedule: linear
league:
  matchmaking: pfsp
  self_play: 0.6
  evaluation_share: 0.03
  teams:
    hunters: {agents: ["adversary_*"], handicap: 30}
    prey: {agents: ["agent_*"]}
