# What scripts/package needs.
name: troupe-package
channels:
  - conda-forge
dependencies:
  - rattler-build=0.63
  - patchelf=0
  - python=3.12
  - python-build=1
