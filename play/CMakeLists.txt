troupe_library(
  play
  SOURCES decider.cc evaluate.cc policy.cc rollout.cc run_plan.cc scores.cc
  USES troupe_envs troupe_nn)
