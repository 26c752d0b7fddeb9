troupe_library(
  core
  SOURCES change.cc credentials.cc crypto_lifetime.cc database.cc document.cc files.cc log.cc loose_settings.cc
          metrics.cc monitor_settings.cc policy_mapping.cc process.cc progress_text.cc run_directory.cc
          safetensors.cc setting_error.cc settings.cc sha256.cc spaces.cc spec_json.cc standings.cc table.cc teams.cc
          trajectory.cc trajectory_check.cc wire.cc
  USES troupe_messages absl::cord absl::status absl::statusor absl::str_format absl::strings absl::time
       nlohmann_json::nlohmann_json OpenSSL::Crypto prometheus-cpp::pull SQLite3::SQLite3 Threads::Threads
       yaml-cpp::yaml-cpp)

troupe_library(rpc SOURCES attendant.cc health.cc rpc.cc USES troupe_core troupe_services absl::log_globals)
