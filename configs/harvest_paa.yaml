# Seven players learn to leave apples, so that they grow back.
env:
  name: social/commons_harvest
  params: {max_cycles: 1000}
total_steps: 3_000_000
rollout: {envs: 32, length: 100}
model: {hidden: [32], activation: relu, recurrent: true, recurrent_size: 32}
algorithm:
  name: paa
  alignment: {form: discounted, beta: 0.1}
  epochs: 1
  learning_rate: 2e-3
  learning_rate_schedule: linear
