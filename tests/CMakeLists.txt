find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

troupe_library(test_support SOURCES support/games.cc USES troupe_learning GTest::gmock)

# Two programs, because LibTorch and gRPC do not mix, and most tests should start at once.
add_executable(
  unit-tests
  core/config_test.cc core/crypto_lifetime_test.cc core/spec_test.cc core/storage_test.cc core/wire_test.cc
  envs/commons_test.cc envs/conformance_test.cc envs/rewards_test.cc envs/social_test.cc
  league/league_test.cc league/matchmaking_test.cc league/solvers_test.cc
  learner/league/line_test.cc learner/league/usher_test.cc
  learner/checkpoint_test.cc learner/evaluations_test.cc learner/reception_test.cc learner/replay_test.cc
  learner/responder_test.cc learner/roster_test.cc learner/rounds_test.cc
  learner/service_test.cc learner/slot_assignment_test.cc learner/threads_test.cc
  learner/trainer_test.cc learner/transitions_test.cc learner/witness_test.cc
  monitor/cusum_test.cc monitor/desk_test.cc monitor/ppr_test.cc
  nn/categorical_test.cc
  play/league_plan_test.cc play/rollout_test.cc play/stages_test.cc)
target_link_libraries(unit-tests PRIVATE troupe_league troupe_learner_service troupe_monitor
                                        troupe_test_support GTest::gmock_main)

add_library(rendezvous MODULE ../examples/plugin/rendezvous.cc)
target_include_directories(rendezvous PRIVATE ../envs/plugin/include)
set_target_properties(rendezvous PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_dependencies(unit-tests rendezvous)

add_executable(
  torch-tests
  learner/algorithm_test.cc learner/alignment_test.cc learner/critic_test.cc learner/kernel_test.cc
  learner/league/contenders_test.cc learner/off_policy_test.cc learner/policy_gradient_test.cc learner/ppo_test.cc
  ../examples/extensions/attention_critic.cc ../examples/extensions/kl_penalty.cc)
target_precompile_headers(torch-tests PRIVATE ../learner/tensors/torch.h support/testing.h)
if(TROUPE_TORCH_WHEEL)
  target_sources(torch-tests PRIVATE learner/cuda/cuda_test.cc)
endif()
target_link_libraries(torch-tests PRIVATE troupe_algorithms troupe_test_support GTest::gmock_main)

add_executable(replay envs/replay_main.cc)
target_link_libraries(replay PRIVATE troupe_envs)

add_executable(tree envs/tree_main.cc)
target_link_libraries(tree PRIVATE troupe_envs)

add_executable(forward learner/forward_main.cc)
target_link_libraries(forward PRIVATE troupe_algorithms)

# Only the `fuzz` preset can link it.
add_executable(fuzz-decoders EXCLUDE_FROM_ALL fuzz/decoders.cc)
target_link_libraries(fuzz-decoders PRIVATE troupe_test_support)
target_link_options(fuzz-decoders PRIVATE -fsanitize=fuzzer)

# The tests' own code is slow to optimise and quick to run.
foreach(target troupe_test_support unit-tests torch-tests forward replay tree)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
gtest_discover_tests(unit-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
gtest_discover_tests(torch-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
