troupe_library(
  play
  SOURCES architecture.cc decider.cc evaluate.cc policy.cc rollout.cc run_plan.cc scores.cc
          stored_run.cc
  USES troupe_envs troupe_nn)
