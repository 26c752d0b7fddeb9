# A task that takes memory. Without `recurrent` the best return is 1/3, and with it 1.
env:
  name: pettingzoo:./examples/python/doors.py
total_steps: 60_000
rollout: {envs: 32, length: 32}
model: {hidden: [64], recurrent: true}
algorithm: {name: mappo, learning_rate: 3e-3, learning_rate_schedule: linear}
