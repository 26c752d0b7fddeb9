troupe_library(
  envs
  SOURCES canvas.cc params.cc registry.cc
          matrix/games.cc matrix/matrix_env.cc matrix/payoff_table.cc
          mpe/drawing.cc mpe/particle_env.cc mpe/simple_adversary.cc mpe/simple_push.cc mpe/simple_reference.cc
          mpe/simple_speaker_listener.cc mpe/simple_spread.cc mpe/simple_tag.cc mpe/world.cc
          plugin/loader.cc
          poker/hand.cc poker/poker_env.cc
          probe/wait.cc
          python/bot.cc python/bridge.cc python/records.cc python/worker.cc
          social/coin_game.cc social/commons.cc social/commons_harvest.cc social/commons_scripts.cc
          social/commons_view.cc social/negotiation.cc social/prisoners_dilemma.cc social/welfare.cc
          vmas/drawing.cc vmas/flocking.cc vmas/give_way.cc vmas/navigation.cc vmas/physics.cc vmas/vmas_env.cc
  USES troupe_core plutovg ${CMAKE_DL_LIBS})

target_include_directories(troupe_envs PUBLIC plugin/include)
install(DIRECTORY plugin/include/ TYPE INCLUDE)

# The program carries the bridge's Python, as a zip file that an interpreter can run.
set(python "${PROJECT_SOURCE_DIR}/python")
set(host "${CMAKE_CURRENT_BINARY_DIR}/host")
file(GLOB modules RELATIVE "${python}" "${python}/troupe_host/*.py" "${python}/troupe_policy/*.py")
file(REMOVE_RECURSE "${host}")
foreach(module ${modules})
  string(REPLACE troupe_host/__main__ __main__ place "${module}")
  configure_file("${python}/${module}" "${host}/${place}" COPYONLY)
endforeach()
execute_process(
  COMMAND "${CMAKE_COMMAND}" -E tar cf ../host.zip --format=zip --mtime=2000-01-01 -- __main__.py troupe_host troupe_policy
  WORKING_DIRECTORY "${host}" COMMAND_ERROR_IS_FATAL ANY)
troupe_embed(troupe_envs python_host.h kPythonHost "${host}.zip")
