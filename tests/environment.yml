# The linters, the cluster's tools, and Python with the oracles and environments that the tests use.
name: troupe-tests
channels:
  - conda-forge
dependencies:
  - clang-22=22.1 # for the headers that clang-tidy needs
  - clang-tools=22.1
  - buf=1.66
  - compiler-rt=22.1 # libFuzzer
  - docker-compose=2.40
  - shellcheck=0.11
  - python=3.12
  - pytorch=2.10=cpu_mkl* # for vmas
  - pip
  - pip:
      - arch==7.* # rliable does not run on 8
      - grafana-foundation-sdk==1769699379!11.6.0
      - lbforaging==2.0.0
      - mpe2==1.2.0
      - mypy==1.*
      - numpy==2.*
      - onnx==1.*
      - onnxruntime==1.*
      - open-spiel==2.0.2
      - pandas==2.* # nor arch 7 on 3
      - pettingzoo[butterfly,classic,sisl]==1.28.0
      - pillow==13.*
      - playwright==1.*
      - prometheus-client==0.*
      - psutil==7.*
      - pytest==9.*
      - pyyaml==6.*
      - river==0.28.*
      - rliable==1.2.0
      - ruff==0.15.*
      - safetensors==0.*
      - tensorboard==2.*
      - types-psutil==7.*
      - types-pyyaml==6.*
      - vmas==1.5.2
