find_package(Threads REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)

# LibTorch's own CMake package wants the whole CUDA toolkit even to link against it. Its headers and
# three libraries are all that Troupe needs.
find_path(TORCH_INCLUDE_DIR ATen/ATen.h REQUIRED)
find_library(TORCH_CPU_LIBRARY torch_cpu REQUIRED)
find_library(TORCH_C10_LIBRARY c10 REQUIRED)
find_library(TORCH_CUDA_LIBRARY torch_cuda)
add_library(libtorch INTERFACE IMPORTED)
target_include_directories(libtorch INTERFACE "${TORCH_INCLUDE_DIR}"
                                              "${TORCH_INCLUDE_DIR}/torch/csrc/api/include")
target_link_libraries(libtorch INTERFACE "${TORCH_CPU_LIBRARY}" "${TORCH_C10_LIBRARY}")
if(TORCH_CUDA_LIBRARY)
  # Nothing calls it by name: loading it is what registers the CUDA kernels.
  target_link_libraries(
    libtorch INTERFACE "-Wl,--push-state,--no-as-needed,${TORCH_CUDA_LIBRARY},--pop-state")
endif()
