set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# Where scripts/stage and conda put the libraries. An installed program also looks where it was linked.
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_RPATH "$ORIGIN/../lib")
if(TROUPE_TORCH_WHEEL)
  list(APPEND CMAKE_BUILD_RPATH "$ORIGIN/../site-packages/torch/lib" "$ORIGIN/../site-packages/nvidia/cu13/lib")
endif()

include_directories("${PROJECT_SOURCE_DIR}")
add_compile_options(
  -Wall -Wextra -Wno-missing-field-initializers
  # Multiply-adds are fused only where the code says so, so that a loop's vector body and its scalar
  # tail round alike.
  -ffp-contract=off
  -fno-math-errno)
# Unused libraries would still be loaded, and count towards an actor's memory.
add_link_options(LINKER:--as-needed)

if(TROUPE_SANITIZERS)
  add_compile_options(-fsanitize=${TROUPE_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TROUPE_SANITIZERS})
endif()
if(TROUPE_SANITIZERS STREQUAL "thread")
  # Protobuf's messages change their layout when they see this sanitizer, and its library was built
  # without it.
  add_compile_options(-U__SANITIZE_THREAD__ -U__has_feature -w)
endif()

# troupe_library(NAME SOURCES ... USES ...) makes the static library troupe_NAME.
function(troupe_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  add_library(troupe_${name} STATIC ${ARG_SOURCES})
  target_link_libraries(troupe_${name} PUBLIC ${ARG_USES})
endfunction()

# troupe_embed(TARGET HEADER NAME FILE) lets the target include HEADER, which defines the array NAME
# of the file's bytes.
function(troupe_embed target header name path)
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes "${bytes}")
  file(CONFIGURE OUTPUT generated/${header} CONTENT "constexpr unsigned char @name@[] = {@bytes@};")
  target_include_directories(${target} SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
endfunction()
