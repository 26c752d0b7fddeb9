# Generated code is included as system headers, to keep it out of warnings and clang-tidy.
troupe_library(
  messages
  SOURCES troupe/v1/config.proto troupe/v1/detector.proto troupe/v1/env_config.proto
          troupe/v1/league.proto troupe/v1/league_config.proto troupe/v1/learner.proto
          troupe/v1/matrix.proto troupe/v1/model_config.proto troupe/v1/monitor.proto
          troupe/v1/monitor_config.proto troupe/v1/mpe.proto troupe/v1/onnx.proto troupe/v1/probe.proto
          troupe/v1/setting.proto troupe/v1/social.proto troupe/v1/standings.proto
          troupe/v1/tensorboard.proto troupe/v1/trajectory.proto troupe/v1/vmas.proto
  USES protobuf::libprotobuf)
target_include_directories(troupe_messages SYSTEM PUBLIC "${CMAKE_CURRENT_BINARY_DIR}")
protobuf_generate(TARGET troupe_messages IMPORT_DIRS "${CMAKE_CURRENT_SOURCE_DIR}")

troupe_library(
  services
  SOURCES troupe/v1/league.proto troupe/v1/learner.proto troupe/v1/monitor.proto
  USES troupe_messages gRPC::grpc++)
protobuf_generate(
  TARGET troupe_services
  IMPORT_DIRS "${CMAKE_CURRENT_SOURCE_DIR}"
  LANGUAGE grpc
  GENERATE_EXTENSIONS .grpc.pb.h .grpc.pb.cc
  PLUGIN "protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>")

set_target_properties(troupe_services PROPERTIES UNITY_BUILD ON)
target_compile_options(troupe_messages PRIVATE -w)
target_compile_options(troupe_services PRIVATE -w)
