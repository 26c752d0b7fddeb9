# Defines the target `libtorch`. LibTorch's own CMake package wants the whole CUDA toolkit even to
# link against it, and its headers and a few libraries are all that Troupe needs.
set(TROUPE_TORCH_WHEEL "" CACHE PATH
    "The site-packages folder of a CUDA PyTorch wheel to use, in place of the prefix's CPU LibTorch")

add_library(libtorch INTERFACE IMPORTED)
if(TROUPE_TORCH_WHEEL)
  # Only LibTorch's own headers, for the wheel has those of an old Protobuf beside them.
  set(torch_headers "${PROJECT_BINARY_DIR}/libtorch")
  file(MAKE_DIRECTORY "${torch_headers}")
  foreach(folder ATen c10 fmt torch)
    file(CREATE_LINK "${TROUPE_TORCH_WHEEL}/torch/include/${folder}" "${torch_headers}/${folder}" SYMBOLIC)
  endforeach()
  set(torch "${TROUPE_TORCH_WHEEL}/torch/lib")
  set(cuda "${TROUPE_TORCH_WHEEL}/nvidia/cu13")
  target_link_libraries(
    libtorch INTERFACE "${torch}/libtorch_cuda.so" "${torch}/libtorch_cpu.so" "${torch}/libc10_cuda.so"
                       "${torch}/libc10.so" "${cuda}/lib/libcudart.so.13" "${cuda}/lib/libnvrtc.so.13")
  target_include_directories(libtorch INTERFACE "${cuda}/include")
else()
  find_path(torch_headers ATen/ATen.h REQUIRED)
  find_library(TORCH_CPU_LIBRARY torch_cpu REQUIRED)
  find_library(TORCH_C10_LIBRARY c10 REQUIRED)
  target_link_libraries(libtorch INTERFACE "${TORCH_CPU_LIBRARY}" "${TORCH_C10_LIBRARY}")
endif()
target_include_directories(libtorch INTERFACE "${torch_headers}" "${torch_headers}/torch/csrc/api/include")
