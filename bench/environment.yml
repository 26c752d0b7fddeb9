# The peers that bench/ times Troupe against.
name: troupe-bench
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytorch=2.10=cpu_mkl*
  - torchvision=0.25=cpu* # which BenchMARL requires
  - pip
  - pip:
      - benchmarl==1.5.2
      - cvxpy==1.*
      - dm-haiku==0.*
      - ecos==2.*
      - jax==0.10.2
      - jaxmarl==0.2.0
      - open-spiel==2.0.2
      - optax==0.2.9
      - psutil==7.*
      - pyyaml==6.*
      - rlax==0.*
      - torchrl==0.11.1
      - vmas==1.5.2
