#!/usr/bin/env bash
# Compiles each of the library's headers with nothing before it. `./dev lint` calls it from the root.
set -euo pipefail
headers() { git ls-files --cached --others --exclude-standard "$@"; }
each() { xargs -P "$(nproc)" -I{} "$@"; }

# Debian keeps HDF5's and Eigen's headers in folders of their own.
compiler=(g++ -std=c++20 -Wno-psabi -isystem /usr/include/hdf5/serial -isystem /usr/include/eigen3)
host=("${compiler[@]}" -fsyntax-only -include {} -xc++ /dev/null)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
headers '*.hpp' | grep -E '^(rng|kernels|mc|models)/' | grep -vE '^(kernels/cuda/|mc/curand.hpp)' >"$work/all"

# Most of the time would go on the plan's header, so those that include it anyway get it precompiled.
echo "#include \"$PWD/mc/plan/plan.hpp\"" >"$work/plan.hpp"
"${compiler[@]}" -xc++-header "$work/plan.hpp"
each "${compiler[@]}" -MM -MT {} -xc++ {} <"$work/all" | sed -z 's/\\\n//g' |
  awk -F: '$2 ~ /\/plan\.hpp/ && $1 != "mc/plan/plan.hpp" {print $1}' >"$work/with_plan"
each "${compiler[@]}" -fsyntax-only -include "$work/plan.hpp" -include {} -xc++ /dev/null <"$work/with_plan"
grep -vxFf "$work/with_plan" "$work/all" | each "${host[@]}"

nvcc=$(command -v nvcc /usr/local/cuda/bin/nvcc | head -1) || true
if [[ -z $nvcc ]]; then
  echo "The CUDA headers were not compiled: that takes a toolkit." >&2
  exit 0
fi
headers 'kernels/cuda/*.hpp' | each "${host[@]}" -isystem "$(dirname "$(realpath "$nvcc")")/../include"
headers 'kernels/cuda/*.cuh' mc/curand.hpp | each "$nvcc" -std=c++20 -ptx -o /dev/null -include {} -x cu /dev/null
