# Three libraries, because no file may include both LibTorch and gRPC.
troupe_library(
  learning
  SOURCES checkpoint.cc csv_log.cc delivery.cc evaluations.cc event_log.cc examiner.cc growing_file.cc
          minibatches.cc progress.cc reception.cc responder.cc roster.cc rounds.cc saver.cc scoreboard.cc
          slot_assignment.cc thread_pool.cc trainer.cc transitions.cc warm_start.cc witness.cc
          league/campaign.cc league/card.cc league/contenders.cc league/line.cc league/slice.cc
          league/usher.cc
          replay/draws.cc replay/ledger.cc replay/priorities.cc replay/replay_file.cc
  USES troupe_play absl::crc32c)

troupe_library(
  algorithms
  SOURCES algorithm.cc
          off_policy/lesson.cc off_policy/maddpg.cc off_policy/mixer.cc off_policy/off_policy.cc
          off_policy/q_learner.cc off_policy/tracked.cc
          ppo/advantage.cc ppo/alignment.cc ppo/counterfactual.cc ppo/critic.cc ppo/critic_memory.cc
          ppo/extension.cc ppo/loss.cc ppo/ppo.cc ppo/ppo_policy.cc
          replay/experience.cc replay/replay.cc
          tensors/adam.cc tensors/compute.cc tensors/cpu.cc tensors/descent.cc tensors/device_batch.cc
          tensors/fused_dense.cc tensors/gru.cc tensors/heads.cc tensors/network.cc tensors/normalizer.cc
          tensors/state.cc tensors/table_tensors.cc tensors/trainee.cc
  USES troupe_learning libtorch)
if(TROUPE_TORCH_WHEEL)
  # The kernel is compiled at run time, so the program carries its text.
  file(READ cuda/dense_kernel.cu kernel)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cuda/dense_kernel.cu)
  file(CONFIGURE OUTPUT generated/dense_kernel_source.h @ONLY
       CONTENT "constexpr const char* kDenseKernelSource = R\"cu(@kernel@)cu\";")
  target_include_directories(troupe_algorithms SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
  target_sources(troupe_algorithms PRIVATE cuda/cuda.cc cuda/dense.cc)
else()
  target_sources(troupe_algorithms PRIVATE tensors/no_cuda.cc)
endif()
target_precompile_headers(troupe_algorithms PRIVATE tensors/torch.h <troupe/v1/config.pb.h>)

troupe_library(learner_service SOURCES league/link.cc monitor_link.cc service.cc USES troupe_learning troupe_rpc)

# An object library, so that bench/ can link it with another MakeAlgorithm.
add_library(troupe_learner_main OBJECT league/attachment.cc learner.cc main.cc)
target_link_libraries(troupe_learner_main PUBLIC troupe_learner_service)

# Adding a file to the folder changes the folder, and so configures again.
file(GLOB extensions "${PROJECT_SOURCE_DIR}/extensions/*.cc")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/extensions")
add_executable(troupe-learner ${extensions})
target_link_libraries(troupe-learner PRIVATE troupe_learner_main troupe_algorithms)
