cmake_minimum_required(VERSION 3.28)
project(Troupe VERSION 0.1.0 LANGUAGES CXX)

set(TROUPE_SANITIZERS "" CACHE STRING "A list for -fsanitize=, such as address,undefined")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

# In dependency order: a folder may use only those before it.
add_subdirectory(proto)
add_subdirectory(core)
add_subdirectory(nn)
add_subdirectory(envs)
add_subdirectory(play)
add_subdirectory(actor)
add_subdirectory(monitor)
add_subdirectory(league)
add_subdirectory(learner)
add_subdirectory(results)
add_subdirectory(cli)

install(TARGETS troupe troupe-learner)
install(DIRECTORY configs docs examples DESTINATION share/troupe PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE README.md DESTINATION share/troupe)
# The program finds its configurations in the same place before it is installed.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/troupe")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/configs" "${PROJECT_BINARY_DIR}/share/troupe/configs" SYMBOLIC)

# Container images and packages are built without these.
if(EXISTS "${PROJECT_SOURCE_DIR}/tests")
  add_subdirectory(bench)
  enable_testing()
  add_subdirectory(tests)
endif()
