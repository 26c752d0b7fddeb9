# The climbing game, as a table of your own. Rows are agent_0's actions, and both get each payoff.
# QMIX settles on 5: a monotonic mix cannot hold a best joint action that lies between the worst.
env:
  name: matrix/table
  params:
    payoffs:
      - [11, -30, 0]
      - [-30, 7, 0]
      - [0, 6, 5]
total_steps: 100_000
evaluation: {interval_steps: 5_000}
algorithm: {name: qmix}
