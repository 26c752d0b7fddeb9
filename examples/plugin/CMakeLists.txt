# Builds anywhere. Troupe's only part in it is one header: see docs/plugins.md.
cmake_minimum_required(VERSION 3.16)
project(Rendezvous LANGUAGES CXX)

find_path(TROUPE_INCLUDE_DIR troupe/plugin.h REQUIRED)
add_library(rendezvous MODULE rendezvous.cc)
target_compile_features(rendezvous PRIVATE cxx_std_17)
target_include_directories(rendezvous PRIVATE "${TROUPE_INCLUDE_DIR}")
