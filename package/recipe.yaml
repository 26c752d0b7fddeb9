# The conda package, which scripts/package builds. Its pins are those of environment.yml.
package:
  name: troupe
  version: 0.1.0

source:
  path: ..
  filter:
    exclude: [tests, "tests/**"] # without which nothing needs GoogleTest

build:
  script:
    - cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release
      -DCMAKE_CXX_FLAGS_RELEASE="-O2 -fvect-cost-model=dynamic -DNDEBUG"
      -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX"
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build --strip

requirements:
  build:
    - gxx_linux-64 15.*
    - sysroot_linux-64 2.28.*
    - cmake 4.*
    - ninja 1.*
  host:
    - libtorch 2.14.* cpu_mkl*
    - libgrpc 1.83.*
    - libprotobuf 7.35.*
    - libabseil 20260526.*
    - openssl 3.*
    - zlib 1.*
    - prometheus-cpp 1.3.*
    - libhwy 1.4.*
    - yaml-cpp 0.8.*
    - cli11 2.7.*
    - nlohmann_json 3.*
    - giflib 6.*
    - plutovg 1.*
    - libsqlite 3.*
    - eigen 5.*
  run:
    - libtorch 2.14.* cpu_mkl*

tests:
  - script:
      - troupe --version
      - troupe train spread_mappo total_steps=20000
      - troupe render runs/spread_mappo

about:
  summary: Distributed multi-agent reinforcement learning
  license: MIT
  license_file: LICENSE
