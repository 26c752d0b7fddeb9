# The default run, on a simulator that waits 10 ms in each step.
total_steps: 1e13
env:
  name: probe/wait
  params: {step_seconds: 0.01, max_cycles: 100}
algorithm: {name: mappo}
