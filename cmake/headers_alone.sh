#!/usr/bin/env bash
# Compiles each of the library's headers with nothing before it. `./dev lint` calls it from the root.
set -euo pipefail
headers() { git ls-files --cached --others --exclude-standard "$@"; }
each() { xargs -P "$(nproc)" -I{} "$@"; }

# Debian keeps HDF5's and Eigen's headers in folders of their own.
host=(g++ -std=c++20 -fsyntax-only -Wno-psabi -isystem /usr/include/hdf5/serial -isystem /usr/include/eigen3
  -include {} -xc++ /dev/null)
headers '*.hpp' | grep -E '^(rng|kernels|mc|models)/' | grep -vE '^(kernels/cuda/|mc/curand.hpp)' | each "${host[@]}"

nvcc=$(command -v nvcc /usr/local/cuda/bin/nvcc | head -1) || true
if [[ -z $nvcc ]]; then
  echo "The CUDA headers were not compiled: that takes a toolkit." >&2
  exit 0
fi
headers 'kernels/cuda/*.hpp' | each "${host[@]}" -isystem "$(dirname "$(realpath "$nvcc")")/../include"
headers 'kernels/cuda/*.cuh' mc/curand.hpp | each "$nvcc" -std=c++20 -ptx -o /dev/null -include {} -x cu /dev/null
