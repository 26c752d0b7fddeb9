# Everything that building and running Troupe needs. scripts/toolchain installs it.
name: troupe
channels:
  - conda-forge
dependencies:
  - gxx=15
  - cmake=4
  - ninja=1
  - ccache=4
  - mold=2
  - libtorch=2.14=cpu_mkl*
  - libgrpc=1.83
  - libprotobuf=7.35
  - libabseil=20260526
  - openssl=3
  - zlib=1
  - prometheus-cpp=1.3
  - libhwy=1.4
  - yaml-cpp=0.8
  - cli11=2.7
  - nlohmann_json=3
  - giflib=6
  - plutovg=1
  - libsqlite=3
  - eigen=5
  - gtest=1.17
