# All that building and running mcsim needs, for a user without root. docs/installing.md has the commands.
name: mcsim
channels: [conda-forge, nodefaults]
dependencies:
  - cmake
  - ninja
  - gcc
  - gxx
  - fmt
  - eigen
  - libboost-devel
  - hdf5
  - tomlplusplus
  - nlohmann_json
  - gnuplot
  # These are for NVIDIA GPUs only.
  - cuda-version >=12
  - cuda-nvcc
  - cuda-cudart-static
  - cuda-nvrtc
  - libcurand-dev
