# The protocol of PPR's paper: halfway through, the listener is paid for another landmark, and the
# monitor is not told. For the paper's other shift, change `colours` to `cmy` instead.
env:
  name: mpe/simple_speaker_listener
  params: {continuous_actions: true}
  changes:
    - {at_step: 500_000, params: {target: farthest}}
total_steps: 1_000_000
rollout: {envs: 4, length: 25}
model: {hidden: [128, 64], normalize_observations: true}
algorithm:
  name: maddpg
  learning_rate: 3e-4
  critic_learning_rate: 1e-3
  batch_size: 1024
  replay: {steps: 1_000_000, warmup_steps: 5000}
  # The paper gives none of these, nor says whether it normalises. With them the agents learn to talk.
  gamma: 0.85
  target_rate: 0.03
  output_penalty: 0.001
  updates_per_step: 0.005
  exploration: {end: 0.1, fraction: 0.1}
monitor: {record: true}
