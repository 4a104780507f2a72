#!/usr/bin/env bash
# Builds the command line for 64-bit Arm, and holds it under qemu to the bits that a GPU gave. `./dev arm` runs this.
set -euo pipefail
home=$PWD/build/arm
libraries=$home/libraries

# Debian cannot install HDF5's headers for two processors at once, so Arm's packages are only unpacked.
if [[ ! -e $libraries/ready ]]; then
  mkdir -p "$home"/apt/{lists,archives}/partial "$libraries"
  touch "$home/apt/status"
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State="$home/apt"
    -o Dir::State::status="$home/apt/status" -o Dir::Cache="$home/apt")
  "${apt[@]}" update
  "${apt[@]}" install --download-only --no-install-recommends libfmt-dev libboost-program-options-dev libhdf5-dev \
    libeigen3-dev libtomlplusplus-dev nlohmann-json3-dev
  for package in "$home"/apt/archives/*.deb; do dpkg -x "$package" "$libraries"; done
  touch "$libraries/ready"
fi

export MCSIM_CXX=aarch64-linux-gnu-g++ MCSIM_CACHE=$home/cache
cmake -S . -B "$home/build" -G Ninja -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_SYSROOT="$libraries" -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=$MCSIM_CXX \
  -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY -DHDF5_NO_FIND_PACKAGE_CONFIG_FILE=ON \
  -DHDF5_C_COMPILER_EXECUTABLE=/bin/false -DMCSIM_CUDA=OFF -DMCSIM_MPI=OFF \
  -DCMAKE_LIBRARY_PATH=/usr/lib/aarch64-linux-gnu/hdf5/serial -DCMAKE_INCLUDE_PATH=/usr/include/hdf5/serial
cmake --build "$home/build" --target mcsim_program --parallel "$(nproc)"
/usr/bin/python3 tests/portable/check.py cpu qemu-aarch64 -L "$libraries" "$home/build/bin/mcsim"
