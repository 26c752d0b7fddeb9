troupe_library(
  play
  SOURCES algorithms.cc architecture.cc decider.cc evaluate.cc exploitability.cc film.cc gif.cc
          initial_weights.cc league_plan.cc player.cc policy.cc referee.cc replay_size.cc rollout.cc
          run_plan.cc scores.cc stages.cc stored_pool.cc stored_run.cc
  USES troupe_envs troupe_nn GIF::GIF)
