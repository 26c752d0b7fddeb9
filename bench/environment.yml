# The peer that bench/ times Troupe against.
name: troupe-bench
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - pip:
      - jax==0.10.2
      - jaxmarl==0.2.0
      - optax==0.2.9
      - psutil==7.*
      - pyyaml==6.*
