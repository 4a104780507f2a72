#!/usr/bin/env bash
# usage: toolchains.sh TESTS_TO_LEAVE_OUT [NAME...]
# Builds mcsim with other compilers and libraries, from conda-forge, and runs the tests. `./dev toolchains` calls it from
# the root.
set -euo pipefail
left_out=$1
shift
(($#)) || set -- oldest newest clang
if ! command -v micromamba >/dev/null; then
  echo "This needs micromamba: https://mamba.readthedocs.io" >&2
  exit 1
fi

for name in "$@"; do
  home=$PWD/build/toolchains/$name
  flags=()
  case $name in
    oldest)
      packages=(cmake=3.25 ninja gcc=12 gxx=12 fmt=9 libboost-devel=1.82 hdf5=1.10 tomlplusplus=3.3 nlohmann_json=3.10 eigen=3.4
        cuda-version=12.0 cuda-nvcc cuda-cudart-static mpich)
      ;;
    newest) packages=(--file environment.yml openmpi) ;;
    clang)
      packages=(cmake ninja clang clangxx fmt libboost-devel hdf5=1.14 tomlplusplus nlohmann_json eigen)
      flags=(-DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DMCSIM_CUDA=OFF -DMCSIM_MPI=OFF)
      ;;
    *) echo "There is no toolchain $name; there are oldest, newest and clang." >&2 && exit 1 ;;
  esac
  if [[ ! -d $home/env ]]; then
    micromamba create --yes --prefix "$home/env" -c conda-forge "${packages[@]}" gtest gmock
    # Only cuRAND's headers are used, and these are CUDA 12.1's.
    [[ $name != oldest ]] || micromamba install --yes --prefix "$home/env" -c conda-forge --no-deps libcurand-dev=10.3.2
  fi
  within() { micromamba run --prefix "$home/env" "$@"; }
  within cmake -S . -B "$home/build" -G Ninja -DCMAKE_PREFIX_PATH="$home/env" -DMCSIM_TESTS=ON -DMCSIM_WERROR=ON \
    -DMCSIM_COMMON_GPUS=OFF "${flags[@]}"
  within cmake --build "$home/build" --parallel "$(nproc)" -- -k 0
  within ctest --test-dir "$home/build" --output-on-failure --no-tests=error -j "$(nproc)" -E "$left_out"
done
