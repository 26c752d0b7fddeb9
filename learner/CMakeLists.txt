# Three libraries, because no file may include both LibTorch and gRPC.
troupe_library(
  learning
  SOURCES checkpoint.cc csv_log.cc minibatches.cc progress.cc reception.cc rounds.cc saver.cc
          scoreboard.cc slot_assignment.cc thread_pool.cc trainer.cc transitions.cc
  USES troupe_play)

troupe_library(
  algorithms
  SOURCES algorithm.cc
          ppo/advantage.cc ppo/critic.cc ppo/loss.cc ppo/ppo.cc ppo/ppo_policy.cc ppo/value_normalizer.cc
          tensors/adam.cc tensors/compute.cc tensors/descent.cc tensors/device_batch.cc
          tensors/fused_dense.cc tensors/heads.cc tensors/network.cc tensors/state.cc
  USES troupe_learning libtorch)
target_precompile_headers(troupe_algorithms PRIVATE tensors/torch.h <troupe/v1/config.pb.h>)

troupe_library(learner_service SOURCES monitor_link.cc service.cc USES troupe_learning troupe_rpc)

add_executable(troupe-learner learner.cc main.cc)
target_link_libraries(troupe-learner PRIVATE troupe_algorithms troupe_learner_service)
