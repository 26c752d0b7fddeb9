troupe_library(nn SOURCES categorical.cc dense.cc inference.cc mixing.cc network.cc pointwise.cc
                          weights.cc
               USES troupe_core hwy::hwy)

# On x86 that leaves AVX-512, AVX2 and SSE2: the other targets add nothing to float32 arithmetic. The
# kernels keep vectors in arrays, which rules out those of unknown size.
target_compile_definitions(
  troupe_nn
  PUBLIC
    "HWY_DISABLED_TARGETS=(HWY_AVX10_2|HWY_AVX3_SPR|HWY_AVX3_ZEN4|HWY_AVX3_DL|HWY_SSE4|HWY_SSSE3|HWY_ALL_SVE|HWY_RVV)"
)
