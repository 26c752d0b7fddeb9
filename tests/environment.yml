# The linters, and Python with the oracles that the tests compare against.
name: troupe-tests
channels:
  - conda-forge
dependencies:
  - clang-22=22.1 # for the headers that clang-tidy needs
  - clang-tools=22.1
  - buf=1.66
  - shellcheck=0.11
  - python=3.12
  - pip
  - pip:
      - mpe2==1.2.0
      - mypy==1.*
      - numpy==2.*
      - prometheus-client==0.*
      - psutil==7.*
      - pytest==9.*
      - ruff==0.15.*
      - safetensors==0.*
      - types-psutil==7.*
      - types-pyyaml==6.*
