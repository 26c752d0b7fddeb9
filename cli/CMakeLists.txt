troupe_library(
  cli
  SOURCES best_response.cc child_process.cc cross_play.cc detect.cc earlier_runs.cc eval.cc export.cc
          introduction.cc learner_launch.cc list.cc live_run.cc match.cc progress_bar.cc pull.cc render.cc
          report.cc shipped_configs.cc status.cc supervisor.cc sweep.cc sweep_grid.cc sweep_job.cc
          tournament.cc train.cc
  USES troupe_detectors troupe_results troupe_rpc)

add_executable(troupe main.cc)
target_compile_definitions(troupe PRIVATE TROUPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(troupe PRIVATE troupe_actor troupe_cli troupe_league troupe_monitor CLI11::CLI11)
