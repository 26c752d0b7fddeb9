# One agent waits in the alcove for the other to pass, and then goes on. MAPPO's stays there.
env:
  name: vmas/give_way
  params: {continuous_actions: false, max_steps: 300}
total_steps: 4_000_000
evaluation: {interval_steps: 200_000}
rollout: {envs: 16, length: 50}
model: {agent_id: true, normalize_observations: true}
algorithm:
  name: qmix
  gamma: 0.99
  n_step: 10
  exploration: {end: 0.1, fraction: 0.25}
