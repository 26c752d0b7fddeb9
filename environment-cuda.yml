# The LibTorch that runs on a GPU, used in place of environment.yml's by the `cuda` preset. It is
# PyTorch's own wheel, which GPU hosts already have, so scripts/gpu-check tests what users run.
name: troupe-cuda
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - pip:
      - torch==2.11.0 # for CUDA 13.0
      - cuda-toolkit[cccl,crt]==13.0.2 # the headers that LibTorch's CUDA headers include
