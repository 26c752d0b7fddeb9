troupe_library(
  play
  SOURCES algorithms.cc architecture.cc decider.cc evaluate.cc film.cc gif.cc initial_weights.cc policy.cc
          replay_size.cc rollout.cc run_plan.cc scores.cc stages.cc stored_run.cc
  USES troupe_envs troupe_nn GIF::GIF)
