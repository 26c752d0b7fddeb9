# bin/idle has the two programs, with the update left out. `troupe` starts the learner beside it.
set(idle "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/idle")
add_executable(idle-learner EXCLUDE_FROM_ALL idle_learner.cc)
target_link_libraries(idle-learner PRIVATE troupe_learner_main troupe_algorithms)
set_target_properties(idle-learner PROPERTIES OUTPUT_NAME troupe-learner RUNTIME_OUTPUT_DIRECTORY "${idle}")
add_custom_target(idle COMMAND "${CMAKE_COMMAND}" -E copy_if_different $<TARGET_FILE:troupe> "${idle}"
                  DEPENDS idle-learner troupe)

add_executable(step EXCLUDE_FROM_ALL step_main.cc)
target_link_libraries(step PRIVATE troupe_envs)
